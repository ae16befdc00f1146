#pragma once

#include <cstddef>

#include "signal/cpu/segments.hpp"

namespace wingbeat::signal {

/// Welch's method (Welch 1967): averages the products of the spectra of windowed segments.
///
/// There is one row of products for a power spectrum, two for the parts of a cross spectrum, and
/// for coherence those and the two powers. Each row of sums has an exponent of its own, so neither
/// a square nor a sum leaves the range.
template <class T>
class Averager {
 public:
  Averager(const Framing& framing, Extent most, const PlanOptions& options);

  Extent scratch_bytes() const { return scratch_.bytes(); }
  /// The doubles that hold the sums of one channel. They start at zero.
  Extent sums_size() const { return rows_ * (row_size_ + 1); }

  /// `y` is not used for an estimate of one signal.
  void add(const Channel& x, const Channel& y, Extent first, Extent count, double* sums,
           std::byte* scratch) const;
  /// It may change `part`.
  void merge(double* part, double* sums) const;
  /// Puts the median of all the framing's segments in `sums`, as if it were their one segment.
  void find_median(const Channel& x, const Channel& y, double* sums, std::byte* scratch) const;
  /// Writes one channel of the result.
  PowerRange finish(const double* sums, Extent segments, T* output) const;

 private:
  /// Double data has no wider type to be summed in, so the sums carry their rounding errors.
  static constexpr bool compensated = sizeof(T) == sizeof(double);

  /// Those that were taken out of a segment of each signal.
  struct Exponents {
    int x = 0;
    int y = 0;

    int of_row(Extent row) const { return row < 2 ? x + y : row == 2 ? 2 * x : 2 * y; }
    bool operator==(const Exponents&) const = default;
  };

  /// A row's sums, then any errors, and then the exponent of both.
  template <class Double>
  Double* row_of(Double* sums, Extent row) const {
    return sums + row * (row_size_ + 1);
  }

  void transform(const Channel& x, const Channel& y, Extent first, Extent count, bool normalise,
                 std::byte* scratch) const;
  Exponents exponents(std::byte* scratch, Extent line) const;
  void add_products(std::byte* scratch, Extent line, T* products) const;
  void add_to_sums(T* products, Exponents exponents, double* sums) const;
  double median_in_units(const Channel& x, const Channel& y, bool normalise, int exponent,
                         double* sums, std::byte* scratch) const;

  const Framing& framing_;
  Segments<T> segments_;
  Extent bins_;
  Extent rows_;
  Extent row_size_;
  Extent second_at_ = 0;
  Extent products_at_ = 0;
  Extent history_at_ = 0;
  Arena scratch_;
};

}  // namespace wingbeat::signal
