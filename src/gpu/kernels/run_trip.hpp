#pragma once

#include "gpu/kernels/bluestein.hpp"
#include "gpu/kernels/rader.hpp"
#include "gpu/kernels/staged_side.hpp"
#include "wingbeat/kernel/detail/half_spectrum.hpp"
#include "wingbeat/kernel/detail/tile_fft.hpp"

namespace wingbeat::gpu {

/// One tile of a trip: joins its two sides to the in-kernel FFT. `Spec` has the types `Real`,
/// `Load` and `Store`, and the constants `trip` and `tile`.
template <class Spec>
class TripTile : public wk::TileIo {
 public:
  using Real = typename Spec::Real;
  using Value = wk::Complex<Real>;

  static constexpr bool load_shares = Spec::trip.input.staged;
  static constexpr bool store_shares = Spec::trip.output.staged;
  static constexpr bool tabled = Spec::trip.tabled;
  static constexpr bool starts_right_angle = Spec::trip.starts_right_angle();
  template <int Stage>
  static constexpr int halvings = Spec::trip.halvings[Stage];
  static constexpr bool averages_edges = Spec::trip.input.embedding == Embedding::half_spectrum;

  WINGBEAT_DEVICE TripTile(const TripArguments& arguments, unsigned tile)
      : arguments_(arguments),
        lines_(tile, arguments.lines),
        input_(arguments, lines_),
        output_(arguments, lines_) {}

  WINGBEAT_DEVICE void run() {
    const unsigned thread = wk::thread_index<Spec::trip.tile.threads>();
    void* shared = wk::shared_memory();
    if constexpr (load_shares) {
      StagedSide<Spec, false>(shared).fill(input_, thread);
      barrier();
    }
    if constexpr (Spec::trip.pass == Pass::forward) {
      wk::TileFft<Spec>::template forward<Spec::trip.sign>(*this, shared, thread);
    } else if constexpr (Spec::trip.pass == Pass::backward) {
      wk::TileFft<Spec>::template backward<Spec::trip.sign>(*this, shared, thread);
    } else {
      wk::TileFft<Spec>::convolve(*this, shared, thread);
    }
    if constexpr (store_shares && Spec::Store::groups > 0 &&
                  Spec::trip.output.embedding == Embedding::half_spectrum) {
      barrier();
      StagedSide<Spec, true>(shared).drain_groups(output_, wk::disguise(thread));
    } else if constexpr (store_shares) {
      barrier();
      StagedSide<Spec, true>(shared).drain(output_, wk::disguise(thread));
    }
  }

  WINGBEAT_DEVICE bool load_is_aligned() const { return load_shares || input_.is_aligned(); }
  WINGBEAT_DEVICE bool store_is_aligned() const { return store_shares || output_.is_aligned(); }

  WINGBEAT_DEVICE const wk::Pair<Real>* twiddles() const {
    return static_cast<const wk::Pair<Real>*>(arguments_.twiddles);
  }

  template <int Axis>
  WINGBEAT_DEVICE auto carried(int line) const {
    using Result = wk::UnsignedBelow<Spec::trip.tile.carried[Axis]>;
    constexpr Result first = Axis == 0 && Spec::trip.right_angle;
    return first + lines_.template form<carried_frequency + Axis, Result>(line);
  }

  WINGBEAT_DEVICE Value load(const wk::Element<>& element) const {
    constexpr Embedding embedding = Spec::trip.input.embedding;
    const auto memory = side<load_shares, false>(input_);
    if constexpr (embedding == Embedding::half_spectrum && !load_shares &&
                  Spec::Load::takes_any_bin) {
      return memory.load_any(on_full_axis(element));
    } else if constexpr (embedding == Embedding::half_spectrum) {
      return Half::load(on_full_axis(element),
                        [&](const auto& kept) WINGBEAT_LAMBDA { return memory.load(kept); });
    } else if constexpr (embedding == Embedding::chirp) {
      return Bluestein<Spec>::load(memory, arguments_.sequence, on_full_axis(element));
    } else if constexpr (embedding == Embedding::chirp_filter) {
      return Bluestein<Spec>::filter_sample(on_full_axis(element));
    } else if constexpr (embedding == Embedding::rader) {
      return rader().load(memory, element);
    } else {
      return memory.load(element);
    }
  }

  WINGBEAT_DEVICE Value load_twin(wk::Element<> element) const {
    element.aligned = input_.is_aligned();
    return conj(input_.load(Half::twin(element)));
  }

