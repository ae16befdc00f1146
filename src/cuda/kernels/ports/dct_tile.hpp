#pragma once

#include "cuda/kernels/ports/r2r.hpp"

// A DCT of type 2 or 3 along two or three axes, as one real FFT in one tile. Every axis is in
// Makhoul's order. Along those that are not halved the data is complex, so that coefficient k comes
// from the bins k and n - k, which the tile has at hand.

namespace wingbeat::cuda {

struct DctTileShape {
  /// Axis 0 is the halved one.
  int lengths[max_axes];
  long long strides[max_axes];
  /// The port stands for the FFT's half spectrum, and not for its real side.
  bool spectrum;
  bool wide;
};

/// Its table has exp(-i pi k / 2n) for each axis in turn, with any weight of k = 0.
template <class Memory, DctTileShape Shape, long long... Loops>
class DctTile : public Port {
 public:
  using Real = typename Memory::Real;
  using Value = wk::Complex<Real>;

  static constexpr bool mixes = Shape.spectrum;

  static WINGBEAT_DEVICE Value load(const PortArguments& arguments, const Site& site) {
    const int* k = site.indices;
    if constexpr (!Shape.spectrum) {
      return Memory::load(arguments, sample_site(site));
    } else {
      return join<2>(arguments, k[2], [&](int plane) WINGBEAT_LAMBDA {
        return join<1>(arguments, k[1], [&](int row) WINGBEAT_LAMBDA {
          return join<0>(arguments, k[0], [&](int column) WINGBEAT_LAMBDA {
            return Memory::load(arguments, site_of(site.line, column, row, plane));
          });
        });
      });
    }
  }

  static WINGBEAT_DEVICE void store(const PortArguments& arguments, const Site& site, Value value) {
    Memory::store(arguments, sample_site(site), value);
  }

  /// `bin(row, plane)` is any bin of the site's column.
  template <class Bin>
  static WINGBEAT_DEVICE void store_mixed(const PortArguments& arguments, const Site& site,
                                          const Bin& bin) {
    const int* k = site.indices;
    const Value mixed = split<2>(arguments, k[2], [&](int plane) WINGBEAT_LAMBDA {
      return split<1>(arguments, k[1], [&](int row) WINGBEAT_LAMBDA { return bin(row, plane); });
    });
    const Value pair = mixed * factor<0>(arguments, k[0]);
    Memory::store(arguments, site_of(site.line, k[0], k[1], k[2]), {2 * pair.re, 0});
    if (k[0] == 0 || 2 * k[0] == length<0>) return;
    Memory::store(arguments, site_of(site.line, length<0> - k[0], k[1], k[2]), {-2 * pair.im, 0});
  }

 private:
  using Unsigned = wk::Select<Shape.wide, unsigned long long, unsigned>;
  using Offset = wk::Select<Shape.wide, long long, int>;

  template <int Axis>
  static constexpr int length = Shape.lengths[Axis];
  template <int Axis>
  static constexpr Offset stride = Shape.strides[Axis];

  static WINGBEAT_DEVICE Site site_of(long long line, int column, int row, int plane) {
    constexpr Unsigned volume =
        (Shape.spectrum ? length<0> / 2 + 1 : length<0>)*length<1> * length<2>;
    return {offset_of_line<Loops...>(static_cast<Unsigned>(line) / volume),
            column * stride<0> + row * stride<1> + plane * stride<2>, 0, true};
  }

  static WINGBEAT_DEVICE Site sample_site(const Site& site) {
    return site_of(site.line, makhoul_order(site.indices[0], length<0>),
                   makhoul_order(site.indices[1], length<1>),
                   makhoul_order(site.indices[2], length<2>));
  }

  template <int Axis>
  static WINGBEAT_DEVICE Value factor(const PortArguments& arguments, int k) {
    return table_entry<Real>(arguments.table, k,
                             (Axis > 0 ? length<0> : 0) + (Axis > 1 ? length<1> : 0));
  }

  /// Coefficient k, from the bins.
  template <int Axis, class Bin>
  static WINGBEAT_DEVICE Value split(const PortArguments& arguments, int k, const Bin& bin) {
    if constexpr (length<Axis> == 1) {
      return bin(0);
    } else {
      const Value w = factor<Axis>(arguments, k);
      return bin(k) * w + times_conj(bin(k == 0 ? 0 : length<Axis> - k), w);
    }
  }

  /// Bin k, from the coefficients.
  template <int Axis, class Coefficient>
  static WINGBEAT_DEVICE Value join(const PortArguments& arguments, int k,
                                    const Coefficient& coefficient) {
    if constexpr (length<Axis> == 1) {
      return coefficient(0);
    } else {
      const Value low = coefficient(k);
      const Value high = coefficient(k == 0 ? 0 : length<Axis> - k);
      return times_conj(k == 0 ? low : minus_i(low, high), factor<Axis>(arguments, k));
    }
  }
};

}  // namespace wingbeat::cuda
