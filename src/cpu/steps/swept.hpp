#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "cpu/steps/sweeps.hpp"

namespace wingbeat::cpu {

inline Lines lines_at(const Kernels& kernels, Place place, core::Storage storage, Index stride,
                      Index distance = 0, Index count = 1) {
  Byte* im = storage == core::Storage::split ? place.im : place.re + kernels.complex_bytes / 2;
  return {place.re, storage == core::Storage::real ? nullptr : im, stride, distance, count};
}

/// Asks the cache for lines that come next.
class LineFetcher {
 public:
  explicit LineFetcher(const Sweep& sweep)
      : loop_(sweep.inner), in_bytes_(sweep.in_ahead), out_bytes_(sweep.out_ahead) {}

  void fetch(Place in, Place out, Extent first, Extent last) const {
    if (in_bytes_ == 0) return;
    for (Extent line = first; line < std::min(last, loop_.size); ++line) {
      fetch(in.re + line * loop_.in, in_bytes_);
      fetch(out.re + line * loop_.out, out_bytes_);
    }
  }

 private:
  static void fetch(const Byte* from, Index bytes) {
    for (Index offset = 0; offset < bytes; offset += cache_line) {
      __builtin_prefetch(from + offset, 0, 2);
      // Compilers take a loop of prefetches for one that does nothing.
      asm volatile("");
    }
  }

  Loop loop_;
  Index in_bytes_;
  Index out_bytes_;
};

/// Runs a body over the outer loops, on the team. The body cuts the inner loop into `pieces()`, and
/// runs any range of them.
template <class Body>
class Swept final : public Step {
 public:
  template <class... Arguments>
  explicit Swept(const Sweep& sweep, Arguments&&... arguments)
      : body_(sweep, std::forward<Arguments>(arguments)...),
        pieces_(body_.pieces()),
        is_plain_(sweep.outer.empty() && sweep.team.threads == 1),
        outer_(sweep.outer),
        positions_(volume(outer_)),
        team_(sweep.team),
        body_bytes_(body_.scratch_bytes()) {
    team_.threads = static_cast<int>(std::min<Extent>(team_.threads, positions_ * pieces_));
    set_bytes(team_.scratch_bytes(body_bytes_), body_.table_bytes());
  }

  void run(Place in, Place out, Byte* scratch) const override {
    if (is_plain_ && !Team::needs_slices(pieces_)) return body_.run(in, out, 0, pieces_, scratch);
    run_loops(in, out, scratch);
  }

  Trips trips() const override {
    Trips all = body_.trips();
    for (core::Trip& trip : all) {
      trip.bytes_read *= static_cast<std::size_t>(positions_);
      trip.bytes_written *= static_cast<std::size_t>(positions_);
    }
    return all;
  }

 private:
  [[gnu::noinline]] void run_loops(Place in, Place out, Byte* scratch) const {
    team_.share(positions_ * pieces_, scratch, body_bytes_,
                [this, in, out](Extent first, Extent last, Byte* own) {
                  run_range(in, out, first, last - first, own);
                });
  }

  void run_range(Place in, Place out, Extent first, Extent count, Byte* scratch) const {
    Extent position = first == 0 ? 0 : first / pieces_;
    Extent piece = first - position * pieces_;
    const Loop fastest = outer_.empty() ? Loop{} : outer_.back();
    while (count > 0) {
      const Loop start = position == 0 ? Loop{} : offset_at(outer_, position);
      Index from = start.in;
      Index to = start.out;
      for (Extent i = position == 0 ? 0 : position % fastest.size; i < fastest.size && count > 0;
           ++i, ++position, from += fastest.in, to += fastest.out, piece = 0) {
        const Extent taken = std::min(count, pieces_ - piece);
        body_.run(in + from, out + to, piece, piece + taken, scratch);
        count -= taken;
      }
    }
  }

  Body body_;
  Extent pieces_;
  bool is_plain_;
  std::vector<Loop> outer_;
  Extent positions_;
  Team team_;
  Index body_bytes_;
};

}  // namespace wingbeat::cpu
