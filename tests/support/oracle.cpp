#include "support/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

namespace wingbeat::test {
namespace {

Extent product(std::span<const Extent> lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), Extent{1}, std::multiplies<>());
}

struct Array {
  std::vector<Extent> shape;
  Values values;
};

/// Transforms each line along `axis` at `length`, and keeps its first `kept` results. A shorter
/// line is half of a Hermitian one.
void transform_axis(Array& array, std::size_t axis, Extent length, Extent kept, bool inverse) {
  const Extent given = array.shape[axis];
  const Extent outer = product(std::span(array.shape).first(axis));
  const Extent inner = product(std::span(array.shape).subspan(axis + 1));
  const auto signed_as_forward = [&](Value value) { return inverse ? std::conj(value) : value; };
  Values result(static_cast<std::size_t>(outer * kept * inner));
  Values line(static_cast<std::size_t>(length));
  for (Extent i = 0; i < outer; ++i) {
    for (Extent j = 0; j < inner; ++j) {
      const Value* source = array.values.data() + i * given * inner + j;
      for (Extent k = 0; k < given; ++k) line[k] = signed_as_forward(source[k * inner]);
      for (Extent k = given; k < length; ++k) line[k] = std::conj(line[length - k]);
      transform_line(line);
      Value* target = result.data() + i * kept * inner + j;
      for (Extent k = 0; k < kept; ++k) target[k * inner] = signed_as_forward(line[k]);
    }
  }
  array.shape[axis] = kept;
  array.values = std::move(result);
}

/// The index of each element that one side holds on a transformed axis, of `size` in all.
std::vector<Extent> held_indices(const Problem& problem, bool input, std::size_t place, Extent size,
                                 Extent held) {
  const bool halved =
      problem.kind() == (input ? Kind::c2r : Kind::r2c) && place + 1 == problem.axes().size();
  const bool has_modes =
      !problem.modes().empty() && input == (problem.direction() == Direction::inverse);
  std::vector<Extent> indices(static_cast<std::size_t>(held));
  for (Extent i = 0; Extent & index : indices) {
    const Extent frequency = problem.is_centered()                   ? i - held / 2
                             : has_modes && !halved && i >= held / 2 ? i - held
                                                                     : i;
    index = (frequency + size) % size;
    ++i;
  }
  return indices;
}

/// Spreads what an axis holds over `size` places, with zeros between; or gathers it from them.
void resize_axis(Array& array, std::size_t axis, const std::vector<Extent>& indices, Extent size,
                 bool spreads) {
  const Extent held = std::ssize(indices);
  const Extent outer = product(std::span(array.shape).first(axis));
  const Extent inner = product(std::span(array.shape).subspan(axis + 1));
  array.shape[axis] = spreads ? size : held;
  Values result(static_cast<std::size_t>(product(array.shape)));
  for (Extent i = 0; i < outer * held; ++i) {
    const Extent among_all = i / held * size + indices[static_cast<std::size_t>(i % held)];
    std::copy_n(array.values.begin() + (spreads ? i : among_all) * inner, inner,
                result.begin() + (spreads ? among_all : i) * inner);
  }
  array.values = std::move(result);
}

/// Scales the bins of a half spectrum that are not their own mirror images.
void scale_pairs(Array& array, std::size_t axis, Extent length, long double factor) {
  const Extent inner = product(std::span(array.shape).subspan(axis + 1));
  for (Extent i = 0; Value & value : array.values) {
    if (2 * (i++ / inner % array.shape[axis]) % length != 0) value *= factor;
  }
}

long double transform_size(const Problem& problem) {
  long double size = 1;
  for (const int axis : problem.axes()) size *= problem.shape()[static_cast<std::size_t>(axis)];
  return size;
}

long double scale_of(const Problem& problem) {
  const bool inverse = problem.direction() == Direction::inverse;
  if (problem.norm() == Norm::ortho) return 1 / std::sqrt(transform_size(problem));
  if (problem.norm() == (inverse ? Norm::backward : Norm::forward)) {
    return 1 / transform_size(problem);
  }
  return 1;
}

}  // namespace

Extent input_count(const Problem& problem) {
  return problem.batch() * product(problem.input_shape());
}

Extent output_count(const Problem& problem) {
  return problem.batch() * product(problem.output_shape());
}

Values reference(const Problem& problem, Values input) {
  Array array{problem.input_shape(), std::move(input)};
  array.shape.insert(array.shape.begin(), problem.batch());
  const std::vector<Extent> output_shape = problem.output_shape();
  // The halved axis is listed last, which is when c2r needs it and will do for r2c.
  const std::vector<int> axes = problem.axes();
  for (std::size_t place = 0; place < axes.size(); ++place) {
    const auto axis = static_cast<std::size_t>(axes[place]);
    const Extent length = problem.shape()[axis];
    const auto size_of = [&](Kind halving) {
      return problem.kind() == halving && place + 1 == axes.size() ? length / 2 + 1 : length;
    };
    const auto resize = [&](bool before, Extent size, Extent held) {
      if (held == size && !problem.is_centered()) return;
      resize_axis(array, axis + 1, held_indices(problem, before, place, size, held), size, before);
    };
    resize(true, size_of(Kind::c2r), array.shape[axis + 1]);
    const bool is_weighted = problem.is_adjoint() && place + 1 == axes.size();
    if (is_weighted && problem.kind() == Kind::c2r) scale_pairs(array, axis + 1, length, 0.5);
    transform_axis(array, axis + 1, length, size_of(Kind::r2c),
                   problem.direction() == Direction::inverse);
    if (is_weighted && problem.kind() == Kind::r2c) scale_pairs(array, axis + 1, length, 2);
    resize(false, size_of(Kind::r2c), output_shape[axis]);
  }
  const long double scale = scale_of(problem);
  for (Value& value : array.values) {
    // The imaginary parts of DC and Nyquist reach only the imaginary part of the result.
    if (problem.kind() == Kind::c2r) value.imag(0);
    value *= scale;
  }
  return std::move(array.values);
}

double error_bound(const Problem& problem) {
  const double unit = problem.precision() == Precision::f32 ? 0x1p-24 : 0x1p-53;
  return 2.5 * unit * std::sqrt(1 + std::log2(static_cast<double>(transform_size(problem))));
}

double relative_error(std::span<const Value> actual, std::span<const Value> expected) {
  if (actual.size() != expected.size()) return std::numeric_limits<double>::quiet_NaN();
  const auto square = [](Value z) { return z.real() * z.real() + z.imag() * z.imag(); };
  long double error = 0;
  long double energy = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    error += square(actual[i] - expected[i]);
    energy += square(expected[i]);
  }
  return error == 0 ? 0 : static_cast<double>(std::sqrt(error / energy));
}

}  // namespace wingbeat::test
