#include "giant/files/endpoint.hpp"

#include "core/element.hpp"
#include "core/text.hpp"
#include "giant/planner/schedule.hpp"
#include "npy/header.hpp"
#include "plan/signature.hpp"
#include "system/file.hpp"

namespace wingbeat::giant {
namespace {

template <class... Pieces>
[[noreturn]] void refuse(const char* role, const Pieces&... pieces) {
  throw InvalidArgument(core::concat("the ", role, " ", pieces...));
}

/// A file with no name, such as one in /dev/fd, has no canonical path.
std::string input_path(const std::string& path) {
  std::error_code error;
  const std::string canonical = std::filesystem::canonical(path, error);
  return error ? path : canonical;
}

std::vector<Extent> squeezed(std::vector<Extent> shape) {
  std::erase(shape, 1);
  return shape;
}

}  // namespace

std::string output_path(const std::string& path) {
  try {
    return system::follow_links(path);
  } catch (const system::FileError& error) {
    fail_io("use", path, error.cause);
  }
}

Endpoint Endpoint::locate(const GiantArray& array, const char* role) {
  if (!array.memory_) {
    if (array.path_.empty()) refuse(role, "has an empty path");
    if (array.offset_ < 0) refuse(role, "has a negative offset");
    return {.type = array.raw_type_.value_or(ElementType::float32),
            .path = array.path_,
            .offset = array.offset_};
  }
  const View& view = *array.memory_;
  if (view.space() != MemorySpace::host || view.imaginary_data() != nullptr) {
    refuse(role, "of a giant transform must be a file, or one array in host memory");
  }
  return {.type = view.type(), .memory = static_cast<std::byte*>(const_cast<void*>(view.data()))};
}

void Endpoint::require_size(const GiantArray& array, const char* role,
                            const std::vector<Extent>& shape) {
  if (type > ElementType::complex128) {
    refuse(role, "is of ", core::name_of(type),
           ", and must be of real or complex floats or doubles");
  }
  const Extent elements = product(shape);
  bytes = elements * core::bytes_of(type);
  if (!array.memory_) return;
  if (array.memory_->size() < elements) {
    refuse(role, "view is too short: it holds ", array.memory_->size(), " elements, and ", elements,
           " are needed");
  }
  if (memory == nullptr && elements > 0) refuse(role, "view is null");
}

Endpoint Endpoint::input(const GiantArray& array, const char* role,
                         const std::vector<Extent>& shape) {
  Endpoint found = locate(array, role);
  if (array.memory_) {
    found.require_size(array, role, shape);
    return found;
  }
  found.path = input_path(found.path);
  const File file(found.path, File::Mode::read);
  if (!array.raw_type_) {
    npy::Header header;
    try {
      found.offset = npy::header_bytes(file.read_text(0, npy::lead_bytes));
      found.header = file.read_text(0, found.offset);
      header = npy::parse_header(found.header);
    } catch (const IoError& error) {
      fail_io("read", found.path, error.what());
    }
    const std::optional<ElementType> type = npy::float_type(header.type);
    if (!type || header.fortran_order) {
      fail_io("read", found.path,
              core::concat("it must hold row-major <f4, <f8, <c8 or <c16, and holds ",
                           core::quote(header.type), type ? " by columns" : ""));
    }
    if (squeezed(header.shape) != squeezed(shape)) {
      refuse(role, "'", found.path, "' is ", core::join(header.shape, "x"), ", and must be ",
             core::join(shape, "x"));
    }
    found.type = *type;
  }
  found.require_size(array, role, shape);
  const Extent held = file.size() - found.offset;
  if (held < found.bytes || (array.raw_type_ && held > found.bytes)) {
    refuse(role, "'", found.path, "' has ", held, " bytes of elements, and ",
           core::join(shape, "x"), " of ", core::name_of(found.type), " takes ", found.bytes);
  }
  return found;
}

Endpoint Endpoint::output(const GiantArray& array, ElementType type,
                          const std::vector<Extent>& shape) {
  constexpr const char* role = "output";
  Endpoint found = locate(array, role);
  if (!array.memory_) found.path = output_path(found.path);
  if (found.offset != 0) refuse(role, "is a new file, and so takes no offset");
  if (array.memory_ && !array.memory_->is_writable()) refuse(role, "is a view of const elements");
  if (!array.memory_ && !array.raw_type_) {
    found.type = type;
    // The header fills whole pages, so that the elements are aligned on the disk.
    found.header = npy::format_header(type, shape, page_bytes);
    found.offset = std::ssize(found.header);
  }
  if (found.type != type) {
    refuse(role, "is of ", core::name_of(found.type), ", and must be of ", core::name_of(type));
  }
  found.require_size(array, role, shape);
  return found;
}

bool Endpoint::overlaps(const Endpoint& other) const {
  if (!is_file() || !other.is_file())
    return plan::ranges_meet(memory, bytes, other.memory, other.bytes);
  std::error_code absent;
  return std::filesystem::equivalent(path, other.path, absent);
}

std::string Endpoint::identify(const File& file) const {
  if (file.size() < offset + bytes || file.read_text(0, std::ssize(header)) != header) {
    fail_io("read", path, "it has changed since the transform was planned");
  }
  constexpr Extent samples = 64;
  std::string sampled;
  for (Extent i = 0; i < samples; ++i) {
    sampled += file.read_text(offset + bytes / samples * i, page_bytes);
  }
  return core::concat(core::name_of(type), ":", offset, ":", file.stamp(), ":",
                      system::hex(system::fnv1a(sampled)));
}

}  // namespace wingbeat::giant
