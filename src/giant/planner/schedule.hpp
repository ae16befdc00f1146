#pragma once

// The schedule of a giant transform, as plain data.
//
// Cooley-Tukey for external memory (Bailey 1990): a long axis is written in mixed radix, and each
// of its digits is transformed in a trip of its own. The first trip stores the digits in reverse,
// so the later ones put each tile back where it was, and the last leaves natural order. A
// convolution needs no order, and so reverses nothing.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <wingbeat/problem.hpp>

#include "gpu/gpu.hpp"

namespace wingbeat::giant {

// A store is a file or a range of memory that holds operands. Stores have numbers, which journals
// keep. Those from `first_scratch` on are scratch.
inline constexpr int no_store = -1;
inline constexpr int input_store = 0;
inline constexpr int second_input_store = 1;
inline constexpr int output_store = 2;
inline constexpr int first_scratch = 3;
inline constexpr int last_store = 15;

/// One loop of a trip: a whole axis, or a factor of one.
struct Digit {
  /// Axis 0 is the batch.
  int axis = 0;
  Extent size = 1;
  /// How much of it a tile holds: all, if it is transformed. The last tile may hold less.
  Extent tile = 1;
  bool transformed = false;
  /// What one step adds to the index along the axis, in the source and in the target.
  Extent load_weight = 1;
  Extent store_weight = 1;
};

/// A row-major array that a trip loads or stores. Where the digits run past its shape, a load
/// gives zeros and a store drops them. A real operand is loaded as complex, and keeps the real
/// part.
struct Operand {
  int store = no_store;
  std::vector<Extent> shape;
  bool real = false;
};

/// Work on each element of a tile, by its index along an axis. A phase takes the product of the
/// transformed digit and those that are left.
struct Operator {
  using Type = gpu::Pointwise;

  Type type = Type::phase;
  int axis = 0;
  Extent length = 1;
  Direction direction = Direction::forward;
  double scale = 1;
};

/// In the order of their enumerations. Journals keep these words.
inline constexpr std::array<std::string_view, 2> direction_names{"forward", "inverse"};
inline constexpr std::array<std::string_view, 10> operator_names{
    "phase",     "chirp",    "chirp-filter", "filter", "fold",
    "real-ends", "untangle", "tangle",       "widen",  "narrow"};

inline std::string_view name_of(Direction direction) {
  return direction_names[static_cast<std::size_t>(direction)];
}
inline std::string_view name_of(Operator::Type type) {
  return operator_names[static_cast<std::size_t>(type)];
}

/// One sweep over the data: each tile is loaded, transformed by an ordinary plan, and stored.
struct Trip {
  /// By axis, and within an axis in the order in which they are transformed.
  std::vector<Digit> digits;
  Operand source;
  Operand target;
  /// With one, the transformed tile is multiplied by its part of this, and transformed back. It is
  /// repeated along the axes where its length is 1.
  Operand filter;
  Direction direction = Direction::forward;
  Norm norm = Norm::backward;
  std::vector<Operator> on_load;
  std::vector<Operator> on_store;
  /// What the cost model predicts. Only ratios of it mean anything.
  double cost = 0;

  bool reads_input() const { return source.store != no_store && source.store < output_store; }
  bool convolves() const { return filter.store != no_store; }
  /// A tile's mirror is the bins that lie as far from the end of the last axis as its own do from
  /// the start. Packed real data needs the two together.
  bool loads_mirror() const { return stores_mirror() || loads_with(Operator::Type::tangle); }
  bool stores_mirror() const { return loads_with(Operator::Type::untangle); }
  bool loads_with(Operator::Type type) const {
    return std::ranges::count(on_load, type, &Operator::type) > 0;
  }
  /// A tile's partner is a second buffer, for its part of the filter or for its mirror.
  bool has_partner() const { return convolves() || loads_mirror(); }
  Extent tile_elements() const;
  Extent tile_count() const;
};

struct Schedule {
  Precision precision = Precision::f32;
  std::vector<Trip> trips;
  /// The bytes that each store must hold, by its number.
  std::vector<Extent> store_bytes;
  bool scratch_in_memory = false;

  double cost() const;
  bool has_partners() const;
  Extent tile_bytes() const;
  Extent scratch_bytes() const;
  /// Whether what trip `index` stored is still to be read, or is the output, when `next` begins.
  bool needs_result(std::size_t index, std::size_t next) const;
};

/// From trips whose stores are assigned. One with no cost, as from a journal, costs the bytes that
/// it moves.
Schedule schedule_of(std::vector<Trip> trips, Precision precision);

/// All that a schedule depends on, besides the problem.
struct Constraints {
  /// The most complex elements in a tile.
  Extent tile_elements = 0;
  bool input_is_file = false;
  /// Then no trip writes the store that it reads, so that any tile can be done again.
  bool output_is_file = false;
  bool scratch_in_memory = false;
};

/// Throws InvalidArgument unless a problem is sound, out of place, row-major and not too large.
void require_plain(const Problem& problem);

/// The schedule of least predicted time. Throws OutOfMemory where tiles are too small for any.
Schedule schedule_transform(const Problem& problem, bool real_input,
                            const Constraints& constraints);
/// The same for the linear convolution of two inputs of one rank, into all of `output`.
Schedule schedule_convolution(const Operand& first, const Operand& second, const Operand& output,
                              Precision precision, const Constraints& constraints);

/// Leaves the bytes of all scratch, at Bluestein's lengths, far inside an Extent.
inline constexpr Extent most_elements = Extent{1} << 48;

/// An operand's shape with the batch in front.
std::vector<Extent> batched(const Problem& problem, std::vector<Extent> shape);
Extent product(const std::vector<Extent>& extents);
Extent element_bytes(Precision precision, bool real);
Extent bytes_of(const Operand& operand, Precision precision);

/// For people.
std::string explain(const Schedule& schedule);

}  // namespace wingbeat::giant
