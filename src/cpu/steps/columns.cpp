// Mixed-radix FFTs of adjacent columns, by decimation in frequency (Gentleman and Sande 1966),
// depth first in a tile. A prime factor with no kernel is a stage by Rader's algorithm (Rader
// 1968).

#include "cpu/steps/columns.hpp"

#include <algorithm>
#include <cstring>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "cpu/machine.hpp"
#include "cpu/steps/twiddles.hpp"

namespace wingbeat::cpu {

Extent ColumnShape::length() const {
  Extent product = 1;
  for (const Stage& stage : stages) product *= stage.radix;
  return product;
}

std::string ColumnShape::describe() const {
  std::string text = "radices";
  for (const Stage& stage : stages) {
    text += core::concat(" ", stage.radix, stage.convolution.empty() ? "" : " (Rader)");
  }
  return core::concat(text, " in ", kernels->name, " tiles of ", width * kernels->lanes);
}

Tiling::Tiling(Extent columns, Extent lanes, Extent width)
    : lanes_(lanes),
      width_(width),
      vectors_(core::ceil_div(columns, lanes)),
      tiles_(core::ceil_div(columns / lanes, width)),
      back_(vectors_ * lanes - columns) {}

Extent Tiling::capacity() const { return std::max(vectors_in(0), vectors_in(tiles_ - 1)); }

/// A butterfly of a large prime, as a cyclic convolution of whole vectors. Its permutations move
/// rows and not elements, so they cost no more than copies.
class Columns::PrimeButterfly {
 public:
  PrimeButterfly(const Kernels& kernels, const Stage& stage, double scale)
      : kernels_(kernels), convolution_(shape_of(kernels, stage), -1, 1, {}, 1) {
    const Extent prime = stage.radix;
    const Extent length = shape_of(kernels, stage).length();
    const Extent generator = core::primitive_root(prime);
    for (Extent q = 0, power = 1; q < prime - 1; ++q, power = power * generator % prime) {
      legs_.push_back(static_cast<Slot>(power));
    }
    spectrum_ = Memory(length * kernels.complex_bytes);
    rows_ = {.prime = prime,
             .length = length,
             .legs = legs_.data(),
             .input_slots = convolution_.input_slots_.data(),
             .output_slots = convolution_.output_slots_.data(),
             .spectrum = spectrum_.data()};

    // The roots go in backwards, since the second transform is a forward one too.
    const Memory tile(convolution_.scratch_bytes());
    std::memset(tile.data(), 0, static_cast<std::size_t>(tile.size()));
    const Roots roots(kernels, prime, -1);
    for (Extent s = 0; s < std::min(length, 2 * prime - 3); ++s) {
      roots.write(tile.data() + rows_.input_slots[(length - s) % length] * kernels.vector_bytes,
                  rows_.legs[s % (prime - 1)], scale / static_cast<double>(length));
    }
    convolution_.run(tile.data(), tile.data(), tile.data(), 1);
    for (Extent k = 0; k < length; ++k) {
      std::memcpy(spectrum_.data() + k * kernels.complex_bytes,
                  tile.data() + rows_.output_slots[k] * kernels.vector_bytes,
                  static_cast<std::size_t>(kernels.complex_bytes));
    }
  }

  void run(const Pass& pass, const Byte* in, Byte* out, Index vectors, Index back,
           Byte* scratch) const {
    Byte* second = scratch + convolution_.scratch_bytes();
    const Byte* twiddles = pass.twiddles;
    for (Index b = 0; b < pass.butterflies; ++b) {
      for (Index v = 0; v < vectors; ++v) {
        const Index moved = v + 1 == vectors ? back : 0;
        const Byte* from = in + b * pass.in_butterfly + v * pass.in_vector - moved * pass.in_back;
        Byte* to = out + b * pass.out_butterfly + v * pass.out_vector - moved * pass.out_back;
        kernels_.rader_load(rows_, from + pass.in_wrap, pass.in_leg, scratch);
        convolution_.run(scratch, scratch, scratch, 1);
        kernels_.rader_product(rows_, scratch, second, from, to, pass.scale);
        convolution_.run(second, second, second, 1);
        kernels_.rader_store(rows_, second, twiddles, to, pass.out_leg);
      }
      if (twiddles != nullptr) twiddles += (rows_.prime - 1) * kernels_.complex_bytes;
    }
  }

  Index scratch_bytes() const { return 2 * convolution_.scratch_bytes(); }
  Index table_bytes() const {
    return convolution_.table_bytes() + spectrum_.size() + std::ssize(legs_) * Index{sizeof(Slot)};
  }

