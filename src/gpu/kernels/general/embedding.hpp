#pragma once

#include "gpu/kernels/general/memory.hpp"

namespace wingbeat::gpu {

/// What the load and the store of a general tile know of an `Embedding`. Their arithmetic is that
/// of half_spectrum.hpp, bluestein.hpp and rader.hpp.
template <class Real>
struct GeneralEmbedding {
  using Value = wk::Complex<Real>;

  WINGBEAT_DEVICE explicit GeneralEmbedding(const GeneralTile<Real>& given)
      : tile(given),
        arguments(given.arguments),
        first_position(arguments.partial ? static_cast<int>(given.form(axis_position)) : 0) {}

  WINGBEAT_DEVICE int length() const { return static_cast<int>(arguments.full_axis.length); }

  WINGBEAT_DEVICE Point point_of(const TilePlace& place, bool on_full_axis) const {
    return {place.line(),
            {static_cast<int>(place.index) + (on_full_axis ? first_position : 0),
             static_cast<int>(place.rest & 0xffffU), static_cast<int>(place.rest >> 16U)}};
  }

  /// Without `mirrors` it is the point itself, which costs less than a branch.
  WINGBEAT_DEVICE Point twin(const Point& point, bool mirrors = true) const {
    const auto negated = [&](int k, int n)
                             WINGBEAT_LAMBDA { return mirrors && k != 0 ? n - k : k; };
    return {point.line,
            {negated(point.index[0], length()), negated(point.index[1], arguments.lengths[1]),
             negated(point.index[2], arguments.lengths[2])}};
  }

  WINGBEAT_DEVICE bool is_kept(int k) const { return k <= length() / 2; }
  WINGBEAT_DEVICE bool on_edge(int k) const {
    return k == 0 || 2U * k == static_cast<unsigned>(length());
  }

  WINGBEAT_DEVICE bool twin_is_computed(const TilePlace& place) const {
    const unsigned known = place.index + first_position;
    const auto factor = static_cast<unsigned>(arguments.full_axis.first_factor);
    const unsigned first = arguments.partial
                               ? known - arguments.by_first_factor.divide(known) * factor
                               : place.first_digit();
    return first == 0 || 2 * first == factor;
  }

  WINGBEAT_DEVICE Value chirp(int n) const {
    if (arguments.pass == Pass::convolve) {
      return wk::read_constant(static_cast<const wk::Pair<Real>*>(arguments.trip.sequence) + n);
    }
    // The quotient may be off by one either way.
    const long long order = arguments.chirp.order;
    const long long square = static_cast<long long>(n) * n;
    long long rest = square - static_cast<long long>(square * arguments.over_chirp_order) * order;
    rest += rest < 0 ? order : rest >= order ? -order : 0;
    const Value root = arguments.chirp.template root<Real>(static_cast<unsigned long long>(rest));
    return arguments.full_axis.sign < 0 ? root : conj(root);
  }

  /// A value in the time domain, times its first stage's twiddle if that is a right angle's.
  WINGBEAT_DEVICE Value weighted(const Value& value, int n, bool conjugated) const {
    if (arguments.right_angle_step == 0) return value;
    const auto* table = static_cast<const wk::Pair<Real>*>(arguments.trip.sequence);
    const Value root = wk::read_constant(table + n / arguments.right_angle_step);
    return times(value, conjugated ? conj(root) : root);
  }

  /// Where Rader's permutation has element `index + 1` of the place's line.
  WINGBEAT_DEVICE Real* permuted(const GeneralSide& side, const TilePlace& place, int index) const {
    return &tile.at(place.slot)->re + side.places[index];
  }
  WINGBEAT_DEVICE wk::Pair<Real>* origin(int line) const {
    return tile.at(arguments.origins + line);
  }
  /// Rader's algorithm on real data computes a Hartley transform.
  WINGBEAT_DEVICE bool is_hartley(const GeneralSide& side) const {
    return arguments.real && side.format != Format::real;
  }

  const GeneralTile<Real>& tile;
  const GeneralArguments& arguments;
  int first_position;
};

}  // namespace wingbeat::gpu
