#pragma once

#include <cstddef>
#include <vector>

#include <wingbeat/problem.hpp>

namespace wingbeat::core {

/// One index of a problem. Strides are in elements of their own side, and may be negative.
struct Dimension {
  Extent size = 1;
  Extent input_stride = 0;
  Extent output_stride = 0;

  bool operator==(const Dimension&) const = default;
};

/// Which of an axis's `size` indices one side holds: the first `low` and the last `high`. They lie
/// with no gap, in that order or, where centred, with the last ones first. An input is zero at the
/// other indices, and an output drops them. On a halved side, `size` counts bins.
struct Band {
  Extent size = 1;
  Extent low = 1;
  Extent high = 0;
  bool centered = false;
  /// So many indices after the first are halved on input, or doubled on output.
  Extent paired = 0;

  constexpr Extent held() const { return low + high; }
  /// Every index is held, at its own place and as it is.
  constexpr bool is_whole() const {
    return held() == size && paired == 0 && (!centered || high == 0);
  }
  /// Where an index lies, or -1.
  constexpr Extent place_of(Extent index) const {
    if (index < low) return centered ? high + index : index;
    const Extent among_high = index - (size - high);
    return among_high < 0 ? -1 : among_high + (centered ? 0 : low);
  }
};

/// How one side's elements are stored.
enum class Storage { real, interleaved, split };

enum class Placement {
  /// The input and the output share no memory.
  out_of_place,
  /// Every element is replaced where it lies. In an r2c or a c2r, every line along the
  /// halved axis is: the two sides of a line start at one address and touch no other line.
  in_place,
  /// In place in some other way, so that no output may be written until all the input is read.
  /// The plan layer routes these through workspace, and an engine never sees one.
  overlapping,
};

/// A sound problem in the form that engines plan from: no defaults, and no idle dimensions.
struct Geometry {
  Kind kind = Kind::c2c;
  Precision precision = Precision::f32;
  /// The sign of the exponent, -1 or +1. Every kind comes with either.
  int sign = -1;
  /// The factor on every output.
  long double scale = 1;
  /// The transformed axes, slowest output stride first and without those of length 1; none means a
  /// scaled copy. A halved axis is always present and always last, with its real length as `size`.
  /// An r2r always has an axis, if only one of length 1.
  std::vector<Dimension> axes;
  /// The batch and the other axes, merged where both sides allow, slowest output stride first and
  /// without those of length 1.
  std::vector<Dimension> loops;
  Storage input = Storage::interleaved;
  Storage output = Storage::interleaved;
  Placement placement = Placement::out_of_place;
  StoredType input_stored = StoredType::native;
  StoredType output_stored = StoredType::native;
  /// For r2r, the transform that is computed along each of `axes`, whatever the direction.
  std::vector<RealKind> real_kinds = {};
  bool orthogonalized = false;
  /// One for each of `axes`, or none where that side is whole. The plan layer gives an engine bands
  /// only for a Fourier transform of one axis. A c2c may also have a real input.
  std::vector<Band> input_bands = {};
  std::vector<Band> output_bands = {};

  StoredType stored(bool on_output) const { return on_output ? output_stored : input_stored; }
  /// Whether both sides hold numbers of the precision of the arithmetic.
  bool is_native() const {
    return input_stored == StoredType::native && output_stored == StoredType::native;
  }
  /// Whether a side is other than the kind and the axes say.
  bool is_banded() const {
    return !input_bands.empty() || !output_bands.empty() ||
           (kind == Kind::c2c && input == Storage::real);
  }
};

/// Where one side's elements lie, counted from the start of its view.
struct Footprint {
  /// The offset of element (0, 0, ...): above 0 where a stride is negative.
  Extent origin = 0;
  /// The elements from the lowest address to the highest.
  Extent span = 0;
};

struct Layout {
  Geometry geometry;
  Footprint input;
  Footprint output;
  /// There is nothing to transform, and `geometry` means nothing.
  bool empty = false;
};

/// Checks a problem and puts it in normal form. Throws InvalidArgument, naming the cause.
Layout lay_out(const Problem& problem);

/// What one side holds of one of `axes`, whether or not the geometry is banded.
Band band_of(const Geometry& geometry, bool output, std::size_t axis);

/// Where the elements of one side of a geometry lie.
Footprint footprint_of(const Geometry& geometry, bool output);

/// Whether one side keeps only half of the last axis.
constexpr bool halves(Kind kind) { return kind == Kind::r2c || kind == Kind::c2r; }

constexpr std::size_t real_bytes(Precision precision) {
  return precision == Precision::f32 ? sizeof(float) : sizeof(double);
}

constexpr std::size_t complex_bytes(Precision precision) { return 2 * real_bytes(precision); }

/// The bytes of a real number in the user's arrays.
constexpr std::size_t stored_bytes(Precision precision, StoredType stored) {
  return stored == StoredType::native ? real_bytes(precision) : 2;
}

/// The bins that a real transform of this length keeps.
constexpr Extent half_spectrum(Extent length) { return length / 2 + 1; }

/// The product of the sizes.
inline Extent volume(const std::vector<Dimension>& dimensions) {
  Extent product = 1;
  for (const Dimension& dimension : dimensions) product *= dimension.size;
  return product;
}

}  // namespace wingbeat::core