 private:
  static ColumnShape shape_of(const Kernels& kernels, const Stage& stage) {
    ColumnShape shape{&kernels, {}};
    for (const Extent radix : stage.convolution) shape.stages.push_back({radix, {}});
    return shape;
  }

  const Kernels& kernels_;
  Columns convolution_;
  std::vector<Slot> legs_;
  Memory spectrum_;
  RaderRows rows_;
};

Columns::Columns(const ColumnShape& shape, int sign, double scale, Ends ends, Extent capacity)
    : levels_(shape.stages.size()) {
  const Kernels& kernels = *shape.kernels;
  const Extent length = shape.length();
  Index spare_bytes = 0;
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    const Stage& stage = shape.stages[i];
    const bool last = i + 1 == levels_.size();
    Level& level = levels_[i];
    level.radix = stage.radix;
    level.pass.scale = i == 0 ? scale : 1;
    butterflies_ += length / stage.radix;
    if (i == 0 && ends.in_lane) {
      level.kernel = kernels.gathered[stage.radix];
    } else if (last && ends.out_lane) {
      level.kernel = kernels.scattered[stage.radix];
    } else if (stage.convolution.empty()) {
      level.kernel =
          last && level.pass.scale == 1 ? kernels.leaf[stage.radix] : kernels.twiddled[stage.radix];
    } else {
      level.prime = std::make_unique<PrimeButterfly>(kernels, stage, level.pass.scale);
      spare_bytes = std::max(spare_bytes, level.prime->scratch_bytes());
    }
  }
  lay_out_tile(kernels, length, ends);
  make_twiddles(kernels, length, sign, levels_.front().prime ? 1 : scale);
  if (shape.prefetch && ends.in_pitch) {
    ahead_ = {.rows = length,
              .pitch = *ends.in_pitch,
              .row_bytes = shape.width * kernels.vector_bytes,
              .rows_at_a_time = core::ceil_div(length, butterflies_)};
  }
  if (sign > 0) {
    for (Level& level : levels_) {
      level.pass.in_wrap = level.radix * level.pass.in_leg;
      level.pass.in_leg = -level.pass.in_leg;
    }
  }
  if (levels_.size() == 1) only_ = levels_.front().kernel;
  const bool has_tile = levels_.size() > 1 || !ends.in_pitch || !ends.out_pitch;
  tile_bytes_ = has_tile ? capacity * plane_ : 0;
  scratch_bytes_ = tile_bytes_ + spare_bytes;
}

Columns::~Columns() = default;

void Columns::lay_out_tile(const Kernels& kernels, Extent length, Ends ends) {
  const Index vector = kernels.vector_bytes;
  Extent below = length;
  Extent above = 1;
  for (Level& level : levels_) {
    const bool first = &level == &levels_.front();
    const bool last = &level == &levels_.back();
    below /= level.radix;
    level.tile_step = below * vector;
    // Legs a large power of two apart would share a few sets of the cache.
    if (first && level.tile_step % (8 * cache_line) == 0) level.tile_step += cache_line;
    if (first)
      plane_ = core::round_up(level.radix * level.tile_step + vector, cache_line) | cache_line;
    level.out_step = ends.out_pitch ? above * *ends.out_pitch : level.tile_step;
    above *= level.radix;

    Pass& pass = level.pass;
    pass.in_leg = pass.out_leg = level.tile_step;
    pass.in_vector = pass.out_vector = plane_;
    pass.in_butterfly = pass.out_butterfly = vector;
    pass.butterflies = below;
    if (last && !first) {
      // One call finishes all the blocks that the stage before left.
      const Level& previous = *(&level - 1);
      pass.butterflies = previous.radix;
      pass.in_butterfly = previous.tile_step;
      pass.out_butterfly = previous.out_step;
    }
    if (first && ends.in_pitch) {
      pass.in_leg = below * *ends.in_pitch;
      pass.in_butterfly = *ends.in_pitch;
      if (ends.in_lane) pass.lane = *ends.in_lane;
      pass.in_vector = ends.in_lane ? kernels.lanes * pass.lane : vector;
      pass.in_back = ends.in_padded ? 0 : 1;
    }
    if (last && ends.out_pitch) {
      pass.out_leg = level.out_step;
      if (ends.out_lane) pass.lane = *ends.out_lane;
      pass.out_vector = ends.out_lane ? kernels.lanes * pass.lane : vector;
      pass.out_back = 1;
    }
  }

  // An input's digits are in the order of the stages, and an output's in the reverse.
  const auto slots = [&](auto level, const auto& end) {
    std::vector<Slot> all{0};
    all.reserve(static_cast<std::size_t>(length + 1));
    for (; level != end; ++level) {
      const std::size_t known = all.size();
      const auto step = static_cast<Slot>(level->tile_step / vector);
      for (Slot digit = 1; digit < level->radix; ++digit) {
        for (std::size_t i = 0; i < known; ++i) all.push_back(all[i] + digit * step);
      }
    }
    all.push_back(static_cast<Slot>(levels_.front().radix * levels_.front().tile_step / vector));
    return all;
  };
  if (!ends.in_pitch) input_slots_ = slots(levels_.rbegin(), levels_.rend());
  if (!ends.out_pitch) output_slots_ = slots(levels_.begin(), levels_.end());
}

