// The reference where FFTW cannot be had: Bluestein's convolution, by the textbook's radix 2.

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>

#include "support/oracle.hpp"

namespace wingbeat::test {
namespace {

Value root_of_unity(std::size_t k, std::size_t n) {
  return std::polar(1.0L, -2 * std::acos(-1.0L) * (k % n) / n);
}

// std::complex's own product checks for infinities, which triples its cost.
Value times(Value a, Value b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

void radix_two(std::span<Value> x) {
  static std::map<std::size_t, Values> twiddles;
  const std::size_t n = x.size();
  for (std::size_t i = 1, reversed = 0; i < n; ++i) {
    std::size_t bit = n / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    if (i < (reversed ^= bit)) std::swap(x[i], x[reversed]);
  }
  for (std::size_t half = 1; half < n; half *= 2) {
    Values& roots = twiddles[half];
    while (roots.size() < half) roots.push_back(root_of_unity(roots.size(), 2 * half));
    for (std::size_t first = 0; first < n; first += 2 * half) {
      for (std::size_t k = 0; k < half; ++k) {
        const Value odd = times(roots[k], x[first + half + k]);
        x[first + half + k] = x[first + k] - odd;
        x[first + k] += odd;
      }
    }
  }
}

}  // namespace

void transform_line(std::span<Value> line) {
  static std::mutex mutex;
  static Values chirp;
  static Values filter;
  const std::scoped_lock lock(mutex);
  const std::size_t n = line.size();
  if (std::has_single_bit(n)) return radix_two(line);

  const std::size_t padded = std::bit_ceil(2 * n - 1);
  if (chirp.size() != n) {
    chirp.resize(n);
    filter.assign(padded, 0);
    for (std::size_t k = 0; k < n; ++k) {
      chirp[k] = root_of_unity(k * k, 2 * n);
      filter[k] = filter[(padded - k) % padded] = std::conj(chirp[k]) / (1.0L * padded);
    }
    radix_two(filter);
  }
  Values work(padded);
  std::ranges::transform(line, chirp, work.begin(), times);
  radix_two(work);
  std::ranges::transform(work, filter, work.begin(), times);
  // A second forward transform is the inverse, read backwards.
  radix_two(work);
  for (std::size_t k = 0; k < n; ++k) line[k] = times(work[(padded - k) % padded], chirp[k]);
}

}  // namespace wingbeat::test
