#pragma once

#include "callables.hpp"
#include "register_layout.hpp"

namespace wingbeat::kernel::detail {

/// Moves one side of a transform between a thread's slots and a user's callables.
template <Description D, bool TimeSide>
class Transfer {
  using Team = Group<D>;
  using Real = typename Team::Real;
  using Slot = Complex<Real>;
  using Layout = RegisterLayout<D, TimeSide>;

 public:
  /// What a store or a filter is given.
  using Value = Select<is_real(D) && TimeSide, Real, kernel::Complex<Real>>;

  template <class Given>
  static WINGBEAT_DEVICE Slot to_slot(Given value) {
    static_assert(AnyComplex<Value> || !AnyComplex<Given>,
                  "the input of r2c is real, and this one is complex; use c2c");
    return convert<Slot>(value);
  }

  static WINGBEAT_DEVICE Value from_slot(const Slot& slot) {
    if constexpr (AnyComplex<Value>) {
      return {slot.re, slot.im};
    } else {
      return slot.re;
    }
  }

  template <class Load>
  static WINGBEAT_DEVICE void gather(Slot* v, Load& load, bool active) {
    if (!active) return;
    Layout::for_each([&](int slot, const Site& at)
                         WINGBEAT_LAMBDA { v[slot] = to_slot(call_at<rank>(load, slot, at)); });
  }

  template <class Filter>
  static WINGBEAT_DEVICE void filter(Slot* v, Filter& function, bool active) {
    if (!active) return;
    Layout::for_each([&](int slot, const Site& at) WINGBEAT_LAMBDA {
      v[slot] = to_slot(call_at<rank>(function, slot, at, from_slot(v[slot])));
    });
  }

  template <class Store>
  static WINGBEAT_DEVICE void scatter(const Slot* v, Store& store, bool active) {
    if (!active) return;
    Layout::for_each([&](int slot, const Site& at)
                         WINGBEAT_LAMBDA { call_at<rank>(store, slot, at, from_slot(v[slot])); });
  }

  /// As `scatter`, with neighbouring threads at neighbouring elements.
  template <class Store>
  static WINGBEAT_DEVICE void scatter_in_order(const Slot* v, Store& store, void* shared,
                                               bool active) {
    if constexpr (scattered && !BySlot<Store>) {
      Pair<Real>* bins = Team::memory(shared);
      Team::barrier();
      Layout::for_each([&](int slot, const Site& at)
                           WINGBEAT_LAMBDA { write_pair(bins + at.flat, v[slot]); });
      Team::barrier();
      if (!active) return;
      in_order([&](int turn, const Site& at) WINGBEAT_LAMBDA {
        call_at<rank>(store, turn, at, from_slot(read_pair(bins + at.flat)));
      });
    } else {
      scatter(v, store, active);
    }
  }

 private:
  static constexpr int rank = D.rank;
  /// Neighbouring threads have bins of a real spectrum that are far apart, which is slow in device
  /// memory. Those go through shared memory.
  static constexpr bool scattered =
      Layout::halved && !Layout::padded && Team::blocks == 1 && Team::threads >= 4;

  template <class Visit>
  static WINGBEAT_DEVICE void in_order(const Visit& visit) {
    constexpr int threads = Team::threads;
    const int member = forget_range(static_cast<int>(Team::member()));
    WINGBEAT_UNROLL
    for (int first = 0; first < Layout::length; first += threads) {
      const int k = first + member;
      if (first + threads > Layout::length && k >= Layout::length) break;
      const int line = k / Layout::row;
      visit(first / threads,
            Site{true, {k % Layout::row, line % Layout::rows, line / Layout::rows}, k});
    }
  }
};

}  // namespace wingbeat::kernel::detail
