#pragma once

#include "cuda/planner/job.hpp"

namespace wingbeat::cuda {

/// What the search for legs and routes needs to know of one family of kernels, in one precision.
class Appraiser {
 public:
  virtual ~Appraiser() = default;

  /// The most complex points that a tile can hold.
  virtual Extent tile_capacity() const = 0;
  /// The product of the prime factors of `length` that are too large for a butterfly.
  virtual Extent hard_factor(Extent length) const = 0;
  /// About the time of a job, or infinity if it fits no tile.
  virtual double rough_seconds(const Job& job) = 0;
};

}  // namespace wingbeat::cuda
