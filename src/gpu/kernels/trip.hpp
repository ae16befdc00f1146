#pragma once

#include "wingbeat/kernel/detail/target.hpp"
#include "wingbeat/kernel/detail/tile.hpp"

// All that is constant in a trip's kernel. The planner fills it in and prints it; the kernel reads
// it while it is compiled.

namespace wingbeat::gpu {

using kernel::detail::max_axes;
using kernel::detail::warp_lanes;

/// More indices than any array that fits in memory can have, at two values each.
constexpr int max_loops = 44;

/// The sums over the loops that a line needs, each with a weight for every loop.
enum Form : int {
  input_offset,
  output_offset,
  /// The line's part of the index on an axis that is longer than the tile, for an embedding.
  axis_position,
  /// The frequency that earlier trips found on the tile's first axis; the other axes follow.
  carried_frequency,
  form_count = carried_frequency + max_axes,
};

/// An index that the trip does not transform. The lines count through all of them.
struct Loop {
  long long size = 1;
  long long weights[form_count] = {};
};

enum class Pass { forward, backward, convolve };

enum class Format { real, interleaved, split };

/// The values of `StoredType`.
enum class Stored { native, f16, bf16 };

/// How the transform that is asked for sits in the one that the butterflies do.
enum class Embedding {
  none,
  /// Keeps, or reads, the lower half of a conjugate-symmetric spectrum.
  half_spectrum,
  /// Bluestein's multiplication and zero padding.
  chirp,
  /// Reads nothing, and gives the sequence with which Bluestein's algorithm convolves.
  chirp_filter,
  /// Rader's permutation.
  rader,
};

/// Where the lines stand among the axes, in the arrays of a `SideLayout`.
constexpr int line_axis = max_axes;

struct SideLayout {
  Format format = Format::interleaved;
  Embedding embedding = Embedding::none;
  long long strides[max_axes] = {};
  /// The tile goes through shared memory, since its butterflies would touch memory out of order.
  bool staged = false;
  /// The box of memory that the tile touches, its axes from the nearest stride, and its pitches in
  /// shared memory if it is staged.
  int sizes[max_axes + 1] = {};
  int order[max_axes + 1] = {};
  int pitches[max_axes + 1] = {};
  /// Its elements should be the first to leave L2.
  bool streams = false;
};

/// The whole transform along axis 0, where an embedding needs to know it.
struct FullAxis {
  long long length = 1;
  int sign = -1;
  /// The elements in memory: fewer than the length for half a spectrum.
  long long inputs = 1;
  long long outputs = 1;
  /// The length of the convolution that computes it.
  long long padded = 1;
  /// The step on it of the tile's axis 0.
  long long weight = 1;
  /// For a real transform in several trips, the length of the first.
  long long first_factor = 1;
};

struct TripConstants {
  kernel::detail::Tile tile = {};
  Pass pass = Pass::forward;
  int sign = -1;
  SideLayout input = {};
  SideLayout output = {};
  FullAxis full_axis = {};
  bool scaled = false;
  /// The part of the scale that each stage applies, as a power of 1/2. The store applies the rest.
  int halvings[kernel::detail::max_stages] = {};
  bool tabled = false;
  /// There may be 2^31 lines or more.
  bool wide = false;
  /// The byte of shared memory at which Rader's algorithm keeps element 0 of each line.
  int origin_offset = 0;
  /// Axis 0 starts with a carried length of 4 and a frequency of 1, for a right-angle convolution.
  bool right_angle = false;
  /// Fastest first. The size of the last is not used, so one kernel serves any batch.
  int loop_count = 0;
  Loop loops[max_loops] = {};

  /// The first stage's twiddles are then constants.
  WINGBEAT_CONSTEXPR bool starts_right_angle() const { return right_angle && tile.carried[0] == 4; }

  /// What the halvings divide by.
  WINGBEAT_CONSTEXPR int divisor() const {
    int product = 1;
    for (const int count : halvings) product <<= count;
    return product;
  }
};

struct GeneralOperator;

/// What an operator (operators/operator.hpp) is given.
struct OperatorArguments {
  void* data[2] = {};
  const void* table = nullptr;
  const void* user_data = nullptr;
  /// The number of the first line, for an operator whose caller runs it on a chunk at a time.
  long long first_row = 0;
  /// The offset at which this launch starts, in the array that the operator stands for.
  long long offset = 0;
  /// In a general kernel, which operator it is. Null for a plain array.
  const GeneralOperator* general = nullptr;
};

/// Input that later blocks will read. Each block asks L2 for its share, so that memory stays busy
/// while the few blocks of a multiprocessor compute.
struct Prefetch {
  /// The start, and each request, are multiples of this.
  static constexpr int unit = 16;

  const char* start = nullptr;
  long long bytes = 0;
  unsigned share = 0;
};

/// A kernel's one parameter.
struct TripArguments {
  /// The second of each is the imaginary part of split data.
  void* input[2] = {};
  void* output[2] = {};
  long long lines = 0;
  double scale = 1;
  const void* twiddles = nullptr;
  /// The spectrum by which a convolution multiplies.
  const void* filter = nullptr;
  /// Bluestein's chirp, Rader's two permutations, or the first twiddles of a right angle.
  const void* sequence = nullptr;
  /// For the load and for the store.
  OperatorArguments operators[2] = {};
  Prefetch prefetch = {};
};

/// The parameter of a kernel that runs two fused trips.
struct FusedArguments {
  static constexpr int first_done = 64;

  /// For the first chunk.
  TripArguments trips[2] = {};
  /// The elements by which the first trip's input and the second's output move for each item.
  long long advances[2] = {};
  /// They start at 0. The first counts the tickets that blocks have drawn. From `first_done` on, in
  /// other cache lines, one for each item and trip counts its finished lines.
  unsigned* counters = nullptr;
  unsigned items = 0;
  unsigned chunk = 0;
  unsigned lag = 0;
};

}  // namespace wingbeat::gpu
