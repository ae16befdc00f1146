#include "gpu/planner/recipe.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "gpu/planner/decompose/fusion.hpp"
#include "gpu/planner/decompose/subproblems.hpp"
#include "gpu/planner/operators/bands.hpp"
#include "gpu/planner/operators/r2r.hpp"

namespace wingbeat::gpu {
namespace {

using core::Buffer;

template <class Action>
void for_each_side(KernelRecipe& recipe, const Action& action) {
  for (Solution& solution : recipe.solutions) {
    for (TripProblem& trip : solution.decomposition.trips) {
      action(trip.input);
      action(trip.output);
    }
  }
}

std::vector<Candidate> candidates_of(const Subproblem& subproblem, const Limits& limits,
                                     Breadth breadth) {
  std::vector<Candidate> candidates = search_decompositions(subproblem, limits, breadth);
  const double to_beat = breadth.decompositions > 1 ? std::numeric_limits<double>::infinity()
                                                    : candidates.front().seconds;
  if (std::optional<Candidate> fused = find_fusion(subproblem, limits, to_beat, breadth)) {
    candidates.insert(candidates.begin(), std::move(*fused));
  }
  return candidates;
}

/// An array through which trips hand on, and the bytes that it takes at the start of the workspace.
struct Intermediate {
  Place place{Buffer::output};
  std::size_t bytes = 0;
};

/// One in the workspace, with the output's strides and in the precision of the arithmetic.
Intermediate intermediate_like_output(const core::Geometry& geometry) {
  const core::Footprint footprint = core::footprint_of(geometry, true);
  const std::size_t element = core::real_bytes(geometry.precision) *
                              (geometry.output == core::Storage::interleaved ? 2 : 1);
  const std::size_t part = aligned_bytes(footprint.span, element);
  const std::size_t imaginary = geometry.output == core::Storage::split ? part : 0;
  return {{Buffer::workspace, static_cast<std::size_t>(footprint.origin) * element, imaginary},
          part + imaginary};
}

/// The trips of one FFT, between its operators.
KernelRecipe plan_fft(core::Geometry geometry, Operators operators, PlanOptions options,
                      const Limits& limits, Chooser& chooser) {
  move_bands_to_operators(geometry, operators);
  const bool virtual_input = operators.load && operators.load->is_virtual;
  const bool virtual_output = operators.store && operators.store->is_virtual;
  // The first trip still reads each line before the last writes it, so the data may be in place.
  if (virtual_input || virtual_output) geometry.placement = core::Placement::out_of_place;
  if (virtual_input) options.may_overwrite_input = false;
  geometry.input_stored = geometry.output_stored = StoredType::native;

  KernelRecipe recipe;
  bool reads_output = false;
  for (const Subproblem& subproblem : split_problem(geometry, options, limits)) {
    const Decomposition& chosen = recipe.solutions
                                      .emplace_back(chooser.choose([&](Breadth breadth) {
                                        return candidates_of(subproblem, limits, breadth);
                                      }))
                                      .decomposition;
    recipe.workspace_bytes =
        std::max(recipe.workspace_bytes, subproblem.workspace_offset + chosen.workspace_bytes);
    for (const TripProblem& trip : chosen.trips)
      reads_output |= trip.input.place.buffer == Buffer::output;
  }
  TripSide& last = recipe.solutions.back().decomposition.trips.back().output;
  if (virtual_output && reads_output) {
    // No array lies behind the store, so the trips before it hand on through the workspace.
    const Intermediate between = intermediate_like_output(geometry);
    recipe.workspace_bytes += between.bytes;
    for_each_side(recipe, [&](TripSide& side) {
      if (side.place.buffer == Buffer::workspace) side.place.offset_bytes += between.bytes;
      if (side.place.buffer == Buffer::output && &side != &last) side.place = between.place;
    });
  }
  recipe.solutions.front().decomposition.trips.front().input.op = shared(operators.load);
  last.op = shared(operators.store);
  return recipe;
}

/// An FFT for each axis or group of axes. The first reads the input, and the others work on what
/// it wrote.
KernelRecipe plan_real_to_real(const core::Geometry& geometry, const Operators& operators,
                               const PlanOptions& options, const Limits& limits, Chooser& chooser) {
  // Results that are only half done would lose digits in 16 bits.
  const bool narrow = geometry.output_stored != StoredType::native && geometry.axes.size() > 1;
  const Intermediate between = narrow ? intermediate_like_output(geometry) : Intermediate{};
  const std::size_t taken = between.bytes;
  const PlanOptions rest = with_less_workspace(options, taken);
  const OperatorText plain = array_operator(geometry.precision, core::Storage::real);
  R2rPlan plan = plan_r2r(geometry, {*operators.load, plain, *operators.store}, limits,
                          rest.max_workspace_bytes, chooser);

  KernelRecipe recipe{{}, taken, std::move(plan.table)};
  for (const R2rStep& step : plan.steps) {
    KernelRecipe part = step.solution ? KernelRecipe{{*step.solution}}
                                      : plan_fft(step.pass.fft, {step.pass.load, step.pass.store},
                                                 rest, limits, chooser);
    for_each_side(part, [&](TripSide& side) {
      const bool is_input = side.place.buffer == Buffer::input;
      if (side.place.buffer == Buffer::workspace) {
        side.place.offset_bytes += taken;
      } else if (&step != (is_input ? &plan.steps.front() : &plan.steps.back())) {
        side.place = between.place;
      }
    });
    recipe.workspace_bytes = std::max(recipe.workspace_bytes, taken + part.workspace_bytes);
    std::ranges::move(part.solutions, std::back_inserter(recipe.solutions));
  }
  return recipe;
}

}  // namespace

KernelRecipe plan_recipe(const core::Geometry& geometry, const Operators& operators,
                         const PlanOptions& options, const Limits& limits, Chooser& chooser) {
  KernelRecipe recipe = geometry.kind == Kind::r2r
                            ? plan_real_to_real(geometry, operators, options, limits, chooser)
                            : plan_fft(geometry, operators, options, limits, chooser);
  for_each_side(recipe, [&](TripSide& side) { side.streams = options.spare_cache; });
  return recipe;
}

PlanOptions with_less_workspace(PlanOptions options, std::size_t taken) {
  options.max_workspace_bytes -= std::min(options.max_workspace_bytes, taken);
  return options;
}

}  // namespace wingbeat::gpu
