#pragma once

#include "tile.hpp"

// Completes a tile whose radices are chosen: which thread takes which butterfly, so that memory is
// touched in order, and where the digits lie in shared memory, so that its banks are used evenly.

namespace wingbeat::kernel::detail {

/// How far apart neighbours are in the memory on one side of a tile. Only their order matters.
struct Spacing {
  long long axes[max_axes] = {1, 1, 1};
  long long lines = 1LL << 40;
};

/// All the digits, the lines among them, from the one whose neighbours are nearest.
struct DigitOrder {
  int digits[max_stages + 1] = {};
};

WINGBEAT_CONSTEXPR long long digit_stride(const Tile& tile, int d, const Spacing& spacing,
                                          bool time_side) {
  if (d == line_digit) return spacing.lines;
  return spacing.axes[tile.digits[d].axis] *
         (time_side ? tile.time_weight(d) : tile.frequency_weight(d));
}

WINGBEAT_CONSTEXPR DigitOrder order_digits(const Tile& tile, const Spacing& spacing,
                                           bool time_side) {
  DigitOrder order;
  long long strides[max_stages + 1] = {};
  for (int count = 0; count <= tile.stages; ++count) {
    const int d = count == tile.stages ? line_digit : count;
    const long long stride = digit_stride(tile, d, spacing, time_side);
    int at = count;
    for (; at > 0 && strides[at - 1] > stride; --at) {
      strides[at] = strides[at - 1];
      order.digits[at] = order.digits[at - 1];
    }
    strides[at] = stride;
    order.digits[at] = d;
  }
  return order;
}

/// The turns that the first few groups of `banks` threads of stage s take to reach shared memory,
/// beyond one for each group. `pitches` is indexed by digit.
WINGBEAT_CONSTEXPR int bank_conflicts(const Tile& tile, int s, const int* pitches, int banks) {
  constexpr int groups = 3;
  int extents[max_stages] = {};
  int steps[max_stages] = {};
  int counters[max_stages] = {};
  for (int i = 0; i < tile.stages; ++i) {
    extents[i] = tile.held(tile.walked(s, i));
    steps[i] = pitches[tile.walked(s, i)];
  }
  int left = tile.butterflies(s);
  int offset = 0;
  int conflicts = 0;
  for (int group = 0; group < groups && left > 0; ++group) {
    int hits[32] = {};
    int worst = 0;
    for (int lane = 0; lane < banks && left > 0; ++lane, --left) {
      const int count = ++hits[offset & (banks - 1)];
      worst = count > worst ? count : worst;
      for (int i = 0; i < tile.stages; ++i) {
        offset += steps[i];
        if (++counters[i] < extents[i]) break;
        offset -= steps[i] * extents[i];
        counters[i] = 0;
      }
    }
    conflicts += worst - 1;
  }
  return conflicts;
}

/// Nests the digits in `order`, each with its padding, and copies their pitches.
WINGBEAT_CONSTEXPR void nest_digits(Tile& tile, const DigitOrder& order, const int* padding,
                                    int* pitches) {
  int size = 1;
  for (int i = 0; i <= tile.stages; ++i) {
    const int d = order.digits[i];
    pitches[d] = tile.digits[d].pitch = size + padding[i];
    size = pitches[d] * tile.held(d);
  }
}

/// The same, which returns the conflicts of all the stages.
WINGBEAT_CONSTEXPR int nest_digits(Tile& tile, const DigitOrder& order, const int* padding,
                                   int banks) {
  int pitches[max_stages + 1] = {};
  nest_digits(tile, order, padding, pitches);
  int conflicts = 0;
  for (int s = 0; s < tile.stages; ++s) conflicts += bank_conflicts(tile, s, pitches, banks);
  return conflicts;
}

WINGBEAT_CONSTEXPR unsigned walk_of(const Tile& tile, int s, const DigitOrder& order) {
  unsigned walk = 0;
  for (int i = tile.stages; i >= 0; --i) {
    if (order.digits[i] != s) walk = walk << 4U | static_cast<unsigned>(order.digits[i]);
  }
  return walk;
}

/// The last stage's threads go in the order of the frequencies, and the others' in that of time.
WINGBEAT_CONSTEXPR void walk_in_order(Tile& tile, const Spacing& time, const Spacing& frequency) {
  const DigitOrder in_time = order_digits(tile, time, true);
  for (int s = 0; s < tile.stages; ++s) {
    const bool last = s > 0 && s == tile.stages - 1;
    tile.digits[s].walk = walk_of(tile, s, last ? order_digits(tile, frequency, false) : in_time);
  }
}

/// Sets every walk and pitch. `banks` is how many elements shared memory serves at once, and
/// padding stops at `max_elements`.
WINGBEAT_CONSTEXPR void lay_out_tile(Tile& tile, const Spacing& time, const Spacing& frequency,
                                     int banks, int max_elements) {
  walk_in_order(tile, time, frequency);
  if (tile.stages == 1) return;
  const DigitOrder nest = order_digits(tile, time, true);

  // Outer digits are padded first, since their padding takes the least room.
  int padding[max_stages + 1] = {};
  int fewest = nest_digits(tile, nest, padding, banks);
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (int i = tile.stages; i > 0; --i) {
      if (tile.held(nest.digits[i]) == 1) continue;
      int best = padding[i];
      for (padding[i] = 0; padding[i] < banks && fewest > 0; ++padding[i]) {
        const int conflicts = nest_digits(tile, nest, padding, banks);
        if (tile.shared_elements() > max_elements) break;
        if (conflicts < fewest) {
          fewest = conflicts;
          best = padding[i];
        }
      }
      padding[i] = best;
    }
  }
  nest_digits(tile, nest, padding, banks);
}

}  // namespace wingbeat::kernel::detail
