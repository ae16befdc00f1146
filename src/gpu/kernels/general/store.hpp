#pragma once

#include "gpu/kernels/general/embedding.hpp"

namespace wingbeat::gpu {

/// Writes a general tile's memory to its output, where the last stage cannot do that itself.
template <class Real, Embedding Kind, Access How>
class GeneralStore {
 public:
  using Value = wk::Complex<Real>;

  WINGBEAT_DEVICE explicit GeneralStore(const GeneralTile<Real>& tile)
      : tile_(tile), arguments_(tile.arguments), embedding_(tile), memory_(tile) {}

  WINGBEAT_DEVICE void run() const {
    if constexpr (How == Access::any && Kind == Embedding::half_spectrum) {
      if (arguments_.output.groups > 0) return store_groups();
    }
    tile_.template for_each<How == Access::any ? 1 : transfer_batch>(
        arguments_.output.elements,
        [&](const TilePlace& place) WINGBEAT_LAMBDA { return take(place); },
        [&](const TilePlace& place, const Value& value) WINGBEAT_LAMBDA { store(place, value); });
  }

 private:
  WINGBEAT_DEVICE Value take(const TilePlace& place) const {
    const bool are_samples =
        Kind != Embedding::half_spectrum && arguments_.real && arguments_.pass != Pass::forward;
    if constexpr (Kind == Embedding::rader) {
      const auto element = [&](int k) WINGBEAT_LAMBDA {
        return tile_.read(embedding_.permuted(arguments_.output, place, k - 1), are_samples);
      };
      const int k = static_cast<int>(place.index) + 1;
      if (k >= arguments_.full_axis.outputs) return {};
      if (!embedding_.is_hartley(arguments_.output)) return element(k);
      return bin_of(element(k).re, element(embedding_.length() - k).re);
    }
    return tile_.read(tile_.element(place, are_samples), are_samples);
  }

  WINGBEAT_DEVICE void store(const TilePlace& place, Value value) const {
    Point point = embedding_.point_of(place, Kind != Embedding::none);
    const int n = point.index[0];
    const FullAxis& whole = arguments_.full_axis;
    if constexpr (Kind == Embedding::none && How == Access::any) {
      if (arguments_.pass != Pass::forward) value = embedding_.weighted(value, n, true);
    } else if constexpr (Kind == Embedding::half_spectrum) {
      const bool has_twin = embedding_.twin_is_computed(place);
      if constexpr (How == Access::any) {
        if (arguments_.output.takes_any_bin) {
          return AnyOperator<Real>::store_any(memory_.op(), memory_.site_of(point),
                                              memory_.scaled(value), has_twin);
        }
      }
      const bool is_kept = embedding_.is_kept(n);
      if (!is_kept && has_twin) return;
      point = embedding_.twin(point, !is_kept);
      value.im = is_kept ? value.im : -value.im;
      if (has_one_axis<How>(arguments_)) {
        value.im = embedding_.on_edge(n) ? 0 : value.im;
      } else if (embedding_.on_edge(n) && !has_twin) {
        memory_.store(embedding_.twin(point), conj(value));
      }
    } else if constexpr (Kind == Embedding::chirp) {
      if (n >= whole.outputs) return;
      value = times(value, embedding_.chirp(n));
      if (whole.outputs < whole.length && embedding_.on_edge(n)) value.im = 0;
    } else if constexpr (Kind == Embedding::rader) {
      if (n == 0) {
        const Value origin = wk::read_pair(embedding_.origin(point.line));
        memory_.store({point.line}, embedding_.is_hartley(arguments_.output)
                                        ? bin_of(origin.re, origin.re)
                                        : origin);
      }
      if (++point.index[0] >= whole.outputs) return;
    }
    memory_.store(point, value);
  }

  /// From a Hartley transform at k and -k.
  WINGBEAT_DEVICE Value bin_of(Real own, Real other) const {
    return {own / 2 + other / 2, (own / 2 - other / 2) * arguments_.full_axis.sign};
  }

  WINGBEAT_DEVICE void store_groups() const {
    const unsigned groups = arguments_.output.groups;
    WINGBEAT_UNROLL_BY(1)
    for (unsigned count = tile_.thread; count < groups * tile_.lines; count += tile_.threads()) {
      const auto line = static_cast<int>(count / groups);
      AnyOperator<Real>::store_group(memory_.op(), memory_.site_of({line}), count % groups,
                                     [&](int column, int row, int plane) WINGBEAT_LAMBDA {
                                       return memory_.scaled(bin_at({line, {column, row, plane}}));
                                     });
    }
  }

  /// Any bin of the half spectrum, of which the tile may have only the twin.
  WINGBEAT_DEVICE Value bin_at(Point point) const {
    const GeneralStage& first = arguments_.stages[0];
    const auto on_axis = [&](int axis) WINGBEAT_LAMBDA {
      return axis == 0 ? point.index[0] : axis == 1 ? point.index[1] : point.index[2];
    };
    const bool is_real = arguments_.one_axis && embedding_.on_edge(point.index[0]);
    const bool mirrored = on_axis(first.axis) % first.radix > first.radix / 2;
    if (mirrored) point = embedding_.twin(point);
    int slot = point.line * arguments_.line_pitch;
    WINGBEAT_UNROLL_BY(1)
    for (int s = 0; s < arguments_.stage_count; ++s) {
      const GeneralStage& stage = arguments_.stages[s];
      slot += on_axis(stage.axis) / stage.known % stage.radix * stage.pitch;
    }
    const Value value = wk::read_pair(tile_.at(slot));
    return {value.re, is_real ? 0 : mirrored ? -value.im : value.im};
  }

  const GeneralTile<Real>& tile_;
  const GeneralArguments& arguments_;
  GeneralEmbedding<Real> embedding_;
  GeneralMemory<Real, true, How, Kind != Embedding::half_spectrum> memory_;
};

}  // namespace wingbeat::gpu
