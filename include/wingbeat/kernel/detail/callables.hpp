#pragma once

#include "../complex.hpp"
#include "register_layout.hpp"
#include "split_index.hpp"

// Calls a user's load, filter or store with the indices that it asks for.

namespace wingbeat::kernel::detail {

// clang-format off
template <class Call, class... Arguments>
concept Takes = requires(Call& call, Arguments... arguments) { call(arguments...); };

/// A store that keeps a register for each slot, and so is given the slot first.
template <class Call>
concept BySlot = requires(Call& call) { call.by_slot; };

/// An expression, which is given a `SplitIndex`.
template <class Call>
concept Lazy = requires { Call::lazy; };
// clang-format on

template <int Rank, class Call, class... Value>
inline constexpr bool takes_axes =
    Rank == 2 ? Takes<Call, int, int, Value...> : Rank == 3 && Takes<Call, int, int, int, Value...>;

template <class Call, class... Value>
inline constexpr bool takes_axes<1, Call, Value...> = false;

/// The overloads are tried in this order, so that a generic lambda is given only what it can take.
template <int Rank, class Call, class... Value>
concept Callable = BySlot<Call> || Takes<Call, int, Value...> || takes_axes<Rank, Call, Value...>;

template <int Rank, class Call, class... Value>
WINGBEAT_DEVICE auto call_at(Call& call, int slot, const Site& at, Value... value) {
  if constexpr (BySlot<Call>) {
    return call.store(slot, at.flat, value...);
  } else if constexpr (Lazy<Call>) {
    return call(SplitIndex(at.flat, at.step), value...);
  } else if constexpr (Takes<Call, int, Value...>) {
    return call(at.flat, value...);
  } else if constexpr (Rank == 2) {
    return call(at.indices[1], at.indices[0], value...);
  } else {
    return call(at.indices[2], at.indices[1], at.indices[0], value...);
  }
}

}  // namespace wingbeat::kernel::detail
