#pragma once

#include "gpu/kernels/stft/channel.hpp"
#include "gpu/kernels/stft/filter_bank.hpp"
#include "wingbeat/kernel/detail/half_spectrum.hpp"
#include "wingbeat/kernel/detail/tile_fft.hpp"

namespace wingbeat::gpu {

/// The tuned kernel of an STFT, in one trip. A tile's lines are neighbouring frames of a channel.
///
/// A block that writes samples takes one tile after another. What their frames add to later samples
/// is carried over in shared memory, so the block starts `overlap() - 1` frames early.
template <class Spec, class Source, auto Shape, auto Layout>
class StftTile {
 public:
  using Real = typename Spec::Real;
  using Value = wk::Complex<Real>;

  template <bool Analyses, bool Synthesises>
  static WINGBEAT_DEVICE void run(const StftArguments& arguments) {
    constexpr FrameShape shape = Shape;
    FrameGrid grid = arguments.grid;
    static_cast<FrameShape&>(grid) = shape;
    const unsigned channel = wk::block_index() / arguments.parts;
    const auto part = static_cast<int>(wk::block_index() - channel * arguments.parts);
    StftTile tile(grid, arguments, channel);
    if constexpr (Synthesises) {
      tile.first_ = arguments.first + part * (arguments.count - early);
      tile.template write_samples<Analyses>();
    } else {
      tile.first_ = part * lines;
      if constexpr (filters > 0) tile.write_mel();
      if constexpr (filters == 0) tile.write_spectra();
    }
  }

 private:
  using Half = wk::HalfSpectrum<Shape.fft_length>;
  using Sample = wk::Select<Shape.complex, wk::Pair<Real>, Real>;

  static constexpr int threads = Spec::tile.threads;
  static constexpr int lines = Spec::tile.lines();
  static constexpr int window = Shape.window;
  static constexpr int hop = Shape.hop;
  static constexpr int bins = Shape.bins();
  static constexpr int filters = Shape.filters;
  static constexpr bool complex = Shape.complex;
  static constexpr int early = Shape.overlap() - 1;
  static constexpr int carried = window - hop;
  static constexpr int frame_pitch = Layout.frame_pitch;
  static constexpr int bin_pitch = Layout.bin_pitch;

  /// Joins a load and a store to the tile's transform.
  template <bool Repeats, bool StoreShares, class Load, class Store>
  struct Io : wk::TileIo {
    static constexpr bool repeats = Repeats;
    /// So that a tile waits for the last one, but only once its loads are under way.
    static constexpr bool load_shares = Repeats;
    static constexpr bool store_shares = StoreShares;
    static constexpr bool tabled = Spec::trip.tabled;

    /// An element has this as being "aligned", and then needs no test of its place.
    WINGBEAT_DEVICE bool load_is_aligned() const { return is_interior; }
    WINGBEAT_DEVICE const wk::Pair<Real>* twiddles() const { return table; }

    const Load& load;
    const Store& store;
    bool is_interior;
    const wk::Pair<Real>* table;
  };

  WINGBEAT_DEVICE StftTile(const FrameGrid& grid, const StftArguments& arguments, long long channel)
      : grid_(grid),
        arguments_(arguments),
        samples_(grid, arguments, channel),
        bank_(grid, arguments, channel),
        channel_(channel) {}

  template <class Element>
  static WINGBEAT_DEVICE Element* shared(int at = 0) {
    return reinterpret_cast<Element*>(wk::shared_memory() + at);
  }
  static WINGBEAT_DEVICE Value read(const Real* at) { return {*at, 0}; }
  static WINGBEAT_DEVICE Value read(const wk::Pair<Real>* at) { return wk::read_pair(at); }
  static WINGBEAT_DEVICE void write(Real* at, const Value& value) { *at = value.re; }
  static WINGBEAT_DEVICE void write(wk::Pair<Real>* at, const Value& value) {
    wk::write_pair(at, value);
  }

  /// What a tile derives from it is then not kept in registers from one phase to the next.
  static WINGBEAT_DEVICE unsigned thread() {
    const unsigned number = wk::disguise(wk::thread_index<threads>());
    __builtin_assume(number < threads);
    return number;
  }

