#pragma once

#include <vector>

#include "bench/common/transform.hpp"

namespace wingbeat::bench {

/// A sample of the true output for the benchmark's input, summed in a wider type with no FFT.
///
/// The bins k + j N / M, for j below M, are a transform of length M of the input folded to that
/// length. So one pass over an array gives M of its bins, however long it is.
class Reference {
 public:
  Reference(const Transform& transform, int threads);

  /// Where the sampled scalars lie in the output.
  const std::vector<Index>& offsets() const { return offsets_; }

  /// The relative L2 error of the scalars found at `offsets()`.
  double error(const std::vector<double>& found) const;

 private:
  std::vector<Index> offsets_;
  std::vector<long double> values_;
};

}  // namespace wingbeat::bench
