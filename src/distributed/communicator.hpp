#pragma once

#include <mpi.h>

#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <wingbeat/types.hpp>

namespace wingbeat::distributed {

/// Throws if an MPI call failed, which it can do only where the caller's error handler returns.
void check(int status);

/// Whether MPI can still be called. A plan may outlive it.
bool mpi_is_running() noexcept;

/// Owns a communicator. All that takes more than one rank is collective.
class Communicator {
 public:
  /// A duplicate, so that no message of ours meets one of the caller's.
  explicit Communicator(MPI_Comm callers);
  /// The ranks of `parent` that give the same colour, in their order.
  Communicator(const Communicator& parent, int colour);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  /// The number of ranks on the fullest node.
  int ranks_per_node() const;

  /// Runs `work`, which must not communicate. If it throws on any rank, all throw the error of the
  /// lowest such rank.
  void agree(const std::function<void()>& work) const;
  /// Throws InvalidArgument on all ranks unless they have the same text for each name. No text has
  /// a line break.
  void require_same(const std::vector<std::pair<const char*, std::string>>& texts) const;

  void barrier() const { check(MPI_Barrier(handle_)); }
  double largest(double value) const;
  std::string broadcast(std::string text, int root = 0) const;

  template <class T>
  std::vector<T> gather(const T& own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_);
    check(MPI_Allgather(&own, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, handle_));
    return all;
  }

 private:
  void find_place();

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
};

/// Owns a committed datatype.
class Datatype {
 public:
  /// Commits `type`, and takes it over.
  explicit Datatype(MPI_Datatype type);
  Datatype(Datatype&& other) noexcept : handle_(other.handle_) {
    other.handle_ = MPI_DATATYPE_NULL;
  }
  Datatype& operator=(Datatype&&) = delete;
  ~Datatype();

  static Datatype of_bytes(Extent count);

  MPI_Datatype handle() const { return handle_; }

 private:
  MPI_Datatype handle_;
};

}  // namespace wingbeat::distributed
