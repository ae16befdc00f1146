#include "plan/passes.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <utility>
#include <vector>

#include <wingbeat/error.hpp>

#include "core/element.hpp"
#include "core/factor.hpp"
#include "core/resolve.hpp"
#include "core/text.hpp"

namespace wingbeat::plan {
namespace {

using core::Buffer;
using ProgramPointer = std::shared_ptr<const core::Program>;

/// One problem of a chain. It reads what the one before wrote.
struct Link {
  Problem problem;
  /// The workspace, or else the output, in which any later links work in place.
  Buffer target;
};

/// Runs programs in turn. The workspace starts with two stages, which they write alternately.
class Chain final : public core::Program {
 public:
  Chain(const Problem& whole, const std::vector<Link>& links, PlanOptions options,
        const Planner& planner) {
    for (std::size_t i = 0; i < links.size() && links[i].target == Buffer::workspace;
         ++i, ++staged_) {
      const Problem& problem = links[i].problem;
      const Extent bytes = problem.output_size() * core::bytes_of(problem.output_type());
      stage_bytes_[i % 2] =
          std::max(stage_bytes_[i % 2],
                   static_cast<std::size_t>(core::round_up(bytes, core::workspace_alignment)));
    }
    if (rest_at() > options.max_workspace_bytes) {
      throw OutOfMemory(core::concat(
          whole.to_string(),
          whole.is_in_place() ? ": its two sides lie differently in one array"
                              : ": it hands on from one axis to the next",
          ", which takes over ", rest_at(), " bytes of workspace; raise max_workspace_bytes",
          whole.is_in_place() ? ", or transform out of place" : ""));
    }
    options.max_workspace_bytes -= rest_at();
    for (const Link& link : links) {
      PlanOptions own = options;
      own.may_overwrite_input = &link != &links.front();
      if (&link != &links.front()) own.load = {};
      if (&link != &links.back()) own.store = {};
      programs_.push_back(planner(link.problem, own));
    }
  }

  core::Recipe recipe() const override {
    core::Recipe recipe = programs_.front()->recipe();
    recipe.trips.clear();
    for (std::size_t i = 0; i < programs_.size(); ++i) {
      const Buffer source = i == 0 ? Buffer::input : target_of(i - 1);
      for (core::Trip& trip : programs_[i]->recipe().trips) {
        for (Buffer* buffer : {&trip.source, &trip.target}) {
          if (*buffer != Buffer::workspace)
            *buffer = *buffer == Buffer::input ? source : target_of(i);
        }
        recipe.trips.push_back(std::move(trip));
      }
    }
    recipe.workspace_bytes = workspace_bytes();
    recipe.choice.clear();  // Each link has wisdom of its own.
    return recipe;
  }

  std::size_t workspace_bytes() const noexcept override {
    std::size_t most = 0;
    for (const ProgramPointer& program : programs_)
      most = std::max(most, program->workspace_bytes());
    return rest_at() + most;
  }

  std::size_t table_bytes() const noexcept override {
    std::size_t bytes = 0;
    for (const ProgramPointer& program : programs_) bytes += program->table_bytes();
    return bytes;
  }

  bool overwrites_input() const noexcept override { return false; }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    core::Operand source = input;
    for (std::size_t i = 0; i < programs_.size(); ++i) {
      const core::Operand target =
          i < staged_ ? core::Operand{workspace + i % 2 * stage_bytes_[0]} : output;
      programs_[i]->run(source, target, workspace + rest_at(), stream);
      source = target;
    }
  }

 private:
  std::size_t rest_at() const { return stage_bytes_[0] + stage_bytes_[1]; }
  Buffer target_of(std::size_t i) const { return i < staged_ ? Buffer::workspace : Buffer::output; }

  std::vector<ProgramPointer> programs_;
  /// The programs that write a stage.
  std::size_t staged_ = 0;
  std::array<std::size_t, 2> stage_bytes_{};
};

ComplexLayout layout_of(const core::ResolvedSide& array) {
  return array.storage == core::Storage::split ? ComplexLayout::split : ComplexLayout::interleaved;
}

Problem reading(const Problem& problem, const core::ResolvedSide& input) {
  return problem.input_strides(input.strides)
      .input_distance(input.distance)
      .input_layout(layout_of(input));
}

Problem writing(const Problem& problem, const core::ResolvedSide& output) {
  return problem.output_strides(output.strides)
      .output_distance(output.distance)
      .output_layout(layout_of(output));
}

/// A complex array with no gaps, whose dimensions are in the order of another's.
core::ResolvedSide dense_like(core::ResolvedSide array, std::vector<Extent> shape) {
  array.strides.push_back(array.distance);
  shape.push_back(array.batch);
  std::vector<std::size_t> order(shape.size());
  std::iota(order.rbegin(), order.rend(), std::size_t{0});
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return std::abs(array.strides[i]); });
  for (Extent stride = 1; const std::size_t i : order) {
    array.strides[i] = std::exchange(stride, stride * shape[i]);
  }
  array.distance = array.strides.back();
  array.strides.pop_back();
  array.storage = core::Storage::interleaved;
  return array;
}

