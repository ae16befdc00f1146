#pragma once

// Memory that the ranks of a node share. Making it is collective, and freeing it is not.

#include <cstddef>
#include <list>
#include <memory>
#include <vector>

#include <wingbeat/types.hpp>

#include "distributed/ranks/communicator.hpp"

namespace wingbeat::distributed {

/// Host memory that the ranks of a node see as one array of zeros, aligned to a cache line.
///
/// It is a System V segment, which goes when its last process does, however that ends, and which
/// neither the size of /dev/shm nor a limit on files' sizes touches. `MPI_Win_allocate_shared` is
/// absent from some builds of MPI, hangs or crashes where it fails, and waits to be freed.
class SharedMemory {
 public:
  /// Throws OutOfMemory, or Unsupported if the ranks cannot reach each other's segments. `nodes` is
  /// as `Communicator::nodes` gives it, and may be left out where there is one node.
  SharedMemory(const Communicator& world, Extent bytes_per_rank, std::vector<int> nodes = {});

  std::byte* data() const { return segment_.get() + header_bytes; }

 private:
  static constexpr Extent header_bytes = 64;

  std::unique_ptr<std::byte, int (*)(const void*)> segment_;
};

/// Holds memory that other ranks will map, and that must outlive their mappings, as CUDA's must.
/// Each rank destroys this after it has unmapped the others' memory.
class ExportedMemory {
 public:
  ExportedMemory(const Communicator& world, std::shared_ptr<std::byte> memory);
  ExportedMemory(const ExportedMemory&) = delete;
  ExportedMemory& operator=(const ExportedMemory&) = delete;
  /// Waits a second at most for the other ranks, which may never come. After that, the memory stays
  /// until the process destroys another of these and finds that they have come.
  ~ExportedMemory();

 private:
  struct Entry;

  /// One entry, which can move to `pending_` with no allocation.
  std::list<Entry> held_;
  static std::list<Entry>& pending_;
};

}  // namespace wingbeat::distributed
