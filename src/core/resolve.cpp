#include "core/resolve.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include <wingbeat/error.hpp>

#include "core/element.hpp"
#include "core/text.hpp"

namespace wingbeat::core {
namespace {

/// Sizes saturate here, so that one check at the end finds any overflow on the way.
constexpr Extent too_many = 2 * max_elements;

/// |a b|, or `too_many`.
Extent magnitude(Extent a, Extent b) {
  Extent product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product < -too_many) return too_many;
  return std::min(product < 0 ? -product : product, too_many);
}

void check_enumerations(const Problem& problem) {
  const auto check = [&](auto value, auto last, const char* what) {
    if (static_cast<unsigned>(value) <= static_cast<unsigned>(last)) return;
    refuse(problem, concat(static_cast<int>(value), " is not a value of ", what));
  };
  check(problem.kind(), Kind::r2r, "Kind");
  for (const RealKind kind : problem.real_kinds()) check(kind, RealKind::hartley, "RealKind");
  check(problem.input_stored_type(), StoredType::bf16, "StoredType");
  check(problem.output_stored_type(), StoredType::bf16, "StoredType");
  check(problem.precision(), Precision::f64, "Precision");
  check(problem.direction(), Direction::inverse, "Direction");
  check(problem.norm(), Norm::forward, "Norm");
  check(problem.input_layout(), ComplexLayout::split, "ComplexLayout");
  check(problem.output_layout(), ComplexLayout::split, "ComplexLayout");
}

std::vector<int> resolve_axes(const Problem& problem,
                              const std::optional<std::vector<int>>& listed) {
  const auto rank = static_cast<int>(problem.shape().size());
  if (rank == 0) refuse(problem, "the shape is empty; give at least one length");
  std::vector<int> axes;
  if (!listed) {
    axes.resize(problem.shape().size());
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
  }
  for (const int given : *listed) {
    if (given < -rank || given >= rank) {
      refuse(problem, concat("there is no axis ", given, " in a shape of rank ", rank, "; use ",
                             -rank, " to ", rank - 1));
    }
    const int axis = given < 0 ? given + rank : given;
    if (std::find(axes.begin(), axes.end(), axis) != axes.end()) {
      refuse(problem, concat("axis ", axis, " is repeated; list each axis once"));
    }
    axes.push_back(axis);
  }
  if (axes.empty() && halves(problem.kind())) {
    refuse(problem, "a real transform has no axis to halve; list at least one");
  }
  return axes;
}

void check_lengths(const Problem& problem, const std::vector<int>& axes) {
  if (problem.batch() < 0) {
    refuse(problem, concat("the batch count is ", problem.batch(), "; use 0 or more"));
  }
  Extent elements = std::max<Extent>(problem.batch(), 1);
  int axis = 0;
  for (const Extent length : problem.shape()) {
    const bool transformed = std::find(axes.begin(), axes.end(), axis) != axes.end();
    if (length < (transformed ? 1 : 0)) {
      refuse(problem, concat("axis ", axis, " has length ", length,
                             transformed ? "; a transformed axis needs a length of 1 or more"
                                         : "; use 0 or more"));
    }
    elements = magnitude(elements, std::max<Extent>(length, 1));
    ++axis;
  }
  if (elements > max_elements) {
    refuse(problem, "the number of elements overflows; the limit is 2^54 in all");
  }
}

std::vector<RealKind> resolve_real_kinds(const Problem& problem, const std::vector<int>& axes) {
  std::vector<RealKind> kinds = problem.real_kinds();
  if (problem.kind() != Kind::r2r) {
    if (!kinds.empty()) refuse(problem, "only an r2r problem has real kinds");
    return kinds;
  }
  if (kinds.size() == 1) kinds.assign(axes.size(), problem.real_kinds().front());
  if (kinds.size() != axes.size()) {
    refuse(problem, concat("there are ", kinds.size(), " real kinds for ", axes.size(),
                           " transformed axes; give one such as dct2, or one for each axis"));
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (kinds[i] == RealKind::dct1 && problem.shape()[static_cast<std::size_t>(axes[i])] == 1) {
      refuse(problem, concat("axis ", axes[i], " has length 1; a DCT-I needs 2 or more"));
    }
  }
  return kinds;
}

bool is_forward(const Problem& problem) { return problem.direction() == Direction::forward; }

void check_bands(const Problem& problem, std::size_t axes) {
  if (!is_banded(problem)) return;
  if (problem.kind() != Kind::c2c && (problem.is_centered() || problem.has_real_input())) {
    refuse(problem, "only a c2c can be centered, or be told that its input is real");
  }
  if (problem.is_adjoint() && !halves(problem.kind())) {
    refuse(problem, "only an r2c or a c2r can be told to be an adjoint");
  }
  if (problem.kind() == Kind::r2r) refuse(problem, "an r2r takes neither zero padding nor modes");
  const bool resizes = !problem.padded_from().empty() || !problem.modes().empty();
  if (problem.is_in_place() && (resizes || problem.has_real_input() || problem.is_adjoint())) {
    refuse(problem, "zero padding, modes, real input and adjoints are for transforms out of place");
  }
  if (!problem.modes().empty() && problem.kind() == (is_forward(problem) ? Kind::c2r : Kind::r2c)) {
    refuse(problem, "a forward c2r or an inverse r2c has no modes to keep");
  }
  for (const auto* list : {&problem.padded_from(), &problem.modes()}) {
    if (list->empty() || list->size() == axes) continue;
    refuse(problem,
           concat("the list ", join(*list, ","), " does not have one number for each of the ", axes,
                  " transformed axes"));
  }
}

/// What one side holds of the transformed axis that is listed at `place`, and has `size` indices.
Band band_of(const Problem& problem, bool is_input, std::size_t place, Extent size, bool halved) {
  const bool padded = is_input && !problem.padded_from().empty();
  if (is_input != is_forward(problem) && !problem.modes().empty()) {
    if (padded) refuse(problem, "the modes give the size of the input, so it cannot be padded too");
    const Extent count = problem.modes()[place];
    const Extent most = halved ? size : size / 2;
    if (count < 1 || count > most) {
      refuse(problem, concat("an axis of ", size, halved ? " bins" : " points", " cannot keep ",
                             count, " modes; keep at least 1 and at most ", most));
    }
    return {size, count, halved ? 0 : count, problem.is_centered()};
  }
  const Extent held = padded ? problem.padded_from()[place] : size;
  if (held < 1 || held > size) {
    refuse(problem,
           concat("an axis of ", size, " cannot be padded from ", held, "; use 1 to ", size));
  }
  if (!problem.is_centered()) return {size, held, 0, false};
  if (held < size) refuse(problem, "a centered transform cannot be padded");
  return {size, size - size / 2, size / 2, true};
}

std::vector<Extent> row_major_strides(const std::vector<Extent>& shape) {
  std::vector<Extent> strides(shape.size());
  Extent stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride = magnitude(stride, std::max<Extent>(shape[axis], 1));
  }
  return strides;
}

