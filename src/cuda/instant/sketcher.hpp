#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "cuda/instant/sketch.hpp"
#include "cuda/limits.hpp"
#include "cuda/planner/appraiser.hpp"

namespace wingbeat::cuda::instant {

/// Chooses the radices, the lines and the threads of a job, in microseconds.
class Sketcher final : public Appraiser {
 public:
  Sketcher(const Limits& limits, Precision precision) : limits_(limits), precision_(precision) {}

  /// Its time is infinite if the job fits no tile.
  Sketch sketch(const Job& job);
  /// The forward transform that makes the filter of a convolution, by the same kernel.
  Sketch sketch_filter(const Job& job, const Sketch& convolution) const;

  Extent tile_capacity() const override;
  Extent hard_factor(Extent length) const override;
  double rough_seconds(const Job& job) override { return sketch(job).seconds; }

 private:
  /// The largest radix of the cheapest stages for a length, and their instructions for each point.
  struct Split {
    int radix = 1;
    double cost = 0;
  };

  Split split(int length);
  int real_radix(int length, double other_axes_cost);
  int padded_length(int least);
  void add_digits(Sketch& sketch, int length, int axis);
  Sketch convolution(const Job& job, Method method, int length);
  Sketch with_best_shape(const Job& job, Sketch sketch) const;

  const Limits& limits_;
  Precision precision_;
  std::unordered_map<int, Split> splits_;
  std::map<int, int> padded_;
};

}  // namespace wingbeat::cuda::instant
