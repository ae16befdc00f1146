#include "signal/cpu/averager.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "cpu/range.hpp"

namespace wingbeat::signal {
namespace {

using cpu::exponent_of;
using cpu::peak_of;
using cpu::RangeWatch;

/// The segments that are summed in the data's own precision before they join the long sums.
constexpr Extent short_run = 32;

template <class T>
void add_power(const T* __restrict z, Extent bins, T* __restrict row) {
  for (Extent k = 0; k < bins; ++k) row[k] += z[2 * k] * z[2 * k] + z[2 * k + 1] * z[2 * k + 1];
}

/// Adds `terms` to `sums`, and what each addition rounded away to `errors` (Knuth's two-sum).
void add_exactly(const double* __restrict terms, Extent count, double* __restrict sums,
                 double* __restrict errors) {
  for (Extent i = 0; i < count; ++i) {
    const double sum = sums[i] + terms[i];
    const double taken = sum - sums[i];
    errors[i] += (sums[i] - (sum - taken)) + (terms[i] - taken);
    sums[i] = sum;
  }
}

/// Gives terms times 2^exponent, and a row of sums, an exponent in common, at which adding them
/// cannot overflow. The row's exponent follows its `size` values.
template <class Term>
void align(std::span<Term> terms, int exponent, double* row, Extent size) {
  const auto own = static_cast<int>(row[size]);
  if (exponent == own && sizeof(Term) < sizeof(double)) return;
  const double term = peak_of(terms.data(), std::ssize(terms));
  if (term == 0 || (exponent == own && term < 0x1p900)) return;
  const double sum = peak_of(row, size);
  int common = exponent_of(term) + exponent;
  if (sum != 0) common = std::max(common, exponent_of(sum) + own);
  cpu::scale_by(exponent - common, terms.data(), std::ssize(terms));
  cpu::scale_by(own - common, row, size);
  row[size] = common;
}

double scaled(double value, int exponent) {
  return exponent == 0 ? value : std::ldexp(value, exponent);
}

template <class T>
double median(T* values, Extent count) {
  if (std::any_of(values, values + count, [](T value) { return std::isnan(value); })) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  T* upper = values + count / 2;
  std::nth_element(values, upper, values + count);
  return count % 2 != 0 ? *upper : 0.5 * *upper + 0.5 * *std::max_element(values, upper);
}

}  // namespace

template <class T>
Averager<T>::Averager(const Framing& framing, Extent most, const PlanOptions& options)
    : framing_(framing),
      segments_(framing, most, options),
      bins_(framing.computed_bins()),
      rows_(framing.products()),
      row_size_((compensated ? 2 : 1) * bins_) {
  scratch_.add<std::byte>(segments_.scratch_bytes());
  if (framing.has_two_signals()) second_at_ = scratch_.add<std::byte>(segments_.scratch_bytes());
  products_at_ = scratch_.add<T>(rows_ * bins_);
  if (framing.average == Average::median) {
    if (!product_fits({rows_, bins_, framing.segments})) throw std::bad_alloc();
    history_at_ = scratch_.add<T>(rows_ * bins_ * framing.segments);
  }
}

template <class T>
void Averager<T>::transform(const Channel& x, const Channel& y, Extent first, Extent count,
                            bool normalise, std::byte* scratch) const {
  segments_.transform(x, first, count, normalise, scratch);
  if (framing_.has_two_signals()) {
    segments_.transform(y, first, count, normalise, scratch + second_at_);
  }
}

template <class T>
auto Averager<T>::exponents(std::byte* scratch, Extent line) const -> Exponents {
  return {segments_.exponent(scratch, line), segments_.exponent(scratch + second_at_, line)};
}

template <class T>
void Averager<T>::add_products(std::byte* scratch, Extent line, T* __restrict products) const {
  const Extent bins = bins_;
  const T* x = segments_.spectrum(scratch, line);
  if (!framing_.has_two_signals()) return add_power(x, bins, products);
  const T* y = segments_.spectrum(scratch + second_at_, line);
#pragma omp simd
  for (Extent k = 0; k < bins; ++k) {
    products[k] += x[2 * k] * y[2 * k] + x[2 * k + 1] * y[2 * k + 1];
    products[bins + k] += x[2 * k] * y[2 * k + 1] - x[2 * k + 1] * y[2 * k];
  }
  if (framing_.estimate != Estimate::coherence) return;
  add_power(x, bins, products + 2 * bins);
  add_power(y, bins, products + 3 * bins);
}

template <class T>
void Averager<T>::add_to_sums(T* products, Exponents exponents, double* sums) const {
  for (Extent r = 0; r < rows_; ++r, products += bins_) {
    double* row = row_of(sums, r);
    align(std::span(products, products + bins_), exponents.of_row(r), row, row_size_);
    if constexpr (compensated) {
      add_exactly(products, bins_, row, row + bins_);
    } else {
      for (Extent k = 0; k < bins_; ++k) row[k] += products[k];
    }
  }
}

template <class T>
void Averager<T>::add(const Channel& x, const Channel& y, Extent first, Extent count, double* sums,
                      std::byte* scratch) const {
  T* products = at<T>(scratch, products_at_);
  // A run that leaves the range is done again with normalised segments, as are all that follow.
  bool normalise = false;
  for (Extent done = 0; done < count;) {
    const RangeWatch watch;
    Exponents current;
    std::fill_n(products, rows_ * bins_, T{0});
    Extent next = done;
    while (next < std::min(done + short_run, count)) {
      const Extent lines = std::min(segments_.capacity(), count - next);
      transform(x, y, first + next, lines, normalise, scratch);
      for (Extent line = 0; line < lines; ++line) {
        if (exponents(scratch, line) != current) {
          add_to_sums(products, std::exchange(current, exponents(scratch, line)), sums);
          std::fill_n(products, rows_ * bins_, T{0});
        }
        add_products(scratch, line, products);
      }
      next += lines;
    }
    if (watch.raised() != 0 && !std::exchange(normalise, true)) continue;
    add_to_sums(products, current, sums);
    done = next;
  }
}

template <class T>
void Averager<T>::merge(double* part, double* sums) const {
  for (Extent r = 0; r < rows_; ++r) {
    double* terms = row_of(part, r);
    double* row = row_of(sums, r);
    align(std::span(terms, terms + row_size_), static_cast<int>(terms[row_size_]), row, row_size_);
    for (Extent i = 0; i < row_size_; ++i) row[i] += terms[i];
  }
}

/// Gives every row the exponent, and returns the largest sum. Products that do not fit at that
/// exponent become zero or infinite, which keeps their order.
template <class T>
double Averager<T>::median_in_units(const Channel& x, const Channel& y, bool normalise,
                                    int exponent, double* sums, std::byte* scratch) const {
  const Extent count = framing_.segments;
  const Extent size = rows_ * bins_;
  T* products = at<T>(scratch, products_at_);
  T* history = at<T>(scratch, history_at_);
  for (Extent first = 0; first < count; first += segments_.capacity()) {
    const Extent lines = std::min(segments_.capacity(), count - first);
    transform(x, y, first, lines, normalise, scratch);
    for (Extent line = 0; line < lines; ++line) {
      std::fill_n(products, size, T{0});
      add_products(scratch, line, products);
      cpu::scale_by(exponents(scratch, line).of_row(0) - exponent, products, size);
      for (Extent i = 0; i < size; ++i) history[i * count + first + line] = products[i];
    }
  }
  const double bias = median_bias(count);
  double peak = 0;
  for (Extent r = 0; r < rows_; ++r) {
    double* row = row_of(sums, r);
    for (Extent k = 0; k < bins_; ++k, history += count) {
      core::check_interrupt();
      row[k] = median(history, count) / bias;
    }
    row[row_size_] = exponent;
    peak = std::max(peak, peak_of(row, bins_));
  }
  return peak;
}

template <class T>
void Averager<T>::find_median(const Channel& x, const Channel& y, double* sums,
                              std::byte* scratch) const {
  const RangeWatch watch;
  median_in_units(x, y, false, 0, sums, scratch);
  if (watch.raised() == 0) return;
  const double peak = median_in_units(x, y, true, 0, sums, scratch);
  if (std::isinf(peak) || peak < 0x1p33 * std::numeric_limits<T>::min()) {
    median_in_units(x, y, true, (peak < 1 ? -3 : 3) * cpu::half_range<T>, sums, scratch);
  }
}

template <class T>
PowerRange Averager<T>::finish(const double* sums, Extent segments, T* output) const {
  int exponents[4] = {};
  for (Extent r = 0; r < rows_; ++r) exponents[r] = static_cast<int>(row_of(sums, r)[row_size_]);
  const auto sum = [&](Extent row, Extent k) {
    const double* total = row_of(sums, row) + (k < bins_ ? k : framing_.fft_length - k);
    // The error of an infinite sum is not a number.
    return compensated && std::isfinite(*total) ? *total + total[bins_] : *total;
  };
  if (framing_.estimate == Estimate::coherence) {
    for (Extent k = 0; k < framing_.bins(); ++k) {
      // The product of two small powers could underflow.
      const auto part = [&](Extent row) {
        return scaled(sum(row, k) / sum(2, k) * (sum(row, k) / sum(3, k)),
                      2 * exponents[row] - exponents[2] - exponents[3]);
      };
      output[k] = static_cast<T>(part(0) + part(1));
    }
    return {};
  }

  const double share = 1 / static_cast<double>(segments);
  const auto mean = [&](Extent row, Extent k) {
    const double factor = framing_.is_doubled(k) ? 2 * share : share;
    return sum(row, k) * (row == 1 && k >= bins_ ? -factor : factor);
  };
  const RangeWatch watch;
  for (Extent r = 0; r < rows_; ++r) {
    for (Extent k = 0; k < framing_.bins(); ++k) {
      output[k * rows_ + r] = static_cast<T>(scaled(mean(r, k), exponents[r]));
    }
  }
  if (watch.raised() == 0) return {};
  return range_of<T>(framing_.bins(), [&](Extent k) {
    const auto part = [&](Extent row) {
      return std::abs(std::ldexp(static_cast<long double>(mean(row, k)), exponents[row]));
    };
    return std::max(part(0), part(rows_ - 1));
  });
}

template class Averager<float>;
template class Averager<double>;

}  // namespace wingbeat::signal
