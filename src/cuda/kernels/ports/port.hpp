#pragma once

#include "cuda/kernels/trip.hpp"
#include "wingbeat/kernel/detail/element.hpp"
#include "wingbeat/kernel/detail/select.hpp"

// A port takes the place of the array on one side of a transform. The planner sees an ordinary
// array there, and the port makes each element that is loaded, or disposes of each that is stored.
// It has `load(arguments, site)` or `store(arguments, site, value)`.

namespace wingbeat::cuda {

namespace wk = kernel::detail;

/// An element of the array that a port stands for. Its offset is the sum of the three parts.
struct Site {
  long long line;
  /// These two move along the transformed axes alone, and the step is a constant.
  long long base;
  long long step;
  /// `is_aligned` was true.
  bool aligned;
  /// On each axis of the tile. A side that is staged has them only for `store_mixed`.
  int indices[max_axes] = {};
};

/// A port derives from this. It also stands for no port.
struct Port {
  /// The output is staged, and the port has `store_mixed`, which can read other elements too.
  static constexpr bool mixes = false;

  /// Whether the port may take a faster way to memory. A kernel asks once for many elements.
  static WINGBEAT_DEVICE bool is_aligned(const PortArguments& /*arguments*/) { return true; }
};

template <class Given>
constexpr bool is_port = true;
template <>
inline constexpr bool is_port<Port> = false;

/// A site in a dense array of [outer][Length][Inner] that is transformed along its middle axis. The
/// elements of a butterfly share all but the step, and so the divisions too.
template <long long Length, long long Inner, bool Wide>
struct Position {
  using Index = wk::Select<Wide, long long, int>;
  using Unsigned = wk::Select<Wide, unsigned long long, unsigned>;

  WINGBEAT_DEVICE explicit Position(const Site& site) {
    const auto line = static_cast<Unsigned>(site.line);
    outer = line / Unsigned{Length * Inner};
    inner = line % Unsigned{Inner};
    base = static_cast<Index>(line / Unsigned{Inner} % Unsigned{Length}) +
           static_cast<Index>(site.base / Inner);
    step = static_cast<Index>(site.step / Inner);
  }

  WINGBEAT_DEVICE Index index() const { return base + step; }
  /// On a side in the time domain, where no base is negative.
  WINGBEAT_DEVICE bool below(long long limit) const {
    return limit >= Length || (step < limit && base < static_cast<Index>(limit - step));
  }

  Unsigned outer;
  Unsigned inner;
  Index base;
  Index step;
};

template <class Real>
WINGBEAT_DEVICE wk::Complex<Real> table_entry(const void* table, long long base, long long step) {
  return wk::read_pair(static_cast<const wk::Pair<Real>*>(table) + base + step);
}

}  // namespace wingbeat::cuda
