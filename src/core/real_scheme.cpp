#include "core/real_scheme.hpp"

#include <cmath>
#include <type_traits>

#include "core/geometry.hpp"
#include "core/roots.hpp"

namespace wingbeat::core {
namespace {

/// scale exp(-i pi (first + k step) / 4n), for k below `count`.
template <class T>
std::vector<std::complex<T>> eighth_turns(Extent n, Extent count, Extent first, Extent step,
                                          long double scale) {
  using Wide = std::conditional_t<std::is_same_v<T, float>, double, long double>;
  const UnitRoots<Wide> roots(8 * n);
  std::vector<std::complex<T>> factors;
  factors.reserve(static_cast<std::size_t>(count));
  for (Extent k = 0; k < count; ++k) {
    factors.emplace_back(roots(first + k * step) * static_cast<Wide>(scale));
  }
  return factors;
}

}  // namespace

long double gain_of_one_point(RealKind kind, bool orthogonalized) {
  const int type = RealScheme(kind, 1, orthogonalized).type();
  if (type == 4 || (orthogonalized && type >= 2)) return std::sqrt(2.0L);
  return type == 1 || type == 2 ? 2 : 1;
}

RealScheme::RealScheme(RealKind of, Extent points, bool orthogonal)
    : kind(of), length(points), orthogonalized(orthogonal), fft_length(points) {
  if (type() == 1) fft_length = period_of(kind, length);
  if (type() == 3 || kind == RealKind::hc2r) fft_kind = Kind::c2r;
  if (type() == 4) fft_kind = Kind::c2c;
  if (type() == 4 && length % 2 == 0) fft_length = length / 2;
}

template <class T>
std::vector<std::complex<T>> RealScheme::bin_factors(long double scale) const {
  if (type() < 2) return {};
  if (type() == 4) {
    const bool even = length % 2 == 0;
    return eighth_turns<T>(length, fft_length, even ? 0 : 1, even ? 4 : 2, 2 * scale);
  }
  auto factors =
      eighth_turns<T>(length, half_spectrum(length), 0, 2, (type() == 2 ? 2 : 1) * scale);
  if (orthogonalized) factors[0] = static_cast<T>(std::sqrt(2.0L) * scale);
  return factors;
}

template <class T>
std::vector<std::complex<T>> RealScheme::sample_factors() const {
  return eighth_turns<T>(length, type() == 4 ? fft_length : 0, length % 2 == 0 ? 1 : 0, 4, 1);
}

template std::vector<std::complex<float>> RealScheme::bin_factors(long double) const;
template std::vector<std::complex<double>> RealScheme::bin_factors(long double) const;
template std::vector<std::complex<float>> RealScheme::sample_factors() const;
template std::vector<std::complex<double>> RealScheme::sample_factors() const;

}  // namespace wingbeat::core