  /// Calls `use(i)` for this thread's share of [0, Count).
  template <int Count, int Unrolled, class Use>
  static WINGBEAT_DEVICE void share(const Use& use) {
    const unsigned own = thread();
    WINGBEAT_UNROLL_BY(Unrolled)
    for (int turn = 0; turn < Count; turn += threads) {
      if (turn + threads <= Count || static_cast<int>(own) < Count - turn) use(turn + own);
    }
  }

  /// Calls `use(column, row)` for this thread's share of a grid. It keeps to a column if it can.
  template <unsigned Columns, unsigned Rows, class Use>
  static WINGBEAT_DEVICE void share_columns(const Use& use) {
    constexpr unsigned width = Columns < threads ? Columns : threads;
    constexpr unsigned across = threads / width < Rows ? threads / width : Rows;
    const unsigned own = thread();
    if (own >= width * across) return;
    WINGBEAT_UNROLL_BY(1)
    for (unsigned column = own % width; column < Columns; column += width) {
      WINGBEAT_UNROLL_BY(1)
      for (unsigned row = own / width; row < Rows; row += across) use(column, Rows == 1 ? 0 : row);
    }
  }

  WINGBEAT_DEVICE bool exists(int line) const {
    return static_cast<unsigned>(first_ + line) < static_cast<unsigned>(grid_.frames);
  }
  WINGBEAT_DEVICE bool is_full() const { return first_ >= 0 && first_ + lines <= grid_.frames; }
  WINGBEAT_DEVICE long long first_bin() const { return (channel_ * grid_.frames + first_) * bins; }

  /// Whether a point of a transform is in its window, and if so at `base + step` of that.
  static WINGBEAT_DEVICE bool is_in_window(const wk::Element<>& point, int& step) {
    constexpr int offset = Shape.offset;
    constexpr int length = Shape.fft_length;
    const bool wraps = offset > 0 && point.below(offset);
    step = point.step[0] - offset + (wraps && offset + window > length ? length : 0);
    return wraps ? offset + window > length && point.below(offset + window - length)
                 : point.below(offset + window);
  }

  template <int Sign, bool Repeats, bool StoreShares, class Load, class Store>
  WINGBEAT_DEVICE void transform(const Load& load, const Store& store, bool is_interior) const {
    Io<Repeats, StoreShares, Load, Store> io{
        {}, load, store, is_interior, static_cast<const wk::Pair<Real>*>(arguments_.twiddles)};
    if constexpr (Sign < 0 || complex) {
      wk::TileFft<Spec>::template forward<Sign>(io, wk::shared_memory(), thread());
    } else {
      wk::TileFft<Spec>::template backward<Sign>(io, wk::shared_memory(), thread());
    }
  }

  /// Cuts and transforms the frames, and calls `keep(line, base, step, bin)`.
  template <bool Repeats, bool Shares, class Keep>
  WINGBEAT_DEVICE void analyse(const Keep& keep) const {
    const long long start = grid_.start_of(first_);
    const Source inner = samples_.samples_from(start);
    const auto load = [&](const wk::Element<>& point) WINGBEAT_LAMBDA {
      int step = 0;
      if (!is_in_window(point, step)) return Value{};
      const int frame = first_ + point.line;
      if (!point.aligned) return samples_.tapered(frame, point.base[0] + step);
      return samples_.taper(inner.inside(point.line * hop + point.base[0], step), frame,
                            point.base[0], step);
    };
    const auto store = [&](const wk::Element<>& element, const Value& value) WINGBEAT_LAMBDA {
      const auto store_kept = [&](const wk::Element<>& kept, Value bin) WINGBEAT_LAMBDA {
        if (grid_.scaled) bin = scaled(bin, arguments_.numbers.forward, is_paired(element));
        keep(kept.line, kept.base[0], kept.step[0], bin);
      };
      if constexpr (complex) store_kept(element, value);
      if constexpr (!complex) Half::store(element, value, store_kept);
    };
    const bool is_interior =
        is_full() && start >= 0 && start + ((lines - 1) * hop + window) <= grid_.length;
    transform<-1, Repeats, Shares>(load, store, is_interior);
    if constexpr (Shares) wk::block_barrier();
  }

