#include "support/random.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace wingbeat::test {
namespace {

bool is_prime(Extent n) {
  for (Extent divisor = 2; divisor * divisor <= n; ++divisor) {
    if (n % divisor == 0) return false;
  }
  return n > 1;
}

bool is_smooth(Extent n) {
  for (const Extent prime : {2, 3, 5, 7}) {
    while (n % prime == 0) n /= prime;
  }
  return n == 1;
}

template <class Item>
void shuffle(Random& random, std::vector<Item>& items) {
  for (Extent i = std::ssize(items) - 1; i > 0; --i) {
    std::iter_swap(items.begin() + i, items.begin() + random.between(0, i));
  }
}

template <class Index>
std::vector<Index> count_to(std::size_t count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), Index{0});
  return indices;
}

Problem random_transform(Random& random, Extent max_elements) {
  const auto kind = static_cast<Kind>(random.between(0, 2));
  const auto precision = static_cast<Precision>(random.between(0, 1));
  const Extent rank = random.one_in(8) ? random.between(4, 5) : random.between(1, 3);
  const Extent batch =
      random.one_in(2) ? 1 : random_length(random, 1, std::min<Extent>(max_elements, 40));
  std::vector<Extent> shape;
  Extent room = max_elements / batch;
  for (Extent left = rank; left > 0; --left) {
    // An axis takes at most a little over its share, so that the last ones are not all 1.
    const double share = std::min(1.0, 1.5 / static_cast<double>(left));
    const auto most = static_cast<Extent>(std::pow(static_cast<double>(room), share));
    shape.push_back(random_length(random, 1, std::max<Extent>(most, 1)));
    room /= shape.back();
  }
  shuffle(random, shape);

  Problem problem = Problem(kind, precision, shape)
                        .batch(batch)
                        .direction(static_cast<Direction>(random.between(0, 1)));
  problem = problem.norm(static_cast<Norm>(random.between(0, 2)));
  if (random.one_in(2)) return problem;
  std::vector<int> axes = count_to<int>(shape.size());
  shuffle(random, axes);
  const bool is_copy = kind == Kind::c2c && random.one_in(12);
  axes.resize(is_copy ? 0 : static_cast<std::size_t>(random.between(1, rank)));
  return problem.axes(axes);
}

struct Strides {
  std::vector<Extent> axes;
  Extent distance;
};

Strides random_strides(Random& random, std::vector<Extent> shape, Extent batch, bool may_repeat) {
  shape.insert(shape.begin(), batch);
  std::vector<std::size_t> order = count_to<std::size_t>(shape.size());
  std::reverse(order.begin(), order.end());
  if (random.one_in(2)) shuffle(random, order);

  std::vector<Extent> strides(shape.size());
  Extent step = random.one_in(4) ? random.between(2, 3) : 1;
  for (const std::size_t axis : order) {
    strides[axis] = random.one_in(5) ? -step : step;
    if (may_repeat && random.one_in(12)) strides[axis] = 0;
    step *= shape[axis];
    if (random.one_in(3)) step += random.between(1, 5);
  }
  return {{strides.begin() + 1, strides.end()}, strides[0]};
}

