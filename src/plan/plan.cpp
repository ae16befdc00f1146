#include <new>
#include <stdexcept>
#include <utility>

#include <wingbeat/error.hpp>
#include <wingbeat/plan.hpp>

#include "core/engine.hpp"
#include "core/resolve.hpp"
#include "core/text.hpp"
#include "cpu/engine.hpp"
#include "cpu/reserve.hpp"
#include "cpu/shortcut.hpp"
#include "plan/engines.hpp"
#include "plan/passes.hpp"
#include "plan/signature.hpp"
#include "plan/wisdom.hpp"
#include "plan/workspace.hpp"

namespace wingbeat {
namespace {

using ProgramPointer = std::shared_ptr<const core::Program>;

void check_options(const Problem& problem, const PlanOptions& options) {
  if (options.threads < 0) {
    core::refuse(problem, core::concat("threads is ", options.threads,
                                       "; use 1 or more, or 0 for every core"));
  }
  if (!(options.time_limit.count() >= 0)) {
    core::refuse(problem, "time_limit is negative or not a number; use 0 or more");
  }
  if (options.effort < Effort::instant || options.effort > Effort::tuned) {
    core::refuse(problem, "the effort is none of instant, estimate, measure and tuned");
  }
}

void check_operator(const Problem& problem, const ElementOperator& step, const char* name,
                    Device device) {
  const bool on_cpu = device == Device::cpu();
  if (step && (on_cpu ? !step.callable : step.expression.empty())) {
    core::refuse(problem, core::concat("the ", name, " has no ", on_cpu ? "callable" : "expression",
                                       ", which is the form that ", device.to_string(), " runs"));
  }
}

ProgramPointer plan_program(const core::Engine& engine, const Problem& problem,
                            const core::Geometry& geometry, PlanOptions options) {
  const auto plan_pass = [&](const Problem& pass, const PlanOptions& its) {
    return plan_program(engine, pass, core::lay_out(pass).geometry, its);
  };
  if (geometry.placement == core::Placement::overlapping) {
    return plan::plan_overlapping(problem, options, plan_pass);
  }
  if (geometry.axes.size() > 1 &&
      !(geometry.input_bands.empty() && geometry.output_bands.empty())) {
    return plan::plan_pruned(problem, options, plan_pass);
  }
  // An input that repeats its elements has no room for intermediate results.
  options.may_overwrite_input =
      options.may_overwrite_input && !problem.is_in_place() &&
      core::Resolved(problem).input.lattice().self_overlap() == core::Overlap::no;
  return plan::plan_with_wisdom(engine, problem, geometry, options);
}

/// A plan on one thread may be for a real-time thread, and so secures its workspace if it can.
bridge::Reserve reserve_for(const PlanOptions& options, std::size_t bytes) {
  if (bytes == 0 || options.device != Device::cpu() || cpu::most_threads(options) > 1) return {};
  try {
    return bridge::Reserve(bytes);
  } catch (const OutOfMemory&) {  // Its caller may have a workspace, or only want it explained.
    return {};
  }
}

}  // namespace

struct Plan::State {
  State(Problem planned, core::Layout laid_out, const PlanOptions& options)
      : problem(std::move(planned)),
        layout(std::move(laid_out)),
        device(options.device),
        engine(plan::engine_of(device)),
        program(layout.empty
                    ? nullptr
                    : plan_program(engine, problem, layout.geometry, plan::less_slack(options))),
        workspace_bytes(plan::workspace_with_slack(program.get())),
        reserve(reserve_for(options, workspace_bytes)),
        runs_directly(device == Device::cpu() && workspace_bytes == 0),
        shortcut(cpu::shortcut_of(program.get())),
        signature(problem, device, program && program->overwrites_input()) {}

