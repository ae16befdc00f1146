#include "compat/fftw/arranged_plan.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include <wingbeat/cache.hpp>
#include <wingbeat/error.hpp>

#include "core/element.hpp"

namespace wingbeat::fftw {
namespace {

/// The real numbers in one element of a view.
Extent width_of(const Tensor& side, bool split) { return side.complex && !split ? 2 : 1; }

/// Whether a side lies as a `Problem` has it by default, given the elements in its last row.
bool is_row_major(const Tensor& side, Extent width, Extent last_row) {
  Extent expected = width;
  for (std::size_t i = side.dims.size(); i-- > 0;) {
    const auto [length, stride] = side.dims[i];
    if (length > 1 && stride != expected) return false;
    const Extent room = i + 1 == side.dims.size() ? last_row : length;
    if (__builtin_mul_overflow(expected, room, &expected)) return false;
  }
  return true;
}

std::vector<Extent> strides_of(std::span<const Iodim> dims, Extent width) {
  std::vector<Extent> strides(dims.size());
  std::ranges::transform(dims, strides.begin(), [&](Iodim dim) { return dim.stride / width; });
  return strides;
}

}  // namespace

Arrangement::Arrangement(const Request& request, Arrays arrays) {
  const auto paired = [&](const Tensor& side, const Parts& parts) {
    return side.even_strides && parts.imaginary - parts.real == real_bytes(request.precision);
  };
  const auto either_paired = [&](const Arrays& both) {
    return paired(request.input, both.input) || paired(request.output, both.output);
  };
  swapped = request.kind == Kind::c2c && !either_paired(arrays) && either_paired(arrays.swapped());
  if (swapped) arrays = arrays.swapped();
  split_input = request.input.complex && !paired(request.input, arrays.input);
  split_output = request.output.complex && !paired(request.output, arrays.output);
  // The views of an in-place plan start at one address.
  in_place = arrays.input.real == arrays.output.real &&
             request.input.below == request.output.below &&
             (!split_input || !split_output || arrays.input.imaginary == arrays.output.imaginary);
}

// Only what differs from the default is set, so that the problem has its shortest spelling.
Problem problem_of(const Request& request, const Arrangement& arrangement) {
  // The first loop is the batch, and any others are axes that are not transformed.
  const std::size_t batched = std::min<std::size_t>(request.loops, 1);
  const std::vector<Iodim>& dims = request.full_side().dims;
  std::vector<Extent> shape(dims.size() - batched);
  std::ranges::transform(std::span(dims).subspan(batched), shape.begin(), &Iodim::length);

  Problem problem(request.kind, request.precision, std::move(shape));
  if (batched > 0) problem = problem.batch(dims.front().length);
  if (request.loops > 1) {
    std::vector<int> axes(dims.size() - request.loops);
    std::iota(axes.begin(), axes.end(), static_cast<int>(request.loops) - 1);
    problem = problem.axes(std::move(axes));
  }
  if (request.kind == Kind::r2r) problem = problem.real_kinds(request.real_kinds);
  if (arrangement.swapped) problem = problem.inverse();
  // FFTW scales neither direction.
  if (problem.direction() == Direction::inverse) problem = problem.norm(Norm::forward);
  if (arrangement.in_place) problem = problem.in_place();
  if (arrangement.split_input) problem = problem.input_layout(ComplexLayout::split);
  if (arrangement.split_output) problem = problem.output_layout(ComplexLayout::split);

  const auto lay_out = [&](const Tensor& side, bool split,
                           Problem (Problem::*set_strides)(std::vector<Extent>) const,
                           Problem (Problem::*set_distance)(Extent) const) {
    const Extent width = width_of(side, split);
    const Extent row = side.dims.back().length;
    const bool padded = arrangement.in_place && request.halves() && !side.complex;
    if (is_row_major(side, width, padded ? 2 * (row / 2 + 1) : row)) return;
    problem = (problem.*set_strides)(strides_of(std::span(side.dims).subspan(batched), width));
    if (batched > 0) problem = (problem.*set_distance)(side.dims.front().stride / width);
  };
  lay_out(request.input, arrangement.split_input, &Problem::input_strides,
          &Problem::input_distance);
  lay_out(request.output, arrangement.split_output, &Problem::output_strides,
          &Problem::output_distance);
  return problem;
}

ArrangedPlan::ViewShape::ViewShape(const Tensor& side, bool split, Precision precision)
    : type(core::element_type(precision, width_of(side, split) == 2)),
      size(side.reach / width_of(side, split) + 1),
      bytes_below(static_cast<std::size_t>(side.below) * real_bytes(precision)) {}

ArrangedPlan::ArrangedPlan(const Request& request, const Arrangement& arrangement, Plan plan)
    : arrangement_(arrangement),
      unsplit_in_place_(!arrangement.split_input && !arrangement.split_output &&
                        arrangement.in_place),
      unsplit_apart_(!arrangement.split_input && !arrangement.split_output &&
                     !arrangement.in_place),
      input_(request.input, arrangement.split_input, request.precision),
      output_(request.output, arrangement.split_output, request.precision),
      plan_(std::move(plan)),
      workspace_(plan_.workspace_bytes()) {}

ArrangedPlan ArrangedPlan::make(const Request& request, const Arrangement& arrangement,
                                const Problem& problem, PlanOptions options, bool from_cache) {
  for (bool has_made_room = false;; has_made_room = true) {
    std::size_t wanted = 0;
    try {
      Plan plan = from_cache ? cached_plan(problem, options) : Plan(problem, options);
      wanted = plan.workspace_bytes();
      return {request, arrangement, std::move(plan)};
    } catch (const OutOfMemory&) {
      if (has_made_room && wanted == 0) throw;
      if (has_made_room) options.max_workspace_bytes = wanted - 1;
      clear_caches();
    }
  }
}

void ArrangedPlan::run_in_workspace(const Views& views) const {
  const bridge::Reserve::Loan loan = workspace_.borrow();
  plan_.execute(views.input, views.output, {.workspace = loan.bytes()});
}

Views ArrangedPlan::views_of(const Arrays& arrays) const {
  const auto view = [](const ViewShape& shape, const Parts& parts, bool split) {
    const View first = shape.at(parts.real);
    return split ? View::split(first, shape.at(parts.imaginary)) : first;
  };
  const Arrays sides = arrangement_.swapped ? arrays.swapped() : arrays;
  return {view(input_, sides.input, arrangement_.split_input),
          view(output_, sides.output, arrangement_.split_output)};
}

}  // namespace wingbeat::fftw
