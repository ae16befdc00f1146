#pragma once

#include "detail/config.hpp"

namespace wingbeat::kernel {
namespace detail {

// In each of these, 0 means that the description does not say.
enum class Kind { c2c = 1, r2c, c2r };
enum class Heading { forward = 1, inverse };
enum class Width { f16 = 1, f32, f64 };
enum class Scope { thread = 1, warp, block, cluster };
enum class Spectrum { natural = 1, packed };
enum class Scaling { ortho = 1, none };

/// Why a description is not supported. `Diagnosis` has a sentence for each.
enum class Fault {
  none,
  no_size,
  two_sizes,
  two_kinds,
  two_directions,
  two_precisions,
  two_scopes,
  two_values,
  not_positive,
  unknown_precision,
  unknown_architecture,
  inverse_r2c,
  forward_c2r,
  cannot_pack,
  no_clusters,
  shared_cluster,
  large_prime_axis,
  unfit_elements,
  too_few_elements,
  too_many_transforms,
  too_large_for_thread,
  too_large_for_warp,
  too_large_for_block,
  too_large_for_cluster,
};

template <class Value>
WINGBEAT_CONSTEXPR void merge(Value& into, Value other, Fault clash, Fault& fault) {
  if (other == Value{}) return;
  if (into != Value{} && into != other) fault = clash;
  into = other;
}

}  // namespace detail

/// What to transform and how: a sum of the values in <wingbeat/kernel.hpp>, in any order. Its
/// members are not part of the interface.
struct Description {
  int rank = 0;
  // Not an array, or nvcc could not launch a kernel template that has an `Fft` as its argument.
  int columns = 1;
  int rows = 1;
  int planes = 1;
  detail::Kind kind = {};
  detail::Heading heading = {};
  detail::Width width = {};
  detail::Scope scope = {};
  detail::Spectrum spectrum = {};
  detail::Scaling scaling = {};
  int architecture = 0;
  int elements = 0;
  int transforms = 0;
  detail::Fault fault = {};
};

WINGBEAT_CONSTEXPR Description operator+(Description a, Description b) {
  using detail::Fault;
  if (b.fault != Fault::none) a.fault = b.fault;
  if (b.rank > 0) {
    if (a.rank > 0) a.fault = Fault::two_sizes;
    a.rank = b.rank;
    a.columns = b.columns;
    a.rows = b.rows;
    a.planes = b.planes;
  }
  detail::merge(a.kind, b.kind, Fault::two_kinds, a.fault);
  detail::merge(a.heading, b.heading, Fault::two_directions, a.fault);
  detail::merge(a.width, b.width, Fault::two_precisions, a.fault);
  detail::merge(a.scope, b.scope, Fault::two_scopes, a.fault);
  detail::merge(a.spectrum, b.spectrum, Fault::two_values, a.fault);
  detail::merge(a.scaling, b.scaling, Fault::two_values, a.fault);
  detail::merge(a.architecture, b.architecture, Fault::two_values, a.fault);
  detail::merge(a.elements, b.elements, Fault::two_values, a.fault);
  detail::merge(a.transforms, b.transforms, Fault::two_values, a.fault);
  return a;
}

namespace detail {

/// More than anything that fits, and small enough that a product of three does not overflow.
constexpr int largest_count = 1 << 20;

WINGBEAT_CONSTEXPR int checked_count(long long count, Fault& fault) {
  if (count < 1) fault = Fault::not_positive;
  return count < 1 ? 1 : count > largest_count ? largest_count : static_cast<int>(count);
}

WINGBEAT_CONSTEXPR bool is_real(const Description& d) {
  return d.kind == Kind::r2c || d.kind == Kind::c2r;
}

WINGBEAT_CONSTEXPR bool is_inverse(const Description& d) {
  return d.kind == Kind::c2r || (d.kind != Kind::r2c && d.heading == Heading::inverse);
}

WINGBEAT_CONSTEXPR long long points_of(const Description& d) {
  return 1LL * d.columns * d.rows * d.planes;
}

/// The columns on the frequency side, in the natural layout.
WINGBEAT_CONSTEXPR int bins_of(const Description& d) {
  return is_real(d) ? d.columns / 2 + 1 : d.columns;
}

/// The description of the transform that undoes this one.
WINGBEAT_CONSTEXPR Description reversed(Description d) {
  d.heading = is_inverse(d) ? Heading::forward : Heading::inverse;
  if (is_real(d)) d.kind = d.kind == Kind::r2c ? Kind::c2r : Kind::r2c;
  return d;
}

}  // namespace detail
}  // namespace wingbeat::kernel