  /// Takes every call; `Plan::execute` goes round it for the shortest.
  [[gnu::noinline]] void execute(const View& input, const View& output,
                                 const ExecuteOptions& options) const {
    if (!signature.is_plain(input, output)) signature.check(input, output);
    if (!program) return;
    const auto loan = options.workspace.empty() ? reserve.borrow() : bridge::Reserve::Loan();
    std::byte* workspace = loan.bytes().data();
    if (workspace_bytes > 0 && !options.workspace.empty()) {
      signature.check_workspace(options.workspace, workspace_bytes, input, output);
      workspace = options.workspace.data();
    }
    try {
      engine.execute(*program, {.layout = layout,
                                .input = signature.input_operand(input),
                                .output = signature.output_operand(output),
                                .input_space = input.space(),
                                .output_space = output.space(),
                                .workspace = plan::aligned(workspace),
                                .stream = options.stream});
    } catch (const std::bad_alloc&) {
      plan::throw_out_of_memory(problem.to_string(), "running");
    }
  }

  /// For plain views, where the plan `runs_directly`.
  [[gnu::noinline]] void run(const View& input, const View& output) const {
    try {
      program->run(signature.input_operand(input), signature.output_operand(output), nullptr, {});
    } catch (const std::bad_alloc&) {
      plan::throw_out_of_memory(problem.to_string(), "running");
    }
  }

  Problem problem;
  core::Layout layout;
  Device device;
  const core::Engine& engine;
  /// Null for an empty problem.
  ProgramPointer program;
  std::size_t workspace_bytes;
  bridge::Reserve reserve;
  /// The engine has no workspace to find and nothing to copy.
  bool runs_directly;
  cpu::Shortcut shortcut;
  plan::Signature signature;
};

Plan::Plan(const Problem& problem, const PlanOptions& options) {
  try {
    // A bad problem is reported as such on every machine, before any device is looked for.
    core::Layout layout = core::lay_out(problem);
    check_options(problem, options);
    PlanOptions chosen = options;
    chosen.device = plan::choose_device(options.device);
    check_operator(problem, options.load, "load", chosen.device);
    check_operator(problem, options.store, "store", chosen.device);
    state_ = std::make_shared<const State>(problem, std::move(layout), chosen);
  } catch (const std::bad_alloc&) {
    plan::throw_out_of_memory(problem.to_string(), "planning");
  } catch (const std::length_error&) {
    plan::throw_out_of_memory(problem.to_string(), "planning");
  }
  if (state_->workspace_bytes > options.max_workspace_bytes) {
    plan::throw_over_limit(problem.to_string(), options, state_->workspace_bytes);
  }
}

void Plan::execute(const View& input, const View& output, const ExecuteOptions& options) const {
  const State& state = *state_;
  if (state.signature.is_plain(input, output)) [[likely]] {
    const auto bytes = [](const View& view) {
      return static_cast<std::byte*>(const_cast<void*>(view.data()));
    };
    if (state.shortcut) [[likely]]
      return state.shortcut(bytes(input), bytes(output));
    if (state.runs_directly) return state.run(input, output);
  }
  state.execute(input, output, options);
}

void Plan::execute(const View& data, const ExecuteOptions& options) const {
  const plan::Signature& signature = state_->signature;
  if (signature.is_plain(data, data)) {
    execute(data, data, options);
  } else {
    execute(signature.input_in(data), signature.output_in(data), options);
  }
}

const Problem& Plan::problem() const noexcept { return state_->problem; }

Device Plan::device() const noexcept { return state_->device; }

std::size_t Plan::workspace_bytes() const noexcept { return state_->workspace_bytes; }

std::size_t Plan::table_bytes() const noexcept {
  return state_->program ? state_->program->table_bytes() : 0;
}

std::string Plan::explain() const {
  const std::string heading = core::concat("problem: ", state_->problem.to_string(), "\n");
  if (!state_->program) return heading + "total: 0 trips, as there are no elements\n";
  return heading + core::explain(state_->program->recipe());
}

}  // namespace wingbeat