Problem with_random_bands(Random& random, Problem problem) {
  const bool complex = problem.kind() == Kind::c2c;
  const bool forward = problem.direction() == Direction::forward;
  const std::vector<int> axes = problem.axes();
  const std::vector<Extent> inputs = problem.input_shape();
  std::vector<Extent> lengths;
  std::vector<Extent> modes;
  for (const int& axis : axes) {
    const auto some = [&](Extent most) {
      return random.one_in(4) ? most : random.between(1, std::max<Extent>(most, 1));
    };
    lengths.push_back(some(inputs[static_cast<std::size_t>(axis)]));
    const bool halved = !complex && &axis == &axes.back();
    modes.push_back(some(problem.shape()[static_cast<std::size_t>(axis)] / 2 + (halved ? 1 : 0)));
  }
  problem = problem.real_input(complex && random.one_in(3)).centered(complex && random.one_in(2));
  problem = problem.adjoint(!complex && random.one_in(3));
  const bool may_keep = std::ranges::count(modes, 0) == 0 &&
                        problem.kind() != (forward ? Kind::c2r : Kind::r2c) &&
                        std::ranges::count(problem.shape(), 1) == 0;
  if (may_keep && random.one_in(2)) problem = problem.modes(modes);
  const bool may_pad = !problem.is_centered() && (forward || problem.modes().empty());
  if (may_pad && (problem.modes().empty() || random.one_in(2)))
    problem = problem.padded_from(lengths);
  // The error of a few values says little.
  return output_count(problem) < 32 ? problem.batch(32) : problem;
}

Problem with_random_layout(Random& random, Problem problem) {
  const bool in_place = random.one_in(3) && problem.modes().empty() &&
                        problem.padded_from().empty() && !problem.has_real_input() &&
                        !problem.is_adjoint();
  // Most in-place problems replace each element or line where it lies; the others are overlapping.
  const bool mirrored = in_place && !random.one_in(4);
  problem = problem.in_place(in_place);
  if (mirrored && problem.kind() != Kind::c2c) return problem;

  const Strides input = random_strides(random, problem.input_shape(), problem.batch(), !mirrored);
  const Strides output =
      mirrored ? input : random_strides(random, problem.output_shape(), problem.batch(), false);
  const bool strided_input = random.one_in(2);
  if (strided_input) problem = problem.input_strides(input.axes).input_distance(input.distance);
  if (mirrored ? strided_input : random.one_in(2)) {
    problem = problem.output_strides(output.axes).output_distance(output.distance);
  }

  const bool split_input =
      problem.kind() != Kind::r2c && !problem.has_real_input() && random.one_in(6);
  if (split_input) problem = problem.input_layout(ComplexLayout::split);
  if (problem.kind() != Kind::c2r && (mirrored ? split_input : random.one_in(6))) {
    problem = problem.output_layout(ComplexLayout::split);
  }
  return problem;
}

}  // namespace

Values random_input(const Problem& problem, std::uint64_t seed) {
  Random random(seed);
  const bool single = problem.precision() == Precision::f32;
  const auto draw = [&]() -> long double {
    const double number = 2 * random.fraction() - 1;
    return single ? static_cast<float>(number) : number;
  };
  Values values(static_cast<std::size_t>(input_count(problem)));
  for (Value& value : values) {
    value.real(draw());
    if (problem.kind() != Kind::r2c && !problem.has_real_input()) value.imag(draw());
  }
  return values;
}

Extent random_length(Random& random, Extent low, Extent high) {
  const double ratio = static_cast<double>(high + 1) / static_cast<double>(low);
  const auto drawn =
      std::clamp(static_cast<Extent>(static_cast<double>(low) * std::pow(ratio, random.fraction())),
                 low, high);
  Extent length = drawn;
  switch (random.between(0, 4)) {
    case 0:
      length = static_cast<Extent>(std::bit_floor(static_cast<std::uint64_t>(length)));
      break;
    case 1:
      while (!is_smooth(length)) --length;
      break;
    case 2:
      while (length > 1 && !is_prime(length)) --length;
      break;
    default:
      break;
  }
  return length >= low ? length : drawn;
}

Case random_case(std::uint64_t seed, Extent max_elements, bool banded) {
  Random random(seed);
  Problem problem = random_transform(random, max_elements);
  problem = with_random_layout(random, banded ? with_random_bands(random, problem) : problem);
  const auto offset = [&] { return random.one_in(3) ? static_cast<int>(random.between(1, 7)) : 0; };
  return {std::move(problem),
          {.seed = seed,
           .input_offset = offset(),
           .output_offset = offset(),
           .may_overwrite_input = random.one_in(4)}};
}

}  // namespace wingbeat::test
