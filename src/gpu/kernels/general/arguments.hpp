#pragma once

#include "gpu/kernels/spectral/arguments.hpp"
#include "gpu/kernels/trip.hpp"
#include "wingbeat/kernel/detail/butterfly.hpp"
#include "wingbeat/kernel/detail/twiddle.hpp"

// A general kernel's parameter: what a tuned kernel has as `TripConstants`, in a form that is quick
// to read at run time. It runs the same butterflies on the same twiddles, and so gives the same
// bits. Only where the values wait between stages, and which thread takes them, are its own.

namespace wingbeat::gpu {

constexpr int max_general_loops = 12;
constexpr int max_seeds = 6;

/// The complex values that a thread holds for a butterfly, which set the registers that it needs.
WINGBEAT_CONSTEXPR int values_of(int radix, bool real) { return real ? (radix + 1) / 2 : radix; }

/// A tuned kernel may have a larger composite radix in a later stage of a real tile. That is rare.
WINGBEAT_CONSTEXPR bool has_butterfly(int radix, bool real) {
  return real || radix <= 32 || kernel::detail::smallest_prime_factor(radix) == radix;
}

/// One kernel has the butterflies of up to so many values, and another has them all.
constexpr int narrow_values = 16;

/// The threads whose registers fill a multiprocessor, and so the most in a block.
WINGBEAT_CONSTEXPR int general_threads(int real_bytes, int values) {
  return (values <= narrow_values ? 4096 : 2048) / real_bytes;
}

constexpr int general_welch_values = 32;
constexpr int general_welch_threads = 512;

/// Divides numbers below 2^31.
struct Divisor {
  unsigned multiplier = 0;
  unsigned shift = 0;

  WINGBEAT_INLINE unsigned divide(unsigned n) const {
    return static_cast<unsigned>(static_cast<unsigned long long>(n) * multiplier >> shift);
  }
};

/// Sums over the digits of a butterfly or of an element, each with a weight for every digit.
struct TilePlace {
  /// In the tile's memory, in complex numbers.
  unsigned slot = 0;
  /// The line, and above 16 bits the first stage's digit of an element.
  unsigned line_and_digit = 0;
  /// For a butterfly, the frequency that is known on its axis. For an element, its index on axis 0,
  /// or with an embedding its part of the index on the whole axis.
  unsigned index = 0;
  /// For a butterfly, its offset in device memory from the first line. For an element, its index on
  /// axis 1, and above 16 bits that on axis 2.
  unsigned rest = 0;

  WINGBEAT_INLINE int line() const { return static_cast<int>(line_and_digit & 0xffffU); }
  WINGBEAT_INLINE int first_digit() const { return static_cast<int>(line_and_digit >> 16U); }

  WINGBEAT_INLINE void add(const TilePlace& weights, unsigned times = 1) {
    slot += times * weights.slot;
    line_and_digit += times * weights.line_and_digit;
    index += times * weights.index;
    rest += times * weights.rest;
  }
};

/// Counts through digits, from the fastest. It needs no remainders: each digit adds what its
/// weights differ by from going on with the one before.
struct Walk {
  unsigned count = 1;
  int digits = 0;
  TilePlace jumps[kernel::detail::max_stages + 1] = {};
  /// 2^32 over the extent of each digit, rounded up.
  unsigned reciprocals[kernel::detail::max_stages + 1] = {};
};

/// The elements that a thread asks for before it uses the first.
constexpr int transfer_batch = 4;

/// The elements of a tile, in runs along one digit. A thread walks only to the start of each.
struct Runs {
  Walk starts;
  int length = 1;
  TilePlace step;
};

struct GeneralStage {
  Walk butterflies;
  int radix = 1;
  int axis = 0;
  /// In the tile's memory, in complex numbers.
  int pitch = 0;
  /// What its results are multiplied by, if it does not store them.
  float factor = 1;
  /// The seeds of its twiddles. Those in a table start at `table_offset`, with `known` of each.
  int seeds = 0;
  int table_offset = -1;
  int known = 1;
  int first_frequency = 0;
  long long carried = 1;
  long long order = 1;
  double step = 0;
  kernel::detail::RootTerms terms[max_seeds] = {};
};

struct GeneralSide {
  /// Their starts are in the order of their addresses.
  Runs elements;
  Format format = Format::interleaved;
  Embedding embedding = Embedding::none;
  long long strides[max_axes] = {};
  /// Every element's offset from the tile's first line is an `int`.
  bool is_compact = false;
  /// For Rader's algorithm, where in its line of the tile each element from the second is, in
  /// reals.
  const int* places = nullptr;
  /// If it is not 0, the stage at this end reads or writes device memory itself, with so many bytes
  /// between the values of a butterfly.
  int direct_step = 0;
  /// Complex numbers are interleaved, and aligned to their whole size.
  bool paired = false;
  /// As the tuned kernel uses the operator: `Site::span` in indices, and the features of
  /// `Operator`.
  int span = 0;
  bool takes_any_bin = false;
  unsigned groups = 0;
};

struct GeneralLoop {
  /// By its size, which for the first is its number of tiles.
  Divisor by_size;
  long long jumps[form_count] = {};
};

struct GeneralArguments {
  TripArguments trip;
  Pass pass = Pass::forward;
  int sign = -1;
  bool real = false;
  /// What the stages' factors divide by.
  int divisor = 1;
  int stage_count = 0;
  /// If it is not 0, the first stage's twiddles are a right angle's. The operator's load or store
  /// applies them, and takes the next after so many elements.
  int right_angle_step = 0;
  GeneralStage stages[kernel::detail::max_stages];
  GeneralSide input;
  GeneralSide output;
  /// Those that a convolution multiplies.
  Runs bins;
  int lengths[max_axes] = {};
  bool one_axis = true;

  FullAxis full_axis;
  /// The tile has only a factor of that axis.
  bool partial = false;
  /// By `FullAxis::first_factor`, which is the first radix if the tile has the whole axis.
  Divisor by_first_factor;
  kernel::detail::RootSeries chirp;
  double over_chirp_order = 0;
  /// The slot at which Rader's algorithm keeps element 0 of each line.
  int origins = 0;

  /// A tile lies within one run of the first loop, of which the last may be short.
  int lines = 1;
  int line_pitch = 0;
  long long run = 1;
  unsigned tiles_in_run = 1;
  unsigned tiles = 1;
  long long line_weights[form_count] = {};
  int loop_count = 0;
  GeneralLoop loops[max_general_loops];

  /// A tile that is too large for shared memory is in device memory, and mostly in L2. Each cluster
  /// has one there, and takes every so many tiles.
  char* scratch = nullptr;
  int tile_bytes = 0;
  /// The blocks of a cluster, as a power of 2.
  unsigned cluster_bits = 0;
  unsigned clusters = 1;
};

struct GeneralWelchArguments {
  GeneralArguments transform;
  SpectralArguments spectral;
  /// The bytes of shared memory at which the sums and the trends start.
  int powers_at = 0;
  int trends_at = 0;
};

static_assert(sizeof(GeneralWelchArguments) <= 4096, "the limit of a kernel's parameters");

}  // namespace wingbeat::gpu
