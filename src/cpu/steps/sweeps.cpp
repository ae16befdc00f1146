// Many lines of one axis: as adjacent columns, through tiles, or each in registers.

#include "cpu/steps/sweeps.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "cpu/steps/lines.hpp"
#include "cpu/steps/swept.hpp"

namespace wingbeat::cpu {
namespace {

class ColumnBody {
 public:
  ColumnBody(const Sweep& sweep, const ColumnShape& shape, const Transform& transform,
             const AxisLayout& layout)
      : strip_(shape, transform.sign, transform.scale, {layout.in, layout.out}, sweep.inner.size,
               transform.in_place),
        count_(sweep.inner.size),
        shape_(shape),
        transform_(transform) {}

  Extent pieces() const { return strip_.tiles(); }
  void run(Place in, Place out, Extent first, Extent last, Byte* scratch) const {
    strip_.run(in.re, out.re, first, last, scratch);
  }
  Index scratch_bytes() const { return strip_.scratch_bytes(); }
  Index table_bytes() const { return strip_.table_bytes(); }
  Trips trips() const {
    return {trip_of(transform_, *shape_.kernels, count_, "columns, " + shape_.describe())};
  }

 private:
  ColumnStrip strip_;
  Extent count_;
  ColumnShape shape_;
  Transform transform_;
};

/// The direct ends that these stages have kernels for. A lone stage cannot both gather and
/// scatter, nor both scale and scatter.
Columns::Ends ends_for(const ColumnShape& shape, const Transform& transform,
                       const AxisLayout& layout, const Loop& lines) {
  const Columns::Ends all = direct_ends(*shape.kernels, transform, layout, lines);
  const Extent first = shape.stages.front().radix;
  const Extent last = shape.stages.back().radix;
  const bool is_lone = shape.stages.size() == 1;
  const bool scatters = (!is_lone || transform.is_packed() || transform.scale == 1) &&
                        last <= max_radix && shape.kernels->scattered[last] != nullptr;
  const bool gathers = !(is_lone && all.out_lane && scatters) && first <= max_radix &&
                       shape.kernels->gathered[first] != nullptr;
  Columns::Ends ends;
  if (!all.in_lane || gathers) {
    ends.in_pitch = all.in_pitch;
    ends.in_lane = all.in_lane;
  }
  if (!all.out_lane || scatters) {
    ends.out_pitch = all.out_pitch;
    ends.out_lane = all.out_lane;
  }
  return ends;
}

/// What to fetch of `lines`, which have `length` elements of `size` bytes, in so many `steps`. The
/// first row is left to be set.
Prefetch prefetch_of(const Lines& lines, Extent length, Index size, Extent steps) {
  Prefetch ahead{.rows = length, .pitch = lines.stride, .row_bytes = lines.count * size};
  if (lines.stride == size) {
    ahead = {.rows = lines.count, .pitch = lines.distance, .row_bytes = length * size};
  } else if (lines.distance != size) {
    return {};
  }
  if (ahead.pitch > 0 && ahead.pitch < ahead.row_bytes + cache_line) {
    ahead = {.rows = core::ceil_div(ahead.rows * ahead.pitch, cache_line),
             .pitch = cache_line,
             .row_bytes = 1};
  }
  ahead.rows_at_a_time = core::ceil_div(ahead.rows, std::max<Extent>(steps, 1));
  return ahead;
}

/// Load, butterflies, store. Whatever else a trip does to its data belongs in `load` or `store`. A
/// side that the butterflies reach directly needs neither.
class TileBody {
 public:
  TileBody(const Sweep& sweep, const ColumnShape& shape, const Transform& transform,
           const AxisLayout& layout)
      : kernels_(*shape.kernels),
        loop_(sweep.inner),
        layout_(layout),
        transform_(transform),
        packed_(transform.is_packed()),
        lines_(shape.width * kernels_.lanes),
        ends_(ends_for(shape, transform, layout, loop_)),
        tiled_((ends_.in_pitch && !ends_.in_lane) || (ends_.out_pitch && !ends_.out_lane)
                   ? loop_.size - loop_.size % kernels_.lanes
                   : loop_.size),
        columns_(shape, transform.sign, packed_ ? 1 : transform.scale, ends_, shape.width),
        shape_(shape) {
    if (packed_) {
      twiddles_ = mirror_twiddles(kernels_, transform, transform.length / 4 + 1);
      mirror_ = mirror_of(transform, twiddles_);
      const bool bins_in = transform.kind == Kind::c2r;
      pairs_on_the_way_ = core::half_spectrum(transform.length) >= 2 * kernels_.lanes &&
                          is_contiguous(kernels_, bins_in ? layout.input : layout.output,
                                        bins_in ? layout.in : layout.out);
    }
    if (shape.prefetch || sweep.in_ahead > 0) plan_prefetch();
  }