/// The places in the list of axes that each pass takes. Those that shrink the data come first, but
/// a halved axis is always next to the real side.
std::vector<std::vector<std::size_t>> group_axes(const Problem& problem,
                                                 const core::Resolved& sides) {
  const auto is_halved = [&](std::size_t place) {
    return core::halves(problem.kind()) && place + 1 == sides.axes.size();
  };
  std::vector<std::vector<std::size_t>> groups(1);
  for (std::size_t place = 0; place < sides.axes.size(); ++place) {
    const auto axis = static_cast<std::size_t>(sides.axes[place]);
    const bool is_whole = sides.input.bands[axis].is_whole() && sides.output.bands[axis].is_whole();
    if (problem.shape()[axis] == 1 && !is_halved(place)) continue;
    (is_whole ? groups.front() : groups.emplace_back()).push_back(place);
  }
  std::erase_if(groups, [](const auto& group) { return group.empty(); });
  std::ranges::stable_sort(groups, {}, [&](const std::vector<std::size_t>& group) {
    const auto axis = static_cast<std::size_t>(sides.axes[group.back()]);
    return std::pair(is_halved(group.back()) ? (problem.kind() == Kind::r2c ? -1 : 1) : 0,
                     static_cast<double>(sides.output.shape[axis]) /
                         static_cast<double>(sides.input.shape[axis]));
  });
  return groups;
}

}  // namespace

ProgramPointer plan_overlapping(const Problem& problem, const PlanOptions& options,
                                const Planner& planner) {
  const core::Resolved sides(problem);
  const bool copy_first = problem.kind() == Kind::c2r;
  const Problem transform = Problem(problem.kind(), problem.precision(), problem.shape())
                                .batch(problem.batch())
                                .axes(sides.axes)
                                .real_kinds(problem.real_kinds())
                                .orthogonalize(problem.is_orthogonalized())
                                .centered(problem.is_centered())
                                .stored_type(problem.stored_type())
                                .direction(problem.direction())
                                .norm(problem.norm());
  const Problem copy = Problem(problem.kind() == Kind::r2r ? Kind::r2r : Kind::c2c,
                               problem.precision(), (copy_first ? sides.input : sides.output).shape)
                           .stored_type(problem.stored_type())
                           .batch(problem.batch())
                           .axes({});
  const std::vector<Link> links{
      {reading(copy_first ? copy : transform, sides.input), Buffer::workspace},
      {writing(copy_first ? transform : copy, sides.output), Buffer::output}};
  return std::make_shared<Chain>(problem, links, options, planner);
}

ProgramPointer plan_pruned(const Problem& problem, const PlanOptions& options,
                           const Planner& planner) {
  const core::Resolved sides(problem);
  const auto groups = group_axes(problem, sides);
  // Without these, all after the first pass have the output's shape. What is half done would lose
  // digits in 16 bits.
  const bool in_output = problem.modes().empty() && problem.padded_from().empty() &&
                         problem.kind() != Kind::c2r &&
                         problem.output_stored_type() == StoredType::native;

  std::vector<Link> links;
  core::ResolvedSide source = sides.input;
  std::vector<Extent> held = sides.input.shape;
  for (const std::vector<std::size_t>& group : groups) {
    const bool first = &group == &groups.front();
    const bool last = &group == &groups.back();
    std::vector<Extent> shape = held;
    std::vector<int> axes;
    for (const std::size_t place : group) {
      const auto axis = static_cast<std::size_t>(axes.emplace_back(sides.axes[place]));
      shape[axis] = problem.shape()[axis];
      held[axis] = sides.output.shape[axis];
    }
    const auto axis = static_cast<std::size_t>(axes.front());
    const bool is_banded =
        !sides.input.bands[axis].is_whole() || !sides.output.bands[axis].is_whole();
    const auto own = [&](const std::vector<Extent>& list) {
      return is_banded && !list.empty() ? std::vector{list[group.front()]} : std::vector<Extent>{};
    };
    const bool has_halved = group.back() + 1 == sides.axes.size();
    const Problem pass =
        Problem(has_halved ? problem.kind() : Kind::c2c, problem.precision(), shape)
            .batch(problem.batch())
            .axes(axes)
            .direction(problem.direction())
            .norm(problem.norm())
            .padded_from(own(problem.padded_from()))
            .modes(own(problem.modes()))
            .centered(is_banded && problem.is_centered())
            .real_input(first && problem.has_real_input())
            .adjoint(is_banded && has_halved && problem.is_adjoint())
            .input_stored_type(first ? problem.input_stored_type() : StoredType::native)
            .output_stored_type(last ? problem.output_stored_type() : StoredType::native)
            .in_place(in_output && (!first || problem.is_in_place()));
    const bool to_output = last || in_output;
    core::ResolvedSide target = to_output ? sides.output : dense_like(sides.output, held);
    links.push_back(
        {writing(reading(pass, source), target), to_output ? Buffer::output : Buffer::workspace});
    source = std::move(target);
  }
  return std::make_shared<Chain>(problem, links, options, planner);
}

}  // namespace wingbeat::plan
