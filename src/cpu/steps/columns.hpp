#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <wingbeat/types.hpp>

#include "cpu/kernels/table.hpp"
#include "cpu/memory.hpp"

namespace wingbeat::cpu {

/// One stage of a transform. A radix with no kernel is a prime, done by Rader's algorithm.
struct Stage {
  Extent radix = 1;
  /// The radices of that convolution, or empty.
  std::vector<Extent> convolution;
};

/// How to transform columns: with which kernels, in which stages, and how many vectors at a time.
struct ColumnShape {
  const Kernels* kernels = nullptr;
  std::vector<Stage> stages;
  Extent width = 1;
  /// Whether to fetch the next tile during the work on this one.
  bool prefetch = false;

  Extent length() const;
  std::string describe() const;
};

/// The cut of a row of columns into vectors, and of those into tiles. Columns left over make one
/// more vector in the last tile, which is moved back to overlap the one before.
class Tiling {
 public:
  Tiling(Extent columns, Extent lanes, Extent width);

  Extent tiles() const { return tiles_; }
  Extent vectors() const { return vectors_; }
  Extent first_vector(Extent tile) const { return tile * width_; }
  Extent vectors_in(Extent tile) const {
    return tile + 1 == tiles_ ? vectors_ - tile * width_ : width_;
  }
  /// The columns by which the last vector of a tile is moved back.
  Extent back_in(Extent tile) const { return tile + 1 == tiles_ ? back_ : 0; }
  Extent first_column(Extent vector) const {
    return vector * lanes_ - (vector + 1 == vectors_ ? back_ : 0);
  }
  /// The most vectors in any tile.
  Extent capacity() const;

 private:
  Extent lanes_;
  Extent width_;
  Extent vectors_;
  Extent tiles_;
  Extent back_;
};

/// Transforms of adjacent columns, one in each lane, by decimation in frequency.
///
/// The first stage reads memory, the last writes it, and those between work in place in a tile,
/// depth first. Either end can be the tile itself, for an operator to fill or empty.
class Columns {
 public:
  struct Ends {
    /// The distances between rows in memory, in bytes, or nothing for the tile.
    std::optional<Index> in_pitch;
    std::optional<Index> out_pitch;
    /// The input's rows are whole vectors, and the last one already holds its overlap.
    bool in_padded = false;
    /// The distances between lines, where they are not adjacent. The first stage then gathers, or
    /// the last scatters, and `back` counts spare lanes.
    std::optional<Index> in_lane = {};
    std::optional<Index> out_lane = {};
  };

  /// `capacity` is the most vectors that one run will have.
  Columns(const ColumnShape& shape, int sign, double scale, Ends ends, Extent capacity);
  Columns(const Columns&) = delete;
  Columns& operator=(const Columns&) = delete;
  ~Columns();

  /// Pass `scratch` for an end that is the tile. `back` is in bytes. `has_next` says that another
  /// tile follows in the input.
  void run(const Byte* in, Byte* out, Byte* scratch, Index vectors, Index back = 0,
           bool has_next = false) const {
    if (only_ != nullptr) return only_(levels_.front().pass, in, out, vectors, back, nullptr);
    if (!has_next || ahead_.rows == 0) return run_stages(in, out, scratch, vectors, back, nullptr);
    Prefetch ahead = ahead_;
    ahead.row = in + ahead.row_bytes;
    run_stages(in, out, scratch, vectors, back, &ahead);
  }

  /// The same, while fetching from `ahead`, if it is not null, at each of the `butterflies`.
  void run_stages(const Byte* in, Byte* out, Byte* scratch, Index vectors, Index back,
                  Prefetch* ahead) const;
  Extent butterflies() const { return butterflies_; }

  /// The tile's rows before and after a run. Each has one spare row, at index `length`.
  Tile input_tile(Byte* scratch, Index rows) const {
    return {scratch, plane_, input_slots_.data(), rows};
  }
  Tile output_tile(Byte* scratch, Index rows) const {
    return {scratch, plane_, output_slots_.data(), rows};
  }

  Index scratch_bytes() const { return scratch_bytes_; }
  Index table_bytes() const;

 private:
  class PrimeButterfly;

  struct Level {
    Pass pass;
    PassKernel kernel = nullptr;
    std::unique_ptr<const PrimeButterfly> prime;
    Extent radix = 1;
    /// The distances between this stage's outputs, in the tile and at the far end.
    Index tile_step = 0;
    Index out_step = 0;
  };

  struct Run {
    Byte* spare;
    Index vectors;
    Index back;
    Prefetch* ahead;
  };

  void lay_out_tile(const Kernels& kernels, Extent length, Ends ends);
  void make_twiddles(const Kernels& kernels, Extent length, int sign, double scale);
  void descend(const Level* level, const Byte* in, Byte* block, Byte* out, const Run& run) const;

  std::vector<Level> levels_;
  /// The kernel, where one is all there is.
  PassKernel only_ = nullptr;
  /// A whole tile of the input, or no rows.
  Prefetch ahead_;
  Extent butterflies_ = 0;
  Index plane_ = 0;
  Index tile_bytes_ = 0;
  Index scratch_bytes_ = 0;
  Memory twiddles_;
  std::vector<Slot> input_slots_;
  std::vector<Slot> output_slots_;
};

/// A whole row of columns from memory to memory, tile by tile.
class ColumnStrip {
 public:
  ColumnStrip(const ColumnShape& shape, int sign, double scale, Columns::Ends ends, Extent columns,
              bool in_place);

  Extent tiles() const { return tiling_.tiles(); }

  void run(const Byte* in, Byte* out, Extent first, Extent last, Byte* scratch) const {
    for (Extent tile = first; tile < last; ++tile) {
      const Index offset = tiling_.first_vector(tile) * kernels_.vector_bytes;
      const Index back = tiling_.back_in(tile) * kernels_.complex_bytes;
      if (overlap_ && back != 0) {
        run_overlapping(in + offset, out + offset, scratch, tiling_.vectors_in(tile), back);
      } else {
        columns_.run(in + offset, out + offset, scratch, tiling_.vectors_in(tile), back,
                     tile + 1 < last);
      }
    }
  }

  Index scratch_bytes() const;
  Index table_bytes() const;

 private:
  void run_overlapping(const Byte* in, Byte* out, Byte* scratch, Index vectors, Index back) const;

  const Kernels& kernels_;
  Tiling tiling_;
  Columns columns_;
  /// A single stage in place would read columns in the overlap that it has already replaced, so
  /// there the last vector goes first, and waits in a tile.
  std::optional<Columns> overlap_;
  Pass copy_back_;
};

}  // namespace wingbeat::cpu
