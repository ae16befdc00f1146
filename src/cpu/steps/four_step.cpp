// The four-step FFT (Bailey 1990) of one line of N = N1 N2 points: N2 transforms of length N1,
// stored twiddled and transposed, and then N1 transforms of length N2. Both are transforms of
// columns.

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "cpu/steps/lines.hpp"
#include "cpu/steps/twiddles.hpp"

namespace wingbeat::cpu {
namespace {

/// Where a transposed store puts the last vector of a row. In a padded row that is a place of its
/// own, where it is aligned and can be forwarded to the load that follows.
Index last_vector(const ColumnShape& shape, Index pitch) {
  const Index bytes = shape.length() * shape.kernels->complex_bytes;
  const Index vector = shape.kernels->vector_bytes;
  return (pitch == bytes ? bytes : core::round_up(bytes, vector)) - vector;
}

/// The first half of a four-step transform as one kernel, for columns of a single radix.
class FusedTranspose {
 public:
  FusedTranspose(const ColumnShape& shape, const Transform& transform, Index pitch)
      : kernel_(shape.kernels->transposed[shape.length()]) {
    const Kernels& kernels = *shape.kernels;
    const Extent radix = shape.length();
    const Extent columns = transform.length / radix;
    const Tiling tiling(columns, kernels.lanes, columns);
    const Roots roots(kernels, transform.length, transform.sign);
    vectors_ = tiling.vectors();
    twiddles_ = Memory(vectors_ * (radix - 1) * kernels.vector_bytes);
    Byte* next = twiddles_.data();
    for (Extent v = 0; v < vectors_; ++v) {
      for (Extent k = 1; k < radix; ++k) {
        for (int l = 0; l < kernels.lanes; ++l) {
          next = roots.write(next, k * (tiling.first_column(v) + l), transform.scale);
        }
      }
    }
    const Index leg = columns * kernels.complex_bytes;
    pass_ = {.in_wrap = transform.sign > 0 ? radix * leg : 0,
             .in_leg = transform.sign > 0 ? -leg : leg,
             .out_leg = pitch,
             .out_back = pitch / kernels.complex_bytes,
             .out_last = last_vector(shape, pitch),
             .twiddles = twiddles_.data(),
             .scale = transform.scale};
    back_ = tiling.back_in(0) * kernels.complex_bytes;
  }

  void run(const Byte* in, Byte* out, Byte* /*scratch*/, const Team& /*team*/) const {
    kernel_(pass_, in, out, vectors_, back_, nullptr);
  }

  static Index scratch_bytes() { return 0; }
  Index table_bytes() const { return twiddles_.size(); }

 private:
  PassKernel kernel_;
  Pass pass_;
  Index vectors_;
  Index back_;
  Memory twiddles_;
};

/// The first half of a four-step transform, tile by tile.
///
/// A table of every twiddle would be as large as the data. So past a part of the cache, a twiddle
/// is the product of one for its lane and one for its plane, and for still longer lines the
/// plane's is in turn a product of two: for its group of planes, and for its place in the group.
/// The longest lines have no table for the groups, and work out each one's as they come to it.
class TiledTranspose {
 public:
  TiledTranspose(const ColumnShape& shape, const Transform& transform, Index pitch)
      : kernels_(*shape.kernels),
        rows_(shape.length()),
        row_bytes_(rows_ * kernels_.complex_bytes),
        pitch_(pitch),
        last_(last_vector(shape, pitch)),
        tiling_(transform.length / rows_, kernels_.lanes, shape.width),
        columns_(shape, transform.sign, 1, {transform.length / rows_ * kernels_.complex_bytes, {}},
                 tiling_.capacity()) {
    Roots roots(kernels_, transform.length, transform.sign);
    const Extent vectors = tiling_.vectors();
    const bool full_table = vectors * row_bytes_ * kernels_.lanes <= caches().l2 / 8;
    by_lane_ = Memory((full_table ? vectors : 1) * rows_ * kernels_.vector_bytes);
    Byte* next = by_lane_.data();
    for (Extent v = 0; v < (full_table ? vectors : 1); ++v) {
      for (Extent k = 0; k < rows_; ++k) {
        for (int l = 0; l < kernels_.lanes; ++l) {
          next = roots.write(next, k * (tiling_.first_column(v) + l), transform.scale);
        }
      }
    }
    if (full_table) return;

    const auto table = [&](Extent count, const auto& column) {
      Memory memory(count * row_bytes_);
      for (Extent i = 0; i < count; ++i)
        write_row(roots, column(i), memory.data() + i * row_bytes_);
      return memory;
    };
    if (vectors * row_bytes_ > caches().l2 / 2) {
      group_ = static_cast<Extent>(std::ceil(std::sqrt(static_cast<double>(vectors))));
      // The last vector may be moved back, so it has a row of its own.
      const Extent last_group = (vectors - 1) / group_ * group_;
      within_group_ = table(group_ + 1, [&](Extent i) {
        return i < group_ ? i * kernels_.lanes
                          : tiling_.first_column(vectors - 1) - last_group * kernels_.lanes;
      });
    }
    const Extent groups = core::ceil_div(vectors, group_);
    if (group_ >= least_untabled_group && groups * row_bytes_ > 2 * caches().l2) {
      roots_ = std::move(roots);
      return;
    }
    by_group_ = table(groups, [&](Extent i) {
      return group_ == 1 ? tiling_.first_column(i) : i * group_ * kernels_.lanes;
    });
  }