/// The room that one array takes: its slowest axis in full, with any gap after the last row.
Extent default_distance(const std::vector<Extent>& shape, const std::vector<Extent>& strides) {
  Extent span = 1;
  Extent slowest = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] <= 1) continue;
    span = std::min(span + magnitude(shape[axis] - 1, strides[axis]), too_many);
    slowest = std::max(slowest, magnitude(shape[axis], strides[axis]));
  }
  return std::max(span, slowest);
}

Footprint footprint_of(const ResolvedSide& array) {
  Footprint footprint{.origin = 0, .span = 1};
  const auto extend = [&](Extent size, Extent stride) {
    const Extent reach = magnitude(size - 1, stride);
    footprint.span = std::min(footprint.span + reach, too_many);
    if (stride < 0) footprint.origin = std::min(footprint.origin + reach, too_many);
  };
  extend(array.batch, array.distance);
  for (std::size_t axis = 0; axis < array.shape.size(); ++axis) {
    extend(array.shape[axis], array.strides[axis]);
  }
  return footprint;
}

/// One side as the user gave it.
struct GivenSide {
  const char* name;
  bool is_input;
  bool real;
  ComplexLayout layout;
  const std::optional<std::vector<Extent>>& strides;
  const std::optional<Extent>& distance;
};

ResolvedSide resolve_side(const Problem& problem, const Resolved& resolved,
                          const GivenSide& given) {
  const bool is_split = given.layout == ComplexLayout::split;
  if (given.real && is_split) {
    refuse(problem, concat("the ", given.name, " is real, and only complex data can be split"));
  }
  if (given.strides && given.strides->size() != problem.shape().size()) {
    refuse(problem, concat("there are ", given.strides->size(), " ", given.name,
                           " strides for a shape of rank ", problem.shape().size(),
                           "; give one for each axis"));
  }

  ResolvedSide array;
  array.shape = problem.shape();
  array.batch = problem.batch();
  array.storage = is_split ? Storage::split : Storage::interleaved;
  if (given.real) array.storage = Storage::real;

  if (is_banded(problem)) array.bands.resize(array.shape.size());
  for (std::size_t place = 0; place < resolved.axes.size(); ++place) {
    const auto axis = static_cast<std::size_t>(resolved.axes[place]);
    const bool halved = halves(problem.kind()) && !given.real && place + 1 == resolved.axes.size();
    Extent& size = array.shape[axis];
    if (halved) size = half_spectrum(size);
    if (array.bands.empty()) continue;
    array.bands[axis] = band_of(problem, given.is_input, place, size, halved);
    if (halved && problem.is_adjoint()) array.bands[axis].paired = (problem.shape()[axis] - 1) / 2;
    size = array.bands[axis].held();
  }
  std::vector<Extent> padded = array.shape;
  if (halves(problem.kind()) && given.real && problem.is_in_place()) {
    Extent& size = padded[static_cast<std::size_t>(resolved.axes.back())];
    size = 2 * half_spectrum(size);
  }
  array.strides = given.strides ? *given.strides : row_major_strides(padded);
  array.distance = given.distance ? *given.distance : default_distance(padded, array.strides);

  if (!resolved.empty) array.footprint = footprint_of(array);
  if (array.footprint.span > max_elements) {
    refuse(problem, concat("the offsets of the ", given.name,
                           " overflow; its strides and distance may span 2^54 elements"));
  }
  return array;
}