  /// Transforms what `fetch(element)` gives, and leaves the frames in shared memory.
  template <class Fetch>
  WINGBEAT_DEVICE void synthesise(const Fetch& fetch, bool is_interior) const {
    const auto load = [&](const wk::Element<>& element) WINGBEAT_LAMBDA {
      const auto load_kept = [&](const wk::Element<>& kept) WINGBEAT_LAMBDA {
        return scaled(fetch(kept), arguments_.numbers.backward, is_paired(element));
      };
      if constexpr (complex) return load_kept(element);
      if constexpr (!complex) return Half::load(element, load_kept);
    };
    const auto store = [&](const wk::Element<>& point, const Value& value) WINGBEAT_LAMBDA {
      int step = 0;
      if (!is_in_window(point, step)) return;
      write(shared<Sample>() + wk::forget_range(point.line * frame_pitch + point.base[0]) + step,
            value);
    };
    transform<+1, true, true>(load, store, is_interior);
    wk::block_barrier();
  }

  static WINGBEAT_DEVICE bool is_paired(const wk::Element<>& bin) {
    return !complex && !Half::on_edge(bin);
  }

  template <bool Repeats>
  WINGBEAT_DEVICE void stage_spectra() const {
    analyse<Repeats, true>([](int line, int base, int step, const Value& bin) WINGBEAT_LAMBDA {
      write(shared<wk::Pair<Real>>() + (line * bin_pitch + base) + step, bin);
    });
  }

  WINGBEAT_DEVICE void write_spectra() const {
    auto* rows = static_cast<wk::Pair<Real>*>(arguments_.output) + first_bin();
    if constexpr (Layout.staged) {
      stage_spectra<false>();
      const auto count = static_cast<unsigned>((is_full() ? lines : grid_.frames - first_) * bins);
      share<lines * bins, 64>([&](unsigned i) WINGBEAT_LAMBDA {
        if (i < count) rows[i] = shared<wk::Pair<Real>>()[i + i / bins * (bin_pitch - bins)];
      });
    } else {
      analyse<false, false>([&](int line, int base, int step, const Value& bin) WINGBEAT_LAMBDA {
        if (exists(line)) write(rows + (line * bins + base) + step, bin);
      });
    }
  }

  /// The lanes of a warp take the frames of a filter, so that they loop alike and write in a row.
  WINGBEAT_DEVICE void write_mel() const {
    analyse<false, true>([](int line, int base, int step, const Value& bin) WINGBEAT_LAMBDA {
      (shared<Real>() + (line * bin_pitch + base))[step] = add_power(Real{0}, bin);
    });
    // Two frames share each weight, where a warp still writes whole sectors.
    constexpr int each = lines >= 16 && lines % 2 == 0 ? 2 : 1;
    constexpr int step = lines / each;
    share_columns<step, filters>([&](int line, unsigned filter) WINGBEAT_LAMBDA {
      bank_.template write<each>(filter, first_ + line, shared<Real>() + line * bin_pitch, step,
                                 step * bin_pitch);
    });
  }

  /// Turns the spectra in shared memory into their gradients.
  WINGBEAT_DEVICE void differentiate() const {
    constexpr int slopes_at = Layout.slopes_at;
    Real* slopes = shared<Real>(slopes_at);
    auto* spectra = shared<wk::Pair<Real>>();
    share_columns<lines, filters>([&](int line, unsigned filter) WINGBEAT_LAMBDA {
      slopes[filter * lines + line] =
          bank_.slope(filter, first_ + line, spectra + line * bin_pitch);
    });
    wk::block_barrier();
    share_columns<lines, bins>([&](int line, int k) WINGBEAT_LAMBDA {
      wk::Pair<Real>* bin = spectra + line * bin_pitch + k;
      write(bin, bank_.bin_gradient(read(bin), k, slopes + line, lines));
    });
    wk::block_barrier();
  }