  Extent pieces() const { return core::ceil_div(tiled_, lines_); }

  void run(Place in, Place out, Extent first, Extent last, Byte* scratch) const {
    const Extent end = std::min(last * lines_, tiled_);
    for (Extent line = first * lines_; line < end; line += lines_) {
      run_tile(in, out, line, std::min(lines_, end - line), line + lines_ < end, scratch);
    }
    if (end == tiled_ && tiled_ < loop_.size) {
      run_tile(in, out, loop_.size - kernels_.lanes, kernels_.lanes, false, scratch);
    }
  }

  Index scratch_bytes() const { return columns_.scratch_bytes(); }
  Index table_bytes() const { return columns_.table_bytes() + twiddles_.size(); }
  Trips trips() const {
    return {trip_of(transform_, kernels_, loop_.size,
                    core::concat("a line in each lane, ", packed_ ? "reals in pairs, " : "",
                                 shape_.describe()))};
  }

 private:
  /// Spreads the next tile's lines over all the work on this one, since in a burst their misses
  /// would overlap none of it.
  void plan_prefetch() {
    const auto size_of = [&](core::Storage storage) {
      return kernels_.complex_bytes / (storage == core::Storage::interleaved ? 1 : 2);
    };
    const Index in_size = size_of(layout_.input);
    const Index out_size = size_of(layout_.output);
    const Extent moves =
        (!ends_.in_pitch && layout_.in == in_size) + (!ends_.out_pitch && layout_.out == out_size);
    Extent steps =
        columns_.butterflies() + moves * shape_.width * (shape_.length() / Tile::rows_for_a_fetch);
    if (!transform_.in_place) steps /= 2;
    in_ahead_ = prefetch_of({.stride = layout_.in, .distance = loop_.in, .count = lines_},
                            transform_.inputs(), in_size, steps);
    if (transform_.in_place) return;
    out_ahead_ = prefetch_of({.stride = layout_.out, .distance = loop_.out, .count = lines_},
                             transform_.outputs(), out_size, steps);
  }

  void run_tile(Place in, Place out, Extent line, Extent count, bool has_next,
                Byte* scratch) const {
    const Extent vectors = count == lines_ ? shape_.width : core::ceil_div(count, kernels_.lanes);
    const Place from = in + line * loop_.in;
    const Place to = out + line * loop_.out;
    const auto run_fetching = [&](Prefetch* ahead) {
      if (!ends_.in_pitch) {
        load(lines_at(kernels_, from, layout_.input, layout_.in, loop_.in, count), vectors, scratch,
             ahead);
      }
      columns_.run_stages(ends_.in_pitch ? from.re : scratch, ends_.out_pitch ? to.re : scratch,
                          scratch, vectors,
                          (vectors * kernels_.lanes - count) * kernels_.complex_bytes, ahead);
      if (!ends_.out_pitch) {
        store(lines_at(kernels_, to, layout_.output, layout_.out, loop_.out, count), vectors,
              scratch, ahead);
      }
    };
    if (!has_next || in_ahead_.rows + out_ahead_.rows == 0) return run_fetching(nullptr);
    Prefetch input = in_ahead_;
    Prefetch output = out_ahead_;
    input.row = from.re + lines_ * loop_.in;
    input.next = &output;
    output.row = to.re + lines_ * loop_.out;
    run_fetching(&input);
  }

  /// Views real lines as complex ones of half the length.
  static void pack(Lines& lines, Tile& tile) {
    lines.im = lines.re + lines.stride;
    lines.stride *= 2;
    tile.length /= 2;
  }

