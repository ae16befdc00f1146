#pragma once

#include <cstddef>
#include <cstdint>

// All that the rest of the engine knows of an instruction set: a table of functions over bytes.
//
// The sources of this folder are compiled once for each instruction set, each time in a namespace
// of its own. An inline function that they shared with other code could be linked in its AVX-512
// form and run on any processor, so this header has only plain data, and they include no other
// header of the engine.

namespace wingbeat::cpu {

using Byte = std::byte;
/// A count, or a distance in bytes.
using Index = std::ptrdiff_t;
/// A row's place in a tile, in vectors.
using Slot = std::int32_t;

inline constexpr int max_radix = 32;
inline constexpr int max_short_length = 512;
inline constexpr int min_direct_length = 17;
inline constexpr int max_direct_length = 127;

/// A run of butterflies, each over vectors of adjacent columns. Distances are in bytes.
///
/// Kernels compute forward DFTs only. Leg 0 is read at 0 and leg j at `in_wrap + j in_leg`, so a
/// pass that reads the legs backwards computes the inverse.
struct Pass {
  Index butterflies = 1;
  Index in_wrap = 0;
  Index in_leg = 0;
  Index out_leg = 0;
  Index in_butterfly = 0;
  Index out_butterfly = 0;
  Index in_vector = 0;
  Index out_vector = 0;
  /// How far each side moves for each byte by which the last vector is moved back.
  Index in_back = 0;
  Index out_back = 0;
  /// For a transposed store, the place in a row of its last vector.
  Index out_last = 0;
  /// For a pass that gathers or scatters, from one lane's line to the next.
  Index lane = 0;
  const Byte* twiddles = nullptr;
  /// The factor on output 0. The twiddles hold it for the others.
  double scale = 1;
};

/// Rows that will be needed next. A pass asks the cache for a few of them at each butterfly, so
/// that they arrive during the arithmetic.
struct Prefetch {
  const Byte* row = nullptr;
  Index rows = 0;
  Index pitch = 0;
  Index row_bytes = 0;
  Index rows_at_a_time = 0;
  /// Null, or the rows to go on with.
  const Prefetch* next = nullptr;
};

/// Runs a pass on `vectors` vectors of columns. Where the columns do not fill the last vector, it
/// is moved back by `back` bytes and overlaps the one before. `ahead` may be null.
using PassKernel = void (*)(const Pass& pass, const Byte* in, Byte* out, Index vectors, Index back,
                            Prefetch* ahead);

/// Whole transforms of `count` contiguous lines, each of them in registers.
using ShortKernel = void (*)(const Byte* in, Byte* out, Index count, Index in_distance,
                             Index out_distance, double scale);

/// A transform as a product with its matrix, folded in half both ways.
using DirectKernel = void (*)(const Byte* in, Byte* out, Index length, const Byte* matrix,
                              double scale);

/// Lines in cache, one in each lane. Each vector of lines has a plane of its own.
struct Tile {
  Byte* data = nullptr;
  Index plane = 0;
  const Slot* slots = nullptr;
  Index length = 0;
  /// Null, or what to fetch as contiguous lines are moved: once for so many rows of a plane.
  Prefetch* ahead = nullptr;
  static constexpr Index rows_for_a_fetch = 16;
};

/// Lines in memory, in any layout. Distances are in bytes, and real data has no `im`.
struct Lines {
  Byte* re = nullptr;
  Byte* im = nullptr;
  Index stride = 0;
  Index distance = 0;
  Index count = 1;
};

/// The store between the two halves of a four-step transform: column c becomes row c.
struct TransposedStore {
  Byte* out = nullptr;
  Index pitch = 0;
  Index vectors = 0;
  /// The columns by which the last vector is moved back.
  Index back = 0;
  /// The place in a row of its last vector.
  Index last = 0;
  /// A vector for each row of each plane or, with `by_plane`, of any one plane.
  const Byte* twiddles = nullptr;
  /// Null, or the twiddles of each plane's first column.
  const Byte* by_plane = nullptr;
};

/// The first pass over a line: butterflies on adjacent columns, each of which is stored as a run of
/// split vectors. A split vector is a register of real parts, and then one of imaginary parts.
struct Scatter {
  /// As in `Pass`.
  Index in_wrap = 0;
  Index in_leg = 0;
  Index rows = 1;
  Index in_row = 0;
  /// A run goes to the sum of its row's place and its column's.
  const Index* row_places = nullptr;
};

/// Unless `ahead` is 0, the cache is asked for the input that lies so much further on.
using ScatterKernel = void (*)(const Scatter& scatter, const Byte* in, Byte* out,
                               const Index* column_places, Index columns, Index ahead);

/// A later pass: twiddles and then butterflies on split vectors, in blocks that share the twiddles.
struct SplitPass {
  Index blocks = 1;
  Index butterflies = 1;
  Index leg = 0;
  /// Leg 0 has a twiddle too, which all butterflies share. It lies before the first of theirs.
  bool twiddles_first_leg = false;
};

/// Works in place, but a line's last pass has one block, and interleaves its results into `out`.
using SplitKernel = void (*)(const SplitPass& pass, Byte* data, Byte* out, const Byte* twiddles);

/// The step between a complex transform of length h and a real one of 2 h, for bins k and h - k.
/// Going `to_real`, a line gets no bin h.
struct Mirror {
  Index half_length = 0;
  /// One for each k from `first`.
  const Byte* twiddles = nullptr;
  /// Null, or a factor on all of them.
  const Byte* factor = nullptr;
  Index first = 0;
  Index last = 0;
  double scale = 1;
  bool to_real = false;
};

/// One prime butterfly by Rader's algorithm, on a vector of columns.
struct RaderRows {
  Index prime = 0;
  /// The length of the convolution: prime - 1, or padded.
  Index length = 0;
  /// The powers of the generator.
  const Slot* legs = nullptr;
  const Slot* input_slots = nullptr;
  const Slot* output_slots = nullptr;
  const Byte* spectrum = nullptr;
};

/// out[i] = f(in[i]) factors[i].
using ProductKernel = void (*)(const Byte* in, const Byte* factors, Byte* out, Index count);

/// The kernels of one instruction set in one precision. A null entry was not compiled.
struct Kernels {
  const char* name = nullptr;
  /// Complex numbers in a vector.
  int lanes = 0;
  int registers = 0;
  Index complex_bytes = 0;
  Index vector_bytes = 0;