  template <bool Analyses>
  WINGBEAT_DEVICE void write_samples() {
    constexpr int carries_at = Layout.carries_at;
    auto* carries = shared<Sample>(carries_at);
    share<carried, 4>([&](unsigned i) WINGBEAT_LAMBDA { write(carries + i, {}); });
    const int first_written = first_ + early;
    const int end = first_ + arguments_.count;
    WINGBEAT_UNROLL_BY(1)
    for (int turn = 0; first_ < end; first_ += lines, turn = carried - turn) {
      if constexpr (Analyses) {
        stage_spectra<true>();
        differentiate();
        synthesise(
            [](const wk::Element<>& bin) WINGBEAT_LAMBDA {
              return read(shared<wk::Pair<Real>>() + (bin.line * bin_pitch + bin.base[0]) +
                          bin.step[0]);
            },
            true);
      } else {
        const Real* rows = static_cast<const Real*>(arguments_.input) + 2 * first_bin();
        synthesise(
            [&](const wk::Element<>& bin) WINGBEAT_LAMBDA {
              if (!bin.aligned && !exists(bin.line)) return Value{};
              return wk::read_pair_ahead<false>(rows + 2 * (bin.line * bins + bin.base[0]) +
                                                2 * bin.step[0]);
            },
            is_full());
      }
      overlap_add(carries + turn, carries + (carried - turn), first_written);
    }
  }

  /// The frames reach so many hops of samples, each a row. A thread takes a run of a column's rows,
  /// which share their weights; with a long hop it takes all, and their frames are then constants.
  WINGBEAT_DEVICE void overlap_add(const Sample* carry, Sample* next, int first_written) const {
    constexpr int rows = lines + early;
    constexpr int longest = wk::divide_up(rows, wk::divide_up(threads / 2, hop));
    constexpr int runs = wk::divide_up(rows, longest < 24 ? longest : 24);
    constexpr int run = wk::divide_up(rows, runs);
    const bool is_interior = first_ >= early && is_full() && grid_.start_of(first_) >= 0 &&
                             grid_.start_of(first_ + lines) <= grid_.length;
    share_columns<hop, runs>([&](int column, int which) WINGBEAT_LAMBDA {
      const int first = which * run;
      Value sums[run];
      add_frames<runs == 1>(first, column, carry, sums);
      const auto write_run = [&](const auto& write_sample) WINGBEAT_LAMBDA {
        WINGBEAT_UNROLL
        for (int i = 0; i < run; ++i) {
          const int step = (first + i - lines) * hop;
          if (step >= 0 && is_below(column, carried - step)) write(next + column + step, sums[i]);
          if (first + i < lines && first_ + first + i >= first_written) write_sample(i);
        }
      };
      if (is_interior) {
        const Real gain = samples_.gain(first_, column);
        Real* output = samples_.output(grid_.start_of(first_ + first) + column);
        write_run([&](int i) WINGBEAT_LAMBDA {
          samples_.put(output + i * hop * grid_.stride * grid_.width(), sums[i] * gain);
        });
      } else {
        write_run([&](int i)
                      WINGBEAT_LAMBDA { samples_.write(first_ + first + i, column, sums[i]); });
      }
    });
  }

  /// Sums the rows from `first` on, each in the order of its frames.
  template <bool IsAll, int Run>
  WINGBEAT_DEVICE void add_frames(int first, int column, const Sample* carry,
                                  Value (&sums)[Run]) const {
    WINGBEAT_UNROLL
    for (int i = 0; i < Run; ++i) {
      const int step = (first + i) * hop;
      sums[i] = is_below(column, carried - step) ? read(carry + column + step) : Value{};
    }
    const auto add_hop = [&](int number) WINGBEAT_LAMBDA {
      if (!is_below(column, window - number * hop)) return;
      const Real weight = samples_.weight(column, number * hop);
      WINGBEAT_UNROLL
      for (int i = 0; i < Run; ++i) {
        const int line = first + i - number;
        if (line < 0 || line >= lines) continue;
        const Value sample = read(shared<Sample>() + column + (line * frame_pitch + number * hop));
        sums[i] = add_weighted(sums[i], sample, weight);
      }
    };
    if constexpr (IsAll) {
      wk::unroll<early + 1>([&]<int i>() WINGBEAT_LAMBDA { add_hop(early - i); });
    } else {
      const int last = first + Run - 1;
      for (int i = last < early ? last : early; i >= 0 && i > first - lines; --i) add_hop(i);
    }
  }

  /// Most limits are constants that no column reaches, or that all do.
  static WINGBEAT_DEVICE bool is_below(int column, int limit) {
    return limit >= hop || (limit > 0 && column < limit);
  }

  const FrameGrid& grid_;
  const StftArguments& arguments_;
  StftChannel<Source> samples_;
  FilterBank<Real> bank_;
  long long channel_;
  /// The frame of the tile's first line.
  int first_ = 0;
};

}  // namespace wingbeat::gpu
