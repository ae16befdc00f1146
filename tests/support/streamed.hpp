#pragma once

// Checks for problems past the oracle's reach. They hold one piece of the data on the host at a
// time, and take single-precision complex arrays with no gaps.

#include <complex>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "support/target.hpp"

namespace wingbeat::test {

/// Writes the elements of an array from index `first` on.
using Signal = std::function<void(Extent first, std::span<std::complex<double>> piece)>;

class StreamedArray {
 public:
  StreamedArray(Target& target, Extent size);

  View view() const;
  void fill(const Signal& signal);
  void fill_with_nan();
  /// The relative L2 error.
  double error_from(const Signal& expected) const;

 private:
  Target& target_;
  Extent size_;
  Allocation memory_;
};

/// An outer product of random vectors, one for the batch and for each axis, and its transform,
/// which is the outer product of theirs.
struct SeparablePair {
  Signal input;
  Signal output;
};

/// For a c2c problem over all its axes.
SeparablePair separable_pair(const Problem& problem, std::uint64_t seed);

}  // namespace wingbeat::test
