#include "distributed/communicator.hpp"

#include <array>
#include <new>

#include <wingbeat/error.hpp>

#include "core/text.hpp"

namespace wingbeat::distributed {
namespace {

using core::concat;

/// What `work` threw: a letter for its type, and then its message. Empty if it threw nothing.
std::string failure_of(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const InvalidArgument& error) {
    return concat("a", error.what());
  } catch (const Unsupported& error) {
    return concat("u", error.what());
  } catch (const OutOfMemory& error) {
    return concat("m", error.what());
  } catch (const DeviceError& error) {
    return concat("d", error.what());
  } catch (const IoError& error) {
    return concat("i", error.what());
  } catch (const std::bad_alloc&) {
    return "mhost memory ran out; free some, or use more nodes";
  } catch (const std::exception& error) {
    return concat("e", error.what());
  } catch (...) {
    return "ethe local engine threw something that is no std::exception";
  }
}

[[noreturn]] void raise(char type, const std::string& message) {
  switch (type) {
    case 'a':
      throw InvalidArgument(message);
    case 'u':
      throw Unsupported(message);
    case 'm':
      throw OutOfMemory(message);
    case 'd':
      throw DeviceError(message);
    case 'i':
      throw IoError(message);
    default:
      throw Error(message);
  }
}

}  // namespace

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(concat("MPI failed: ", text.data()));
}

bool mpi_is_running() noexcept {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

Communicator::Communicator(MPI_Comm callers) {
  if (!mpi_is_running()) {
    throw InvalidArgument("MPI is not running; call this between MPI_Init and MPI_Finalize");
  }
  if (callers == MPI_COMM_NULL) throw InvalidArgument("the communicator is MPI_COMM_NULL");
  int between_groups = 0;
  check(MPI_Comm_test_inter(callers, &between_groups));
  if (between_groups != 0) {
    throw InvalidArgument("the communicator joins two groups; use MPI_Intercomm_merge first");
  }
  check(MPI_Comm_dup(callers, &handle_));
  find_place();
}

Communicator::Communicator(const Communicator& parent, int colour) {
  check(MPI_Comm_split(parent.handle_, colour, parent.rank_, &handle_));
  find_place();
}

Communicator::~Communicator() {
  if (mpi_is_running()) MPI_Comm_free(&handle_);
}

void Communicator::find_place() {
  check(MPI_Comm_rank(handle_, &rank_));
  check(MPI_Comm_size(handle_, &size_));
}

int Communicator::ranks_per_node() const {
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node));
  int ranks = 0;
  check(MPI_Comm_size(node, &ranks));
  check(MPI_Comm_free(&node));
  return static_cast<int>(largest(ranks));
}

void Communicator::agree(const std::function<void()>& work) const {
  const std::string own = failure_of(work);
  int first = own.empty() ? size_ : rank_;
  check(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, handle_));
  if (first == size_) return;
  const std::string failure = broadcast(own, first);
  const bool everywhere = largest(failure == own ? 0 : 1) == 0;
  raise(failure[0], concat(everywhere ? "" : concat("on rank ", first, ": "), failure.substr(1)));
}

void Communicator::require_same(
    const std::vector<std::pair<const char*, std::string>>& texts) const {
  std::string lines;
  for (const auto& each : texts) lines += each.second + "\n";
  lines = broadcast(lines);
  agree([&] {
    const std::vector<std::string_view> firsts = core::split(lines, '\n');
    for (std::size_t index = 0; index < texts.size(); ++index) {
      const auto& [name, text] = texts[index];
      if (text == firsts[index]) continue;
      throw InvalidArgument(concat(name, " is ", text, ", but on rank 0 it is ", firsts[index],
                                   "; give all ranks the same"));
    }
  });
}

double Communicator::largest(double value) const {
  check(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, handle_));
  return value;
}

std::string Communicator::broadcast(std::string text, int root) const {
  int length = static_cast<int>(text.size());
  check(MPI_Bcast(&length, 1, MPI_INT, root, handle_));
  text.resize(length);
  check(MPI_Bcast(text.data(), length, MPI_CHAR, root, handle_));
  return text;
}

Datatype::Datatype(MPI_Datatype type) : handle_(type) { check(MPI_Type_commit(&handle_)); }

Datatype::~Datatype() {
  if (handle_ != MPI_DATATYPE_NULL && mpi_is_running()) MPI_Type_free(&handle_);
}

Datatype Datatype::of_bytes(Extent count) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check(MPI_Type_contiguous(static_cast<int>(count), MPI_BYTE, &type));
  return Datatype(type);
}

}  // namespace wingbeat::distributed
