#pragma once

#include <cstddef>

#include "signal/cpu/segments.hpp"

namespace wingbeat::signal {

/// Averages the products of segments' spectra. Each bin has one row of them for Welch's estimate,
/// two for the parts of a cross spectrum, and for coherence those and the two powers.
template <class T>
class Averager {
 public:
  Averager(const Framing& framing, Extent most, const PlanOptions& options);

  Extent scratch_bytes() const { return scratch_bytes_; }
  /// The doubles that hold the sums of one channel. They start at zero.
  Extent sums_size() const { return (compensated ? 2 : 1) * size_; }

  /// `y` is not used for an estimate of one signal.
  void add(const Channel& x, const Channel& y, Extent first, Extent count, double* sums,
           std::byte* scratch) const;
  void merge(const double* part, double* sums) const;
  /// Puts the median of all the framing's segments in `sums`, as if it were their one segment.
  void find_median(const Channel& x, const Channel& y, double* sums, std::byte* scratch) const;
  /// Writes one channel of the result.
  void finish(const double* sums, Extent segments, T* output) const;

 private:
  /// Double data has no wider type to be summed in, so the sums carry their rounding errors.
  static constexpr bool compensated = sizeof(T) == sizeof(double);

  void transform(const Channel& x, const Channel& y, Extent first, Extent count,
                 std::byte* scratch) const;
  void add_products(std::byte* scratch, Extent line, T* rows) const;

  const Framing& framing_;
  Segments<T> segments_;
  /// Of all the rows.
  Extent size_;
  Extent second_at_ = 0;
  Extent rows_at_ = 0;
  Extent history_at_ = 0;
  Extent scratch_bytes_ = 0;
};

}  // namespace wingbeat::signal
