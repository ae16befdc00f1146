#pragma once

#include "gpu/kernels/run_trip.hpp"

// Two trips in one kernel, so that the second finds in L2 what the first has just written.
//
// The tiles go in rounds. A round has one of the `Steps` equal parts of an item of the batch for
// each trip, and the second trip is `lag` rounds behind, which is a little over one item. So L2
// need hold little more than an item. A counter for each trip and item says how many of its lines
// are done. Blocks may start in any order, so each draws a ticket for the next tile. What it then
// waits for has an earlier ticket, and so belongs to a block that is already running.
//
// With `Ring`, the trips hand on through a workspace of `chunk` items, which they use over and over
// so that it stays in L2. The first trip then waits too, until the second has read what was there.

namespace wingbeat::gpu {

/// The first or the second of two fused trips, which has `ItemLines` lines in each item.
template <class Spec, bool IsSecond, unsigned ItemLines, unsigned Steps, bool Ring>
struct FusedTrip {
  static constexpr unsigned lines = ItemLines;
  static constexpr unsigned width = Spec::tile.lines();
  /// At most so many tiles start in an item. The last may reach into the next item of its chunk.
  static constexpr unsigned slots = (lines + width - 1) / width;
  static constexpr unsigned in_round = (slots + Steps - 1) / Steps;

  /// Runs the tile at a place in one of this trip's own rounds, if there is one.
  template <class Other>
  static WINGBEAT_DEVICE void run(const FusedArguments& arguments, unsigned round, unsigned place) {
    const unsigned item = round / Steps;
    const unsigned step = round % Steps;
    const unsigned slot = step * slots / Steps + place;
    const unsigned inner = Ring ? item % arguments.chunk : item;
    const unsigned tile = (inner * lines + width - 1) / width + slot;
    const auto left = static_cast<int>((inner + 1) * lines - tile * width);
    if (item >= arguments.items || slot >= (step + 1) * slots / Steps || left <= 0) return;
    const unsigned here = lines % width != 0 && left < static_cast<int>(width) ? left : width;
    const bool straddles =
        here < width && item + 1 < arguments.items && inner + 1 < arguments.chunk;

    const bool leads = wk::thread_index<Spec::tile.threads>() == 0;
    unsigned* const done = arguments.counters + FusedArguments::first_done + 2 * item;
    if (leads && (IsSecond || inner < item)) {
      const unsigned* awaited = IsSecond ? done : done - 2 * arguments.chunk + 1;
      wk::await(awaited, Other::lines);
      if (straddles) wk::await(awaited + 2, Other::lines);
    }
    // This also keeps the tile from overwriting the ticket before all have read it.
    wk::block_barrier();
    TripArguments own = arguments.trips[IsSecond];
    if constexpr (Ring) {
      const unsigned first = item - inner;
      const unsigned rest = arguments.items - first;
      own.lines = (rest < arguments.chunk ? rest : arguments.chunk) * lines;
      GlobalSide<Spec, IsSecond>::move(own, first * arguments.advances[IsSecond]);
    }
    TripTile<Spec>(own, tile).run();
    if constexpr (Ring || !IsSecond) {
      wk::block_barrier();
      if (leads) wk::publish(done + IsSecond, here);
      if (leads && straddles) wk::publish(done + IsSecond + 2, width - here);
    }
  }
};

template <class First, unsigned FirstLines, class Second, unsigned SecondLines, unsigned Steps,
          bool Ring>
WINGBEAT_DEVICE void run_fused(const FusedArguments& arguments) {
  using Early = FusedTrip<First, false, FirstLines, Steps, Ring>;
  using Late = FusedTrip<Second, true, SecondLines, Steps, Ring>;
  auto* drawn = reinterpret_cast<unsigned*>(wk::shared_memory());
  if (wk::thread_index<First::tile.threads>() == 0) *drawn = wk::draw_ticket(arguments.counters);
  wk::block_barrier();
  const unsigned ticket = wk::uniform(*drawn);
  const unsigned round = ticket / (Early::in_round + Late::in_round);
  const unsigned place = ticket % (Early::in_round + Late::in_round);
  if (place < Early::in_round) {
    Early::template run<Late>(arguments, round, place);
  } else if (round >= arguments.lag) {
    Late::template run<Early>(arguments, round - arguments.lag, place - Early::in_round);
  }
}

}  // namespace wingbeat::gpu
