// Sizes and offsets past 32 bits. These need about 60 GiB of the target's memory.

#include <algorithm>
#include <cstddef>
#include <numbers>
#include <vector>

#include "support/conformance.hpp"
#include "support/streamed.hpp"

namespace wingbeat::test {
namespace {

using Huge = Conformance;
using Piece = std::span<std::complex<double>>;

TEST_F(Huge, LengthOfTwoToThe31) {
  constexpr Extent length = Extent{1} << 31;
  const Problem problem = Problem::c2c<float>({length});
  const Transform transform = target().plan(problem, target().options());
  StreamedArray input(target(), length);
  StreamedArray output(target(), length);
  input.fill([](Extent first, Piece piece) {
    std::fill(piece.begin(), piece.end(), 0);
    if (first == 0) piece[1] = 1;
  });
  output.fill_with_nan();
  transform.execute(input.view(), output.view(), {});

  const auto root = [](Extent k) {
    return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / length);
  };
  std::vector<std::complex<double>> steps;
  const Signal roots = [&](Extent first, Piece piece) {
    while (steps.size() < piece.size()) steps.push_back(root(std::ssize(steps)));
    const std::complex<double> start = root(first);
    for (std::size_t i = 0; i < piece.size(); ++i) piece[i] = start * steps[i];
  };
  EXPECT_LE(output.error_from(roots), error_bound(problem));
}

TEST_F(Huge, BatchOfOverTwoToThe31Elements) {
  const Problem problem = Problem::c2c<float>({900, 900, 900}).batch(3).in_place();
  const SeparablePair pair = separable_pair(problem, 1);
  StreamedArray data(target(), problem.input_size());
  data.fill(pair.input);
  target().plan(problem, target().options()).execute(data.view(), data.view(), {});
  EXPECT_LE(data.error_from(pair.output), error_bound(problem));
  target().plan(problem.inverse(), target().options()).execute(data.view(), data.view(), {});
  EXPECT_LE(data.error_from(pair.input), 2 * error_bound(problem));
}

}  // namespace
}  // namespace wingbeat::test