  WINGBEAT_DEVICE Value filter(const wk::Element<>& element, const Value& bin) const {
    const auto at = on_full_axis(element);
    if constexpr (Spec::trip.input.embedding == Embedding::none &&
                  is_operator<typename Spec::Store>) {
      return times(bin, output_.factor(element));
    } else if constexpr (Spec::trip.input.embedding == Embedding::rader) {
      return rader().filter(element, bin,
                            table_entry<Real>(arguments_.filter, at.base[0], at.step[0]));
    } else {
      return times(bin, table_entry<Real>(arguments_.filter, at.base[0], at.step[0]));
    }
  }

  WINGBEAT_DEVICE void store(const wk::Element<>& element, const Value& value) const {
    constexpr Embedding embedding = Spec::trip.output.embedding;
    const auto memory = side<store_shares, true>(output_);
    if constexpr (embedding == Embedding::half_spectrum && !store_shares &&
                  Spec::Store::takes_any_bin) {
      memory.store_any(on_full_axis(element), value);
    } else if constexpr (embedding == Embedding::half_spectrum) {
      Half::store(on_full_axis(element), value,
                  [&](const auto& kept, const Value& bin)
                      WINGBEAT_LAMBDA { memory.store(kept, bin); });
    } else if constexpr (embedding == Embedding::chirp) {
      Bluestein<Spec>::store(memory, arguments_.sequence, on_full_axis(element), value);
    } else if constexpr (embedding == Embedding::rader) {
      rader().store(memory, element, value);
    } else {
      memory.store(element, value);
    }
  }

 private:
  using Half = wk::HalfSpectrum<Spec::trip.full_axis.length, Spec::trip.tile.length(1),
                                Spec::trip.tile.length(2)>;

  template <bool Staged, bool IsOutput>
  static WINGBEAT_DEVICE auto side(const GlobalSide<Spec, IsOutput>& global) {
    if constexpr (Staged) {
      return StagedSide<Spec, IsOutput>(wk::shared_memory());
    } else {
      return global;
    }
  }

  WINGBEAT_DEVICE Rader<Spec> rader() const {
    constexpr int offset = Spec::trip.origin_offset;
    return {static_cast<const unsigned short*>(arguments_.sequence),
            reinterpret_cast<wk::Pair<Real>*>(wk::shared_memory() + offset)};
  }

  /// The element with its index on the whole axis, of which the tile may have only a piece.
  WINGBEAT_DEVICE auto on_full_axis(const wk::Element<>& element) const {
    constexpr FullAxis whole = Spec::trip.full_axis;
    constexpr long long reach = whole.padded > whole.length ? whole.padded : whole.length;
    if constexpr (reach < 2LL * Spec::trip.tile.length(0)) {
      return element;
    } else {
      using Index = wk::IndexBelow<reach + 1>;
      constexpr Index weight = whole.weight;
      constexpr unsigned first_factor = whole.first_factor;
      const auto position = lines_.template form<axis_position, wk::UnsignedBelow<reach + 1>>(
          lines_.clamp(element.line));
      wk::Element<Index> result;
      result.line = element.line;
      result.aligned = element.aligned;
      result.base[0] = static_cast<Index>(position) + element.base[0] * weight;
      result.step[0] = element.step[0] * weight;
      result.span[0] = element.span[0] * weight;
      result.twin_is_computed = 2 * (position % first_factor) % first_factor == 0;
      return result;
    }
  }

  const TripArguments& arguments_;
  Lines<Spec> lines_;
  GlobalSide<Spec, false> input_;
  GlobalSide<Spec, true> output_;
};

template <class Spec>
WINGBEAT_DEVICE void run_trip(const TripArguments& arguments) {
  const Prefetch& later = arguments.prefetch;
  if (wk::thread_number() == 0 && later.share > 0) {
    const auto edge = [&](long long block) WINGBEAT_LAMBDA {
      const long long at = block * later.share;
      return (at < later.bytes ? at : later.bytes) & -Prefetch::unit;
    };
    const long long first = edge(wk::block_index());
    const auto length = static_cast<unsigned>(edge(wk::block_index() + 1LL) - first);
    if (length > 0) wk::prefetch(later.start + first, length);
  }
  TripTile<Spec>(arguments, wk::block_index() / Spec::tile.blocks).run();
}

}  // namespace wingbeat::gpu
