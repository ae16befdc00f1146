#pragma once

#include <cstddef>
#include <vector>

#include "cuda/limits.hpp"
#include "cuda/planner/appraiser.hpp"
#include "cuda/planner/design.hpp"
#include "cuda/planner/job.hpp"
#include "cuda/planner/radices.hpp"

namespace wingbeat::cuda {

/// Searches the ways in which a kernel could do a job.
class Designer final : public Appraiser {
 public:
  Designer(const Limits& limits, Precision precision)
      : limits_(limits), precision_(precision), finder_(precision) {}

  /// The `count` designs that the cost model likes best, in order. None if the job fits no tile.
  std::vector<Design> designs(const Job& job, std::size_t count);

  /// The time of the best of a few designs, or infinity. It ranks routes at a small part of the
  /// cost.
  double rough_seconds(const Job& job) override;
  Extent tile_capacity() const override { return capacity(limits_, precision_); }
  Extent hard_factor(Extent length) const override { return hard_part(length, precision_); }

  /// The most complex points that a tile can hold.
  static Extent capacity(const Limits& limits, Precision precision);

 private:
  const Limits& limits_;
  Precision precision_;
  RadixFinder finder_;
};

}  // namespace wingbeat::cuda
