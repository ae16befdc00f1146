#pragma once

#include <complex>
#include <vector>

#include <wingbeat/types.hpp>

namespace wingbeat::core {

/// exp(-2 pi i k / n) for any k, with the angle reduced in integers. Exact on the axes.
std::complex<long double> unit_root(Extent k, Extent n);

/// The n-th roots of unity, each the product of entries of two tables of about sqrt(n). `Wide`
/// should be wider than the type to which the roots are then rounded.
template <class Wide>
class UnitRoots {
 public:
  explicit UnitRoots(Extent n) {
    while ((Extent{1} << (2 * shift_)) < n) ++shift_;
    for (Extent k = 0; k < (Extent{1} << shift_); ++k) fine_.emplace_back(unit_root(k, n));
    for (Extent k = 0; k < n; k += Extent{1} << shift_) coarse_.emplace_back(unit_root(k, n));
  }

  /// exp(-2 pi i k / n), for 0 <= k < n.
  std::complex<Wide> operator()(Extent k) const {
    const auto a = coarse_[static_cast<std::size_t>(k >> shift_)];
    const auto b = fine_[static_cast<std::size_t>(k) & (fine_.size() - 1)];
    // std::complex's own product checks for infinities, which triples its cost.
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  }

 private:
  int shift_ = 0;
  std::vector<std::complex<Wide>> fine_;
  std::vector<std::complex<Wide>> coarse_;
};

}  // namespace wingbeat::core
