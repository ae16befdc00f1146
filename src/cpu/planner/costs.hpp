#pragma once

#include <vector>

#include <wingbeat/types.hpp>

#include "cpu/kernels/table.hpp"
#include "cpu/machine.hpp"

// The terms of the cost model, in cycles. Only their ratios matter.

namespace wingbeat::cpu {

enum class Method {
  // For one line.
  registers,
  direct,
  passes,
  fused_four_step,
  four_step,
  real_four_step,
  half_length,
  hartley,
  rader,
  bluestein,
  folded_bluestein,
  // For many.
  lines,
  rows,
  columns,
  tiles,
  // For a transform of columns.
  radix,
};

/// One way to do something, and its estimated cycles.
struct Option {
  double cost = 0;
  Method method = Method::registers;
  const Kernels* kernels = nullptr;
  /// The first radix or factor, the length of a convolution, or the loop that fills the lanes.
  Extent number = 0;
  /// The length of the rows into which a convolution is folded, or `PassShape::square`.
  Extent row = 0;
};

/// Cheapest first.
using Options = std::vector<Option>;

Options sorted(Options options);

inline constexpr double call_cycles = 10;
inline constexpr double operations_per_cycle = 2.8;

inline double real(Extent n) { return static_cast<double>(n); }

/// The largest power of two that divides a distance, up to `set_span`; or 1 for 0.
Index alignment_of(Index distance);

/// The legs of a butterfly that share one set of the first-level cache.
Extent legs_in_one_set(Extent radix, Index leg);

/// The part of a cache line that a vector is.
double lines_in_vector(const Kernels& kernels);

/// For each vector of a transpose.
double shuffles_to_transpose(const Kernels& kernels);

/// The vector operations of a butterfly on interleaved numbers.
double packed_operations(Extent radix);

/// The terms that were fitted to measurements. Those for memory are for a cache line, and the rest
/// are for a vector. The defaults are for vectors of a whole line, and come from an AMD Zen 5, but
/// for those of passes and prefetching, which are from a Xeon.
struct Costs {
  // A butterfly: itself, each leg, each leg that finds no register, and a twiddle's operations.
  double per_butterfly = 2;
  double per_leg = 0.7;
  double per_spill = 0.6;
  double twiddle_operations = 3;

  // Missing each level, and splitting an access in two.
  double l1_miss = 1.5;
  double l2_miss = 3;
  double split_access = 0.7;

  // Legs in one set: stores for each leg too many, loads from the second level and from beyond it,
  // and either where they just fill the set.
  double crowded_store = 0.6;
  double crowded_near_load = 1.5;
  double crowded_far_load = 4;
  double full_set = 0;

  // A tile: its own misses, stores that go to few sets, and the start of a run of lines beyond the
  // first level, the second and the third, and on a page that each level of the TLB has lost.
  double tile_misses = 1;
  double few_sets = 6;
  double any_run = 0;
  double near_run = 6;
  double far_run = 36;
  double near_page = 0;
  double far_page = 0;
  /// Storing to rows that a power-of-two pitch has pushed out of the second level since their load.
  double lost_rows = 0;

  // The transposition of a four-step transform: in the first kernel, or from a tile.
  double fused_shuffles = 1;
  double fused_misses = 0.5;
  double fused_crowding = 0.2;
  /// Each leg past the registers, which the twiddles and the transposition also want.
  double fused_spill = 0;
  double tiled_transpose = 0.7;
  double tiled_transpose_misses = 0;

  // The passes over a line: an instruction, a factor on their misses, and legs that overfill a set.
  double pass_instruction = 0.27;
  double pass_misses = 0.6;
  double crowded_pass = 0.7;
  /// `PassShape::band`, where the runs of a row share a set.
  Extent band = 1;

  // Factors on whole methods, or on the moves that are their own.
  double direct = 1;
  double row_moves = 1;
  double tile_moves = 1;

  /// The cache lines in a row of a tile, for an array beyond the TLB's reach.
  double far_lines = 16;
  // In sizes of the second level: the largest tile, and the array from which prefetching pays.
  double largest_tile = 1;
  double prefetch_from = 1;

  /// One butterfly from memory to memory, with `extra` more operations on each leg.
  double butterfly(const Kernels& kernels, Extent radix, double extra) const;

  /// What a pass over data that the nearest caches cannot hold adds to each vector.
  double misses(const Kernels& kernels, Index footprint) const;

  /// Rows that do not start on whole vectors split most loads and stores in two.
  double misalignment(const Kernels& kernels, Extent row) const;

  /// What each store of a butterfly costs beyond the usual, where its legs share a set of the
  /// cache. Once they outnumber the ways, they evict each other and their misses no longer overlap.
  double crowding(const Kernels& kernels, Extent radix, Index leg) const;

  bool prefetches(Index array_bytes) const;
};

/// The terms for a processor whose widest kernels are these.
Costs costs_of(const Kernels& widest);

/// Whether the transposed matrix of a line out of place goes to its output, and not to workspace.
/// Workspace is aligned and padded, but is one more array to keep in cache.
bool transposes_into_output(const Kernels& kernels, Extent first, Index bytes);

/// Whether a line is too long to share the second-level cache with a copy of itself.
bool is_long(Index bytes);

/// Lengths from `least` on that are worth padding to: powers of two times small odd numbers.
std::vector<Extent> padded_lengths(Extent least);

}  // namespace wingbeat::cpu