  void run(const Byte* in, Byte* out, Byte* scratch, const Team& team) const {
    team.share(tiling_.tiles(), scratch, scratch_bytes(),
               [&](Extent first, Extent last, Byte* own) {
                 Extent held = -1;
                 for (Extent tile = first; tile < last; ++tile)
                   run_tile(in, out, tile, tile + 1 < last, own, held);
               });
  }

  Index scratch_bytes() const {
    const Extent rows = (group_ > 1 ? tiling_.capacity() : 0) + (roots_ ? 1 : 0);
    return columns_.scratch_bytes() + rows * row_bytes_;
  }
  Index table_bytes() const {
    return columns_.table_bytes() + by_lane_.size() + by_group_.size() + within_group_.size();
  }

 private:
  /// A root that serves so many vectors adds next to nothing to their time.
  static constexpr Extent least_untabled_group = 32;

  void write_row(const Roots& roots, Extent column, Byte* to) const {
    for (Extent k = 0; k < rows_; ++k) to = roots.write(to, k * column);
  }

  /// With no table, the twiddles of group `held` are at the end of the scratch.
  const Byte* twiddles_of(Extent group, Byte* scratch, Extent& held) const {
    if (!roots_) return by_group_.data() + group * row_bytes_;
    Byte* row = scratch + scratch_bytes() - row_bytes_;
    if (std::exchange(held, group) != group)
      write_row(*roots_, group * group_ * kernels_.lanes, row);
    return row;
  }

  void run_tile(const Byte* in, Byte* out, Extent tile, bool has_next, Byte* scratch,
                Extent& held) const {
    const Extent first = tiling_.first_vector(tile);
    TransposedStore store{.out = out + first * kernels_.lanes * pitch_,
                          .pitch = pitch_,
                          .vectors = tiling_.vectors_in(tile),
                          .back = tiling_.back_in(tile),
                          .last = last_,
                          .twiddles = by_lane_.data()};
    columns_.run(in + first * kernels_.vector_bytes, scratch, scratch, store.vectors,
                 store.back * kernels_.complex_bytes, has_next);
    if (by_group_.size() == 0 && !roots_) {
      store.twiddles += first * rows_ * kernels_.vector_bytes;
    } else if (group_ == 1) {
      store.by_plane = by_group_.data() + first * row_bytes_;
    } else {
      Byte* by_plane = scratch + columns_.scratch_bytes();
      store.by_plane = by_plane;
      for (Extent v = first; v < first + store.vectors; ++v, by_plane += row_bytes_) {
        const Extent within = v + 1 == tiling_.vectors() ? group_ : v % group_;
        kernels_.product(twiddles_of(v / group_, scratch, held),
                         within_group_.data() + within * row_bytes_, by_plane, rows_);
      }
    }
    kernels_.transpose_tile(columns_.output_tile(scratch, rows_), store);
  }

  const Kernels& kernels_;
  Extent rows_;
  Index row_bytes_;
  Index pitch_;
  Index last_;
  Tiling tiling_;
  Columns columns_;
  /// The planes in a group.
  Extent group_ = 1;
  Memory by_lane_;
  Memory by_group_;
  Memory within_group_;
  std::optional<Roots> roots_;
};

template <class First>
class FourStep final : public Step {
 public:
  FourStep(const FourStepShape& shape, const Transform& transform, Team team)
      : team_(team),
        into_output_(shape.into_output),
        pitch_(into_output_ ? row_bytes(shape)
                            : padded_pitch(*shape.first.kernels, shape.first.length())),
        middle_bytes_(into_output_ ? 0
                                   : core::round_up(pitch_ * shape.second.length(), cache_line)),
        first_(shape.first, transform, pitch_),
        second_(shape.second, transform.sign, 1, {pitch_, row_bytes(shape), !into_output_},
                shape.first.length(), into_output_),
        second_bytes_(second_.scratch_bytes()),
        shape_(shape),
        transform_(transform) {
    set_bytes(middle_bytes_ + team.scratch_bytes(std::max(first_.scratch_bytes(), second_bytes_)),
              first_.table_bytes() + second_.table_bytes());
  }

