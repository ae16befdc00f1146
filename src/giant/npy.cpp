#include "giant/npy.hpp"

#include <algorithm>
#include <array>

#include <wingbeat/error.hpp>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "giant/file.hpp"

namespace wingbeat::giant {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
/// In the order of ElementType.
constexpr std::array<std::string_view, 4> type_names{"<f4", "<f8", "<c8", "<c16"};

/// What lies between `key:opening` and `closing`.
std::string_view value_of(std::string_view header, std::string_view opening, char closing) {
  const std::size_t start = header.find(opening);
  const std::size_t end =
      start == std::string_view::npos ? start : header.find(closing, start + opening.size());
  if (end == std::string_view::npos) throw IoError("its .npy header is damaged, or lists records");
  return header.substr(start + opening.size(), end - start - opening.size());
}

}  // namespace

NpyHeader parse_npy_header(std::string_view start) {
  if (start.size() < 12 || !start.starts_with(magic) || start[6] < 1 || start[6] > 3) {
    throw IoError("it is not a .npy file of version 1 to 3");
  }
  const std::size_t prefix = start[6] == 1 ? 10 : 12;
  std::size_t size = 0;
  for (std::size_t i = prefix; i-- > 8;) size = size << 8 | static_cast<unsigned char>(start[i]);
  if (size > start.size() - prefix) throw IoError("its .npy header is cut short, or too long");
  std::string header(start.substr(prefix, size));
  std::erase(header, ' ');
  std::ranges::replace(header, '"', '\'');

  const std::string_view type = value_of(header, "'descr':'", '\'');
  const auto* known = std::ranges::find(type_names, type);
  if (known == type_names.end() || header.find("'fortran_order':False") == std::string::npos) {
    throw IoError(core::concat("it must hold row-major <f4, <f8, <c8 or <c16, and holds ",
                               core::quote(type), known == type_names.end() ? "" : " by columns"));
  }
  NpyHeader found{
      static_cast<ElementType>(known - type_names.begin()), {}, static_cast<Extent>(prefix + size)};
  for (std::string_view field : core::split(value_of(header, "'shape':(", ')'), ',')) {
    if (field.empty()) continue;
    if (field.ends_with('L')) field.remove_suffix(1);  // Python 2
    found.shape.push_back(core::parse_integer<Extent>(field).value_or(-1));
    if (found.shape.back() < 0) throw IoError("the shape in its .npy header is damaged");
  }
  return found;
}

std::string format_npy_header(ElementType type, const std::vector<Extent>& shape) {
  std::string text = core::concat("{'descr': '", type_names[static_cast<std::size_t>(type)],
                                  "', 'fortran_order': False, 'shape': (", core::join(shape, ", "),
                                  shape.size() == 1 ? ",), }" : "), }");
  constexpr Extent prefix = 10;
  const Extent size = core::round_up(prefix + std::ssize(text) + 1, page_bytes) - prefix;
  text.resize(static_cast<std::size_t>(size - 1), ' ');
  return std::string(magic) + '\1' + '\0' + static_cast<char>(size & 255) +
         static_cast<char>(size >> 8) + text + '\n';
}

}  // namespace wingbeat::giant