void Columns::make_twiddles(const Kernels& kernels, Extent length, int sign, double scale) {
  if (levels_.size() == 1) {
    if (scale == 1) return;
    // A lone stage takes its scale as twiddles.
    const Roots one(kernels, 1, sign);
    twiddles_ = Memory(length * kernels.complex_bytes);
    for (Extent k = 0; k < length; ++k)
      one.write(twiddles_.data() + k * kernels.complex_bytes, 0, scale);
    levels_.front().pass.twiddles = twiddles_.data();
    return;
  }
  const Roots roots(kernels, length, sign);
  twiddles_ = Memory((length - levels_.back().radix) * kernels.complex_bytes);
  Byte* next = twiddles_.data();
  Extent above = 1;
  for (std::size_t i = 0; i + 1 < levels_.size(); ++i) {
    Level& level = levels_[i];
    level.pass.twiddles = next;
    for (Extent b = 0; b < level.pass.butterflies; ++b) {
      for (Extent k = 1; k < level.radix; ++k)
        next = roots.write(next, b * k * above, i == 0 ? scale : 1);
    }
    above *= level.radix;
  }
}

void Columns::run_stages(const Byte* in, Byte* out, Byte* scratch, Index vectors, Index back,
                         Prefetch* ahead) const {
  const Level& first = levels_.front();
  if (only_ != nullptr) return only_(first.pass, in, out, vectors, back, ahead);
  Byte* spare = scratch + tile_bytes_;
  if (levels_.size() == 1) return first.prime->run(first.pass, in, out, vectors, back, spare);
  descend(&first, in, scratch, out, {spare, vectors, back, ahead});
}

void Columns::descend(const Level* level, const Byte* in, Byte* block, Byte* out,
                      const Run& run) const {
  const auto call = [&](const Level& stage, const Byte* from, Byte* to) {
    if (stage.kernel != nullptr) {
      stage.kernel(stage.pass, from, to, run.vectors, run.back, run.ahead);
    } else {
      stage.prime->run(stage.pass, from, to, run.vectors, run.back, run.spare);
    }
  };
  call(*level, in, block);
  if (level + 1 == &levels_.back()) return call(level[1], block, out);
  for (Extent k = 0; k < level->radix; ++k, block += level->tile_step, out += level->out_step) {
    descend(level + 1, block, block, out, run);
  }
}

Index Columns::table_bytes() const {
  Index bytes = twiddles_.size() +
                (std::ssize(input_slots_) + std::ssize(output_slots_)) * Index{sizeof(Slot)};
  for (const Level& level : levels_) bytes += level.prime ? level.prime->table_bytes() : 0;
  return bytes;
}

ColumnStrip::ColumnStrip(const ColumnShape& shape, int sign, double scale, Columns::Ends ends,
                         Extent columns, bool in_place)
    : kernels_(*shape.kernels),
      tiling_(columns, kernels_.lanes, shape.width),
      columns_(shape, sign, scale, ends, tiling_.capacity()) {
  if (in_place && shape.stages.size() == 1 && columns % kernels_.lanes != 0) {
    overlap_.emplace(shape, sign, scale, Columns::Ends{ends.in_pitch, {}}, 1);
    copy_back_ = {.butterflies = shape.length(),
                  .in_butterfly = kernels_.vector_bytes,
                  .out_butterfly = ends.out_pitch.value_or(0)};
  }
}

void ColumnStrip::run_overlapping(const Byte* in, Byte* out, Byte* scratch, Index vectors,
                                  Index back) const {
  const Index last = (vectors - 1) * kernels_.vector_bytes - back;
  overlap_->run(in + last, scratch, scratch, 1);
  columns_.run(in, out, scratch + overlap_->scratch_bytes(), vectors - 1);
  kernels_.leaf[1](copy_back_, scratch, out + last, 1, 0, nullptr);
}

Index ColumnStrip::scratch_bytes() const {
  return columns_.scratch_bytes() + (overlap_ ? overlap_->scratch_bytes() : 0);
}

Index ColumnStrip::table_bytes() const {
  return columns_.table_bytes() + (overlap_ ? overlap_->table_bytes() : 0);
}

}  // namespace wingbeat::cpu
