#include <algorithm>

#include <wingbeat/giant.hpp>

#include "core/element.hpp"
#include "core/resolve.hpp"
#include "core/text.hpp"
#include "giant/files/work_folder.hpp"
#include "giant/runtime/run.hpp"
#include "system/hash.hpp"

namespace wingbeat {
namespace {

using giant::Constraints;
using giant::Endpoint;
using giant::PlannedTransform;
using giant::Schedule;

/// Checks the arrays against each other, and plans.
std::shared_ptr<const PlannedTransform> fit_transform(
    PlannedTransform planned, const std::function<Schedule(Constraints)>& make) {
  if (!(planned.options.checkpoint_interval.count() >= 0)) {
    throw InvalidArgument("checkpoint_interval is negative or not a number; use 0 or more");
  }
  for (const Endpoint& input : planned.inputs) {
    if (input.overlaps(planned.output) ||
        input.path.starts_with(giant::WorkFolder::path_for(planned.output) + "/")) {
      throw InvalidArgument("the output is also an input, which is never written; give another");
    }
  }
  const bool from_file = std::ranges::any_of(planned.inputs, &Endpoint::is_file);
  const auto fit = [&](const GiantOptions& budgets, bool scratch_in_memory) {
    return giant::fit_to_budgets(
        [&](Extent tile) {
          return make({tile, from_file, planned.output.is_file(), scratch_in_memory});
        },
        core::precision_of(planned.output.type), budgets, *planned.team);
  };
  planned.fitted = fit(planned.options, false);
  const auto scratch = static_cast<std::size_t>(planned.fitted.schedule.scratch_bytes());
  // A transform into memory keeps off the disk if that leaves a quarter of the budget for tiles.
  if (!planned.output.is_file() && scratch > 0 && scratch <= planned.options.host_memory / 4 * 3) {
    GiantOptions rest = planned.options;
    rest.host_memory -= scratch;
    try {
      giant::FittedSchedule fitted = fit(rest, true);
      if (fitted.schedule.scratch_bytes() <= planned.fitted.schedule.scratch_bytes()) {
        planned.fitted = std::move(fitted);
      }
    } catch (const OutOfMemory&) {
      // Scratch then goes to the disk.
    }
  }
  return std::make_shared<const PlannedTransform>(std::move(planned));
}

std::shared_ptr<const PlannedTransform> plan_transform(
    const Problem& problem, const GiantArray& input, const GiantArray& output,
    const GiantOptions& options, const std::shared_ptr<const giant::Team>& team) {
  giant::require_plain(problem);
  const auto with_batch = [&](const std::vector<Extent>& shape) {
    return problem.batch() == 1 ? shape : giant::batched(problem, shape);
  };
  const Endpoint source = Endpoint::input(input, "input", with_batch(problem.input_shape()));
  const bool real = source.type == core::element_type(problem.precision(), false);
  if (!real && source.type != problem.input_type()) {
    core::refuse(problem, core::concat("the input is of ", core::name_of(source.type),
                                       ", and must be of ", core::name_of(problem.input_type())));
  }
  const Endpoint target =
      Endpoint::output(output, problem.output_type(), with_batch(problem.output_shape()));
  team->require_same("the problem", problem.to_string());
  team->require_same("the input's type", std::string(core::name_of(source.type)));
  team->require_same("the output's format", target.header.empty() ? "raw" : "npy");
  team->require_same("require_finite", options.require_finite ? "true" : "false");
  return fit_transform(
      {problem.to_string(), {source}, target, options, {}, team},
      [&](Constraints given) { return giant::schedule_transform(problem, real, given); });
}

std::vector<Extent> convolved_shape(const std::vector<Extent>& first,
                                    const std::vector<Extent>& second) {
  std::vector<Extent> shape;
  Extent room = first.size() == second.size() && !first.empty() ? giant::most_elements : 0;
  for (std::size_t axis = 0; axis < first.size() && room > 0; ++axis) {
    const auto [shorter, longer] = std::minmax(first[axis], second[axis]);
    shape.push_back(shorter < 1 || longer > room ? room + 1 : shorter + longer - 1);
    room /= shape.back();
  }
  if (room == 0) {
    throw InvalidArgument(core::concat(
        "cannot convolve ", core::join(first, "x"), " with ", core::join(second, "x"),
        "; give shapes of one rank and positive lengths, with a result of at most 2^48 elements"));
  }
  return shape;
}

}  // namespace

GiantTransform::GiantTransform(const Problem& problem, const GiantArray& input,
                               const GiantArray& output, const GiantOptions& options)
    : planned_(plan_transform(problem, input, output, options, std::make_shared<giant::Team>())) {}

GiantTransform bridge::plan_giant(const Problem& problem, const GiantArray& input,
                                  const GiantArray& output, const GiantOptions& options,
                                  const std::shared_ptr<const Team>& team) {
  std::shared_ptr<const giant::PlannedTransform> planned;
  team->agree([&] {
    if (!Endpoint::names_file(input) || !Endpoint::names_file(output)) {
      throw InvalidArgument(
          "over MPI a giant transform goes from a file to a file; for data in memory, use a "
          "distributed plan");
    }
    planned = plan_transform(problem, input, output, options, team);
    team->require_same("the hash of the schedule",
                       system::hex(system::fnv1a(giant::spell(planned->fitted.schedule.trips))));
  });
  return giant::PlannedTransform::as_public(planned);
}

GiantTransform GiantTransform::convolution(const std::vector<Extent>& first_shape,
                                           const GiantArray& first,
                                           const std::vector<Extent>& second_shape,
                                           const GiantArray& second, const GiantArray& output,
                                           const GiantOptions& options) {
  const std::vector<Extent> shape = convolved_shape(first_shape, second_shape);
  const Endpoint one = Endpoint::input(first, "first input", first_shape);
  const Endpoint two = Endpoint::input(second, "second input", second_shape);
  const Precision precision = core::precision_of(one.type);
  if (core::precision_of(two.type) != precision) {
    throw InvalidArgument(core::concat("the inputs are of ", core::name_of(one.type), " and ",
                                       core::name_of(two.type), ", and must have one precision"));
  }
  const giant::Operand data{giant::input_store, first_shape, !core::is_complex(one.type)};
  const giant::Operand filter{giant::second_input_store, second_shape, !core::is_complex(two.type)};
  const giant::Operand result{giant::output_store, shape, data.real && filter.real};
  return GiantTransform(
      fit_transform({core::concat("convolution:", core::join(first_shape, "x"), ":",
                                  core::join(second_shape, "x")),
                     {one, two},
                     Endpoint::output(output, core::element_type(precision, !result.real), shape),
                     options,
                     {}},
                    [&](Constraints given) {
                      return giant::schedule_convolution(data, filter, result, precision, given);
                    }));
}

std::string GiantTransform::preview(const Problem& problem, const GiantOptions& options) {
  giant::require_plain(problem);
  const auto make = [&](Extent tile) {
    return giant::schedule_transform(problem, problem.kind() == Kind::r2c, {tile, true, true});
  };
  return core::concat(
      "problem: ", problem.to_string(), "\n",
      giant::explain(giant::fit_to_budgets(make, problem.precision(), options, {}).schedule));
}

std::vector<std::string> GiantTransform::discard_work(const std::string& output) {
  return giant::discard_work(giant::output_path(output));
}

void GiantTransform::run(const std::function<bool(const GiantProgress&)>& progress) const {
  giant::run(*planned_, progress);
}

std::string GiantTransform::explain() const {
  return core::concat("problem: ", planned_->task, "\n", giant::explain(planned_->fitted.schedule));
}

std::uint64_t GiantTransform::disk_bytes() const noexcept {
  const Endpoint& output = planned_->output;
  if (planned_->fitted.schedule.scratch_in_memory) return 0;
  return static_cast<std::uint64_t>(planned_->fitted.schedule.scratch_bytes() +
                                    (output.is_file() ? output.offset + output.bytes : 0));
}

}  // namespace wingbeat
