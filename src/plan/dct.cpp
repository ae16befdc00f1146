#include <new>

#include <wingbeat/cache.hpp>
#include <wingbeat/dct.hpp>
#include <wingbeat/error.hpp>

#include "core/resolve.hpp"
#include "core/text.hpp"

namespace wingbeat::detail {

template <Real T>
std::vector<T> trigonometric(RealKind first, int type, Direction direction, const View& input,
                             std::vector<Extent> shape, const FftOptions& options) {
  if (type < 1 || type > 4) {
    throw InvalidArgument(core::concat("there is no DCT or DST of type ", type, "; use 1 to 4"));
  }
  const auto kind = static_cast<RealKind>(static_cast<int>(first) + type - 1);
  const Problem problem =
      Problem::r2r<T>(std::move(shape), {kind}).direction(direction).norm(options.norm);
  if (const Extent size = problem.input_size(); input.size() != size) {
    core::refuse(problem, core::concat("the input holds ", input.size(),
                                       " elements, and this shape needs ", size));
  }
  const Plan plan = cached_plan(problem, {.device = options.device, .threads = options.threads});
  std::vector<T> output;
  try {
    output.resize(static_cast<std::size_t>(input.size()));
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(core::concat(problem.to_string(), ": out of host memory for the result"));
  }
  plan.execute(input, output);
  return output;
}

template std::vector<float> trigonometric(RealKind, int, Direction, const View&,
                                          std::vector<Extent>, const FftOptions&);
template std::vector<double> trigonometric(RealKind, int, Direction, const View&,
                                           std::vector<Extent>, const FftOptions&);

}  // namespace wingbeat::detail
