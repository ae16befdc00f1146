#pragma once

// What the examples share.

#include <array>
#include <cstddef>

#include <wingbeat/mpi.hpp>

namespace wb = wingbeat;

using Index = std::array<wb::Extent, 3>;

/// Runs MPI for as long as it lives.
struct World {
  World(int& argc, char**& argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  }
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World() { MPI_Finalize(); }

  int rank = 0;
  int ranks = 0;
};

inline double over_ranks(MPI_Op operation, double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

/// Calls `visit` with each point of a box, and its place in the rank's array.
template <class Visit>
void for_each_point(const wb::mpi::Box& box, const Visit& visit) {
  const auto strides = box.strides();
  for (wb::Extent i = box.begin[0]; i < box.end[0]; ++i) {
    for (wb::Extent j = box.begin[1]; j < box.end[1]; ++j) {
      for (wb::Extent k = box.begin[2]; k < box.end[2]; ++k) {
        visit(Index{i, j, k}, static_cast<std::size_t>((i - box.begin[0]) * strides[0] +
                                                       (j - box.begin[1]) * strides[1] +
                                                       (k - box.begin[2]) * strides[2]));
      }
    }
  }
}

/// The signed frequency of a bin.
inline double frequency(wb::Extent bin, wb::Extent length) {
  return static_cast<double>(2 * bin <= length ? bin : bin - length);
}