  void load(Lines lines, Extent vectors, Byte* scratch, Prefetch* ahead) const {
    Tile tile = columns_.input_tile(scratch, transform_.inputs());
    tile.ahead = ahead;
    if (pairs_on_the_way_ && mirror_.to_real) return kernels_.load_bins(mirror_, tile, lines);
    if (packed_ && transform_.kind == Kind::r2c) pack(lines, tile);
    kernels_.load_tile(tile, lines);
    if (transform_.kind != Kind::c2r) return;
    if (packed_) {
      kernels_.mirror_tile(mirror_, tile, vectors);
    } else {
      kernels_.extend_tile(columns_.input_tile(scratch, transform_.length), vectors);
    }
  }

  void store(Lines lines, Extent vectors, Byte* scratch, Prefetch* ahead) const {
    Tile tile = columns_.output_tile(scratch, transform_.outputs());
    tile.ahead = ahead;
    if (pairs_on_the_way_ && !mirror_.to_real) return kernels_.store_bins(mirror_, tile, lines);
    if (packed_ && transform_.kind == Kind::r2c) kernels_.mirror_tile(mirror_, tile, vectors);
    if (packed_ && transform_.kind == Kind::c2r) pack(lines, tile);
    kernels_.store_tile(tile, lines);
  }

  const Kernels& kernels_;
  Loop loop_;
  AxisLayout layout_;
  Transform transform_;
  bool packed_;
  /// Bins meet their mirror images as they are loaded or stored.
  bool pairs_on_the_way_ = false;
  /// In a full tile.
  Extent lines_;
  Columns::Ends ends_;
  /// An end of adjacent columns takes whole vectors. Lines past these make one more, which overlaps
  /// the one before.
  Extent tiled_;
  Columns columns_;
  Memory twiddles_;
  Mirror mirror_;
  Prefetch in_ahead_;
  Prefetch out_ahead_;
  ColumnShape shape_;
};

class ShortBody {
 public:
  ShortBody(const Sweep& sweep, const Kernels& kernels, ShortKernel kernel, Extent group,
            const Transform& transform)
      : kernel_(kernel),
        loop_(sweep.inner),
        group_(group),
        groups_(sweep.inner.size / group),
        groups_at_a_time_(sweep.in_ahead == 0
                              ? groups_
                              : core::ceil_div(fetched_at_a_time, group * sweep.in_ahead)),
        fetcher_(sweep),
        transform_(transform),
        kernels_(kernels) {}

  Extent pieces() const { return groups_; }
  void run(Place in, Place out, Extent first, Extent last, Byte* /*scratch*/) const {
    for (Extent next = first; first < last; first = next) {
      next = std::min(last, first + groups_at_a_time_);
      const Extent line = first * group_;
      const Extent end = next == groups_ ? loop_.size : next * group_;
      fetcher_.fetch(in, out, end, 2 * end - line);
      kernel_(in.re + line * loop_.in, out.re + line * loop_.out, end - line, loop_.in, loop_.out,
              transform_.scale);
    }
  }
  static Index scratch_bytes() { return 0; }
  static Index table_bytes() { return 0; }
  Trips trips() const {
    return {trip_of(transform_, kernels_, loop_.size,
                    core::concat("whole lines in ", kernels_.name, " registers",
                                 group_ > 1 ? ", one in each lane" : ""))};
  }

 private:
  static constexpr Index fetched_at_a_time = 32 * cache_line;

  ShortKernel kernel_;
  Loop loop_;
  Extent group_;
  Extent groups_;
  Extent groups_at_a_time_;
  LineFetcher fetcher_;
  Transform transform_;
  const Kernels& kernels_;
};

class CopyBody {
 public:
  CopyBody(const Sweep& sweep, const Kernels& kernels, const Transform& transform,
           const AxisLayout& layout)
      : kernels_(kernels), loop_(sweep.inner), transform_(transform), layout_(layout) {}

