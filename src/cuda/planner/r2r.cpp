#include "cuda/planner/r2r.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "cuda/planner/relay.hpp"

namespace wingbeat::cuda {
namespace {

/// The first two passes in one kernel, if that pays. They do the axes from `second.first_axis` on.
std::optional<Choice> relay_passes(const core::Geometry& geometry, const R2rPass& first,
                                   const R2rPass& second, const Limits& limits,
                                   std::size_t workspace_limit) {
  // The cost model knows nothing of ports, so only those that cost little can be left out of it.
  const auto is_light = [](RealKind kind) {
    using enum RealKind;
    return kind == dct2 || kind == dct3 || kind == dst2 || kind == dst3;
  };
  const std::size_t from = second.first_axis;
  // A relay's second trip works in place.
  const bool narrows = from == 0 && geometry.stored != StoredType::native;
  if (narrows || !std::ranges::all_of(std::span(geometry.real_kinds).subspan(from), is_light))
    return std::nullopt;

  Leg leg{geometry, {}, {}, false, 0, workspace_limit};
  leg.geometry.axes.assign(geometry.axes.begin() + static_cast<std::ptrdiff_t>(from),
                           geometry.axes.end());
  leg.geometry.loops = loops_around(geometry, from, geometry.axes.size());
  std::ranges::reverse(leg.geometry.loops);
  double apart = 0;
  for (const R2rPass* pass : {&first, &second}) {
    const std::vector<Design> best = designs_of(*pass, limits, 1);
    if (best.empty()) return std::nullopt;
    apart += best.front().seconds;
  }
  return find_relay(leg, limits, apart, [&](const Limits& inside, std::size_t designs) {
    Candidate both;
    both.route.jobs = {job_of(first), job_of(second)};
    both.route.jobs[1].input.place = both.route.jobs[0].output.place;
    both.designs = {designs_of(first, inside, designs), designs_of(second, inside, designs)};
    return std::vector{std::move(both)};
  });
}

}  // namespace

R2rPlan plan_r2r(core::Geometry geometry, R2rArrays arrays, const Limits& limits,
                 std::size_t workspace_limit) {
  const core::Geometry given = geometry;
  R2rPlan plan;
  for (std::size_t end = geometry.axes.size(); end > 0; end = plan.steps.back().pass.first_axis) {
    R2rStep step{next_r2r_pass(geometry, end, arrays, limits, plan.table), {}};
    if (step.pass.fft.axes.size() > 1) {
      step.choice.emplace().route.jobs = {job_of(step.pass)};
      step.choice->designs = designs_of(step.pass, limits, 1);
    }
    plan.steps.push_back(std::move(step));
    arrays.input = arrays.output;
    for (auto* dimensions : {&geometry.axes, &geometry.loops}) {
      for (core::Dimension& d : *dimensions) d.input_stride = d.output_stride;
    }
  }
  if (plan.steps.size() < 2) return plan;
  if (auto relay =
          relay_passes(given, plan.steps[0].pass, plan.steps[1].pass, limits, workspace_limit)) {
    plan.steps.erase(plan.steps.begin());
    plan.steps.front().choice = std::move(relay);
  }
  return plan;
}

}  // namespace wingbeat::cuda