void check_output_is_distinct(const Problem& problem, const ResolvedSide& output) {
  const Overlap overlap = output.lattice().self_overlap();
  if (overlap == Overlap::no) return;
  std::string layout = concat("strides ", join(output.strides, ","));
  if (output.batch > 1) layout += concat(" and distance ", output.distance);
  refuse(problem, concat(overlap == Overlap::yes ? "the output overlaps itself"
                                                 : "the output may overlap itself",
                         ", with shape ", join(output.shape, "x"), " at ", layout,
                         "; make each stride step over all the axes with smaller ones"));
}

}  // namespace

void refuse(const Problem& problem, const std::string& cause) {
  throw InvalidArgument(concat(problem.to_string(), ": ", cause));
}

Lattice ResolvedSide::lattice() const {
  Lattice addresses;
  addresses.add(width(), 1);
  // The stride of a single element is never used, and may be anything.
  if (batch > 1) addresses.add(batch, distance * width());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) addresses.add(shape[axis], strides[axis] * width());
  }
  return addresses;
}

Resolved::Resolved(const Problem& problem) {
  check_enumerations(problem);
  axes = resolve_axes(problem, problem.axes_);
  check_lengths(problem, axes);
  real_kinds = resolve_real_kinds(problem, axes);
  check_bands(problem, axes.size());
  if (problem.stored_type() != StoredType::native && problem.precision() != Precision::f32) {
    refuse(problem, "data that is stored in 16 bits is computed in float; use precision f32");
  }
  if (problem.is_in_place() && problem.input_stored_type() != problem.output_stored_type()) {
    refuse(problem, "in place, both sides must have one stored type");
  }
  const std::vector<Extent>& shape = problem.shape();
  empty = problem.batch() == 0 || std::find(shape.begin(), shape.end(), 0) != shape.end();

  const auto& in = problem.input_;
  const auto& out = problem.output_;
  input = resolve_side(
      problem, *this,
      {"input", true, !is_complex(problem.input_type()), in.layout, in.strides, in.distance});
  output = resolve_side(
      problem, *this,
      {"output", false, !is_complex(problem.output_type()), out.layout, out.strides, out.distance});
  if (!empty) check_output_is_distinct(problem, output);
}

}  // namespace wingbeat::core
