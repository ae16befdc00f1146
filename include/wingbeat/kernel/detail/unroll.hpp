#pragma once

#include "config.hpp"

namespace wingbeat::kernel::detail {

template <int... I>
struct Indices {};

template <int N, int... I>
struct CountTo : CountTo<N - 1, N - 1, I...> {};

template <int... I>
struct CountTo<0, I...> {
  using Type = Indices<I...>;
};

template <class Each>
struct Unrolled;

// A constructor, since a function would need a second one to open the pack, and NVRTC optimises a
// body again for every function that it is inlined through.
template <int... I>
struct Unrolled<Indices<I...>> {
  template <class Body>
  WINGBEAT_INLINE explicit Unrolled([[maybe_unused]] Body&& body) {
    (body.template operator()<I>(), ...);
  }
};

/// Calls `body.operator()<i>()` for each i in [0, N), so that i is a constant in the body:
///
///     unroll<4>([&]<int i>() WINGBEAT_LAMBDA { ... });
template <int N>
using unroll = Unrolled<typename CountTo<N>::Type>;

}  // namespace wingbeat::kernel::detail
