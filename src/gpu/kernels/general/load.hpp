#pragma once

#include "gpu/kernels/general/embedding.hpp"

namespace wingbeat::gpu {

/// Fills a general tile's memory from its input, where the first stage cannot read that itself.
template <class Real, Embedding Kind, Access How>
class GeneralLoad {
 public:
  using Value = wk::Complex<Real>;

  WINGBEAT_DEVICE explicit GeneralLoad(const GeneralTile<Real>& tile)
      : tile_(tile), arguments_(tile.arguments), embedding_(tile), memory_(tile) {}

  WINGBEAT_DEVICE void run() const {
    const bool are_samples =
        Kind != Embedding::half_spectrum && arguments_.real && arguments_.pass != Pass::backward;
    tile_.template for_each<How == Access::any ? 1 : transfer_batch>(
        arguments_.input.elements,
        [&](const TilePlace& place) WINGBEAT_LAMBDA { return fetch(point_of(place)); },
        [&](const TilePlace& place, const Value& value) WINGBEAT_LAMBDA {
          Real* element =
              Kind == Embedding::rader
                  ? embedding_.permuted(arguments_.input, place, static_cast<int>(place.index))
                  : tile_.element(place, are_samples);
          tile_.write(element, are_samples, finish(place, value));
        });
  }

 private:
  WINGBEAT_DEVICE Point point_of(const TilePlace& place) const {
    return embedding_.point_of(place, Kind != Embedding::none);
  }

  WINGBEAT_DEVICE bool takes_any_bin() const {
    return How == Access::any && arguments_.input.takes_any_bin;
  }

  WINGBEAT_DEVICE Value fetch(Point point) const {
    int& n = point.index[0];
    if constexpr (Kind == Embedding::half_spectrum) {
      point = embedding_.twin(point, !embedding_.is_kept(n) && !takes_any_bin());
    } else if constexpr (Kind == Embedding::chirp) {
      if (n >= arguments_.full_axis.inputs) return {};
    } else if constexpr (Kind == Embedding::chirp_filter) {
      return {};
    } else if constexpr (Kind == Embedding::rader) {
      if (++n >= embedding_.length()) return {};
      if (embedding_.is_hartley(arguments_.input) && !embedding_.is_kept(n))
        n = embedding_.length() - n;
    }
    return memory_.load(point);
  }

  WINGBEAT_DEVICE Value finish(const TilePlace& place, Value value) const {
    const Point point = point_of(place);
    const int n = point.index[0];
    const FullAxis& whole = arguments_.full_axis;
    if constexpr (Kind == Embedding::none && How == Access::any) {
      if (arguments_.pass != Pass::backward)
        return embedding_.weighted(value, n, arguments_.sign > 0);
    } else if constexpr (Kind == Embedding::half_spectrum) {
      if (takes_any_bin()) return value;
      if (!embedding_.on_edge(n)) return embedding_.is_kept(n) ? value : conj(value);
      if (has_one_axis<How>(arguments_)) return {value.re, 0};
      if (embedding_.twin_is_computed(place)) return value;
      value = (value + conj(memory_.load(embedding_.twin(point)))) * Real{0.5};
    } else if constexpr (Kind == Embedding::chirp) {
      if (n >= whole.inputs) return {};
      if (whole.inputs < whole.length)
        value = embedding_.on_edge(n) ? Value{value.re, 0} : value * 2;
      const Value factor = embedding_.chirp(n);
      return arguments_.input.format == Format::real ? factor * value.re : times(factor, value);
    } else if constexpr (Kind == Embedding::chirp_filter) {
      if (n >= whole.outputs && whole.padded - n >= whole.inputs) return {};
      return conj(embedding_.chirp(n < whole.outputs ? n : static_cast<int>(whole.padded - n)));
    } else if constexpr (Kind == Embedding::rader) {
      if (n == 0) {
        const Value origin = memory_.load({point.line});
        wk::write_pair(embedding_.origin(point.line),
                       arguments_.real ? Value{origin.re, 0} : origin);
      }
      if (!embedding_.is_hartley(arguments_.input) || n >= whole.length - 1) return value;
      const Real odd = value.im * whole.sign;
      value.re = embedding_.is_kept(n + 1) ? value.re - odd : value.re + odd;
    }
    return value;
  }

  const GeneralTile<Real>& tile_;
  const GeneralArguments& arguments_;
  GeneralEmbedding<Real> embedding_;
  GeneralMemory<Real, false, How, Kind != Embedding::half_spectrum> memory_;
};

}  // namespace wingbeat::gpu