  /// By radix: the butterfly alone.
  PassKernel leaf[max_radix + 1] = {};
  /// The butterfly, then twiddles that all columns share.
  PassKernel twiddled[max_radix + 1] = {};
  /// The butterfly, a twiddle for each element, and a store that transposes columns to rows.
  PassKernel transposed[max_radix + 1] = {};
  /// `twiddled` from lines that lie anywhere, and `leaf` to them. In place of moving the last
  /// vector back, they leave as many of its lanes spare.
  PassKernel gathered[max_radix + 1] = {};
  PassKernel scattered[max_radix + 1] = {};

  /// By length. These vectorise within one line.
  struct Shorts {
    ShortKernel forward = nullptr;
    ShortKernel inverse = nullptr;
    ShortKernel r2c = nullptr;
    ShortKernel c2r = nullptr;
    /// The lanes that they fill with one line.
    int complex_lanes = 1;
    int real_lanes = 1;
  };
  Shorts shorts[max_short_length + 1] = {};
  /// By length. These hold a line in each lane.
  Shorts rows[max_radix + 1] = {};

  DirectKernel direct_c2c = nullptr;
  DirectKernel direct_r2c = nullptr;
  DirectKernel direct_c2r = nullptr;

  void (*load_tile)(const Tile& tile, const Lines& lines) = nullptr;
  void (*store_tile)(const Tile& tile, const Lines& lines) = nullptr;
  /// `load_tile` and then `mirror_tile`, or the reverse of that, for contiguous half spectra. Those
  /// must have two vectors of bins or more.
  void (*load_bins)(const Mirror& mirror, const Tile& tile, const Lines& lines) = nullptr;
  void (*store_bins)(const Mirror& mirror, const Tile& tile, const Lines& lines) = nullptr;
  void (*copy_line)(const Lines& from, const Lines& to, Index length, double scale) = nullptr;
  void (*transpose_tile)(const Tile& tile, const TransposedStore& store) = nullptr;
  /// `transpose_tile` for a tile whose columns are pairs of real columns of odd length. Its rows
  /// are always padded.
  void (*transpose_real_tile)(const Tile& tile, const TransposedStore& store) = nullptr;
  /// Stores a vector of columns of an odd real transform, those past the middle as their mirrors.
  void (*store_half_spectrum)(const Tile& tile, Byte* out, Index row_length,
                              Index column) = nullptr;

  void (*mirror_line)(const Mirror& mirror, const Byte* in, Byte* out) = nullptr;
  void (*mirror_tile)(const Mirror& mirror, const Tile& tile, Index vectors) = nullptr;
  /// Fills in the upper half of Hermitian lines of odd length.
  void (*extend_tile)(const Tile& tile, Index vectors) = nullptr;
  /// Sets out[k] and out[length - k] to re + sign im and re - sign im of bin k, for an odd length.
  void (*hartley)(const Byte* bins, Byte* out, Index length, int sign) = nullptr;

  ProductKernel product = nullptr;
  ProductKernel conjugate_product = nullptr;
  ProductKernel real_product = nullptr;
  /// out[k] = in[k] direct[k] + conj(in[count - k]) crossed[k], for k in [0, count).
  void (*mirror_product)(const Byte* in, const Byte* direct, const Byte* crossed, Byte* out,
                         Index count) = nullptr;

  void (*rader_load)(const RaderRows& rows, const Byte* in, Index leg, Byte* tile) = nullptr;
  /// Also writes output 0 from input 0.
  void (*rader_product)(const RaderRows& rows, const Byte* from, Byte* to, const Byte* in,
                        Byte* out, double scale) = nullptr;
  void (*rader_store)(const RaderRows& rows, const Byte* tile, const Byte* twiddles, Byte* out,
                      Index leg) = nullptr;

  /// For single precision alone.
  struct SixteenBits {
    void (*widen)(const std::uint16_t* from, float* to, Index count) = nullptr;
    void (*narrow)(const float* from, std::uint16_t* to, Index count) = nullptr;
  };
  SixteenBits half;
  SixteenBits bfloat16;

  /// By radix: the passes over one line.
  ScatterKernel scatter[max_radix + 1] = {};
  /// Their twiddles are split vectors, or single numbers that all lanes share.
  struct SplitKernels {
    SplitKernel by_lane = nullptr;
    SplitKernel shared = nullptr;
  };
  SplitKernels middle_pass[max_radix + 1] = {};
  SplitKernels last_pass[max_radix + 1] = {};
  /// Turns interleaved numbers into split vectors.
  void (*split)(Byte* data, Index bytes) = nullptr;
};

// Each fills in the tables of one instruction set, and may run only where that set does.
// clang-format off
namespace sse2 { void fill(Kernels& f32, Kernels& f64); }
namespace avx2 { void fill(Kernels& f32, Kernels& f64); }
namespace avx512 { void fill(Kernels& f32, Kernels& f64); }
namespace neon { void fill(Kernels& f32, Kernels& f64); }
// clang-format on

}  // namespace wingbeat::cpu
