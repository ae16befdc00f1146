#include <wingbeat/error.hpp>
#include <wingbeat/stft.hpp>

#include "core/text.hpp"
#include "signal/stft/problem.hpp"

namespace wingbeat {

struct StftPlan::State {
  State(StftOperation operation, const Signal& samples, const StftOptions& options,
        const PlanOptions& plan_options)
      : problem(operation, samples, options),
        program({problem.name(), problem.input(), problem.output()}, plan_options,
                [&](const PlanOptions& chosen) {
                  return signal::works_on_host(chosen.device)
                             ? signal::plan_stft_on_cpu(problem, options, chosen)
                             : signal::plan_stft_on_gpu(problem, options, chosen);
                }) {}

  signal::StftProblem problem;
  signal::CheckedProgram program;
};

StftPlan::StftPlan(StftOperation operation, const Signal& signal, const StftOptions& options,
                   const PlanOptions& plan_options)
    : state_(std::make_shared<const State>(operation, signal, options, plan_options)) {}

void StftPlan::execute(const View& input, const View& output, const ExecuteOptions& options,
                       const StftInputs& further) const {
  const signal::StftProblem& problem = state_->problem;
  const gpu::FrameGrid& grid = problem.grid;
  if (further.gradient.has_value() != (problem.operation == StftOperation::mel_gradient)) {
    throw InvalidArgument(core::concat(problem.name(), ": this takes ",
                                       further.gradient ? "no" : "the mel spectrogram's",
                                       " gradient"));
  }
  if (further.filters && grid.filters == 0) {
    throw InvalidArgument(core::concat(problem.name(), ": this takes no filters"));
  }
  const signal::ExtraInput extras[] = {
      {"window", problem.reals(grid.window), further.window},
      {"filter bank", problem.reals(Extent{grid.filters} * grid.bins()), further.filters},
      {"gradient", problem.filter_sums(), further.gradient}};
  state_->program.execute(input, output, options, extras);
}

Extent StftPlan::frames() const noexcept { return state_->problem.grid.frames; }

Extent StftPlan::bins() const noexcept { return state_->problem.grid.bins(); }

ElementType StftPlan::output_type() const noexcept { return state_->problem.output().type; }

Extent StftPlan::output_size() const noexcept { return state_->problem.output().size; }

Device StftPlan::device() const noexcept { return state_->program.device(); }

std::size_t StftPlan::workspace_bytes() const noexcept { return state_->program.workspace_bytes(); }

std::string StftPlan::explain() const { return state_->program.explain(); }

}  // namespace wingbeat