  Extent pieces() const { return loop_.size; }
  void run(Place in, Place out, Extent first, Extent last, Byte* /*scratch*/) const {
    kernels_.copy_line(lines_at(kernels_, in + first * loop_.in, layout_.input, loop_.in),
                       lines_at(kernels_, out + first * loop_.out, layout_.output, loop_.out),
                       last - first, transform_.scale);
  }
  static Index scratch_bytes() { return 0; }
  static Index table_bytes() { return 0; }
  Trips trips() const {
    core::Trip trip = trip_of(transform_, kernels_, loop_.size, "scaled in the store");
    trip.work = "copy";
    return {trip};
  }

 private:
  const Kernels& kernels_;
  Loop loop_;
  Transform transform_;
  AxisLayout layout_;
};

}  // namespace

Index element_bytes(const core::Geometry& geometry, bool output) {
  const bool is_pair = (output ? geometry.output : geometry.input) == core::Storage::interleaved;
  return static_cast<Index>(core::real_bytes(geometry.precision)) * (is_pair ? 2 : 1);
}

std::vector<Loop> in_bytes(const core::Geometry& geometry,
                           const std::vector<core::Dimension>& dimensions) {
  std::vector<Loop> loops;
  loops.reserve(dimensions.size());
  for (const auto& [size, in, out] : dimensions) {
    loops.push_back(
        {size, in * element_bytes(geometry, false), out * element_bytes(geometry, true)});
  }
  return loops;
}

std::vector<Loop> merged(std::vector<Loop> loops) {
  std::erase_if(loops, [](const Loop& loop) { return loop.size == 1; });
  std::sort(loops.begin(), loops.end(),
            [](const Loop& a, const Loop& b) { return std::abs(a.out) > std::abs(b.out); });
  std::vector<Loop> all;
  for (const Loop& loop : loops) {
    if (!all.empty() && all.back().in == loop.size * loop.in &&
        all.back().out == loop.size * loop.out) {
      all.back() = {all.back().size * loop.size, loop.in, loop.out};
    } else {
      all.push_back(loop);
    }
  }
  return all;
}

Extent volume(const std::vector<Loop>& loops) {
  Extent product = 1;
  for (const Loop& loop : loops) product *= loop.size;
  return product;
}

StepPointer sweep_columns(const ColumnShape& shape, const Transform& transform,
                          const AxisLayout& layout, const Sweep& sweep) {
  return std::make_unique<Swept<ColumnBody>>(sweep, shape, transform, layout);
}

Columns::Ends direct_ends(const Kernels& kernels, const Transform& transform,
                          const AxisLayout& layout, const Loop& lines) {
  const auto find = [&](core::Storage storage, Index stride, Index distance,
                        std::optional<Index>& pitch, std::optional<Index>& lane) {
    const bool is_complex = transform.kind == Kind::c2c && storage == core::Storage::interleaved;
    const bool is_paired = transform.is_packed() && storage == core::Storage::real &&
                           is_contiguous(kernels, storage, stride);
    if (is_complex && distance == kernels.complex_bytes && !transform.in_place &&
        lines.size >= kernels.lanes) {
      pitch = stride;
    } else if ((is_complex || is_paired) && kernels.gathered[2] != nullptr) {
      pitch = is_paired ? 2 * stride : stride;
      lane = distance;
    }
  };
  Columns::Ends ends;
  find(layout.input, layout.in, lines.in, ends.in_pitch, ends.in_lane);
  find(layout.output, layout.out, lines.out, ends.out_pitch, ends.out_lane);
  return ends;
}

StepPointer sweep_tiles(const ColumnShape& shape, const Transform& transform,
                        const AxisLayout& layout, const Sweep& sweep) {
  return std::make_unique<Swept<TileBody>>(sweep, shape, transform, layout);
}

StepPointer sweep_short_lines(const Kernels& kernels, ShortKernel kernel, Extent group,
                              const Transform& transform, const Sweep& sweep) {
  return std::make_unique<Swept<ShortBody>>(sweep, kernels, kernel, group, transform);
}

StepPointer sweep_copies(const Kernels& kernels, const Transform& transform,
                         const AxisLayout& layout, const Sweep& sweep) {
  return std::make_unique<Swept<CopyBody>>(sweep, kernels, transform, layout);
}

}  // namespace wingbeat::cpu