  void run(Place in, Place out, Byte* scratch) const override {
    Byte* middle = into_output_ ? out.re : scratch;
    scratch += middle_bytes_;
    first_.run(in.re, middle, scratch, team_);
    team_.share(second_.tiles(), scratch, second_bytes_,
                [this, middle, to = out.re](Extent first, Extent last, Byte* own) {
                  second_.run(middle, to, first, last, own);
                });
  }

  Trips trips() const override { return four_step_trips(shape_, transform_); }

 private:
  static Index row_bytes(const FourStepShape& shape) {
    return shape.first.length() * shape.first.kernels->complex_bytes;
  }

  Team team_;
  bool into_output_;
  Index pitch_;
  Index middle_bytes_;
  First first_;
  ColumnStrip second_;
  Index second_bytes_;
  FourStepShape shape_;
  Transform transform_;
};

/// A four-step transform of two kernels. It is so short that even a loop over tiles would show.
class TwoPasses final : public Step {
 public:
  TwoPasses(const FourStepShape& shape, const Transform& transform)
      : pitch_(padded_pitch(*shape.first.kernels, shape.first.length())),
        first_(shape.first, transform, pitch_),
        leaf_(shape.second.kernels->leaf[shape.second.length()]),
        shape_(shape),
        transform_(transform) {
    const Kernels& kernels = *shape.first.kernels;
    const Extent columns = shape.first.length();
    const Tiling tiling(columns, kernels.lanes, columns);
    vectors_ = tiling.vectors();
    back_ = tiling.back_in(0) * kernels.complex_bytes;
    pass_ = {.in_wrap = transform.sign > 0 ? shape.second.length() * pitch_ : 0,
             .in_leg = transform.sign > 0 ? -pitch_ : pitch_,
             .out_leg = columns * kernels.complex_bytes,
             .in_vector = kernels.vector_bytes,
             .out_vector = kernels.vector_bytes,
             .out_back = 1};
    set_bytes(pitch_ * shape.second.length(), first_.table_bytes());
  }

  void run(Place in, Place out, Byte* scratch) const override {
    first_.run(in.re, scratch, nullptr, {});
    leaf_(pass_, scratch, out.re, vectors_, back_, nullptr);
  }

  Trips trips() const override { return four_step_trips(shape_, transform_); }

 private:
  Index pitch_;
  FusedTranspose first_;
  PassKernel leaf_;
  Pass pass_;
  Index vectors_;
  Index back_;
  FourStepShape shape_;
  Transform transform_;
};

}  // namespace

Index padded_pitch(const Kernels& kernels, Extent row) {
  const Index pitch = core::round_up(row * kernels.complex_bytes, kernels.vector_bytes);
  return pitch % (8 * cache_line) == 0 ? pitch + cache_line : pitch;
}

Trips four_step_trips(const FourStepShape& shape, const Transform& transform) {
  const Kernels& kernels = *shape.first.kernels;
  const core::Buffer middle = shape.into_output ? core::Buffer::output : core::Buffer::workspace;
  core::Trip first =
      trip_of(transform, kernels, 1,
              core::concat("columns of ", shape.first.length(), ", ", shape.first.describe(),
                           ", stored twiddled and transposed"));
  core::Trip second =
      trip_of(transform, kernels, 1,
              core::concat("columns of ", shape.second.length(), ", ", shape.second.describe()));
  first.target = second.source = middle;
  second.bytes_read = first.bytes_written;
  return fuse_in_cache({first, second});
}

StepPointer make_four_step(const FourStepShape& shape, const Transform& transform, Team team) {
  const bool one_leaf = shape.second.stages.size() == 1 && shape.second.length() <= max_radix;
  if (shape.fused && one_leaf && !shape.into_output)
    return std::make_unique<TwoPasses>(shape, transform);
  if (shape.fused) return std::make_unique<FourStep<FusedTranspose>>(shape, transform, team);
  return std::make_unique<FourStep<TiledTranspose>>(shape, transform, team);
}

}  // namespace wingbeat::cpu
