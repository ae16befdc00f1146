#include <utility>

#include <wingbeat/convolution.hpp>

#include "signal/cpu/programs.hpp"
#include "signal/gpu/programs.hpp"

namespace wingbeat {

struct ConvolutionPlan::State {
  State(signal::Convolution problem, const View* filter, const PlanOptions& options)
      : convolution(std::move(problem)),
        has_filter(filter != nullptr),
        program({convolution.name, convolution.input(), convolution.output()}, options,
                [&, taps = filter != nullptr ? convolution.host_taps(*filter)
                                             : nullptr](const PlanOptions& chosen) {
                  return signal::works_on_host(chosen.device)
                             ? signal::plan_convolution_on_cpu(convolution, taps, chosen)
                             : signal::plan_convolution_on_gpu(convolution, taps, chosen);
                }) {}

  signal::Convolution convolution;
  bool has_filter;
  signal::CheckedProgram program;
};

ConvolutionPlan::ConvolutionPlan(const std::vector<Extent>& shape, const View& filter,
                                 const std::vector<Extent>& filter_shape,
                                 const ConvolutionOptions& options, const PlanOptions& plan_options)
    : state_(std::make_shared<const State>(
          signal::Convolution(shape, {filter.type()}, filter_shape, options), &filter,
          plan_options)) {}

ConvolutionPlan::ConvolutionPlan(const std::vector<Extent>& shape, const ConvolutionTypes& types,
                                 const std::vector<Extent>& filter_shape,
                                 const ConvolutionOptions& options, const PlanOptions& plan_options)
    : state_(std::make_shared<const State>(signal::Convolution(shape, types, filter_shape, options),
                                           nullptr, plan_options)) {}

void ConvolutionPlan::execute(const View& input, const View& output,
                              const ExecuteOptions& options) const {
  if (!state_->has_filter)
    state_->convolution.refuse("the plan has no filter; pass one to execute");
  state_->program.execute(input, output, options);
}

void ConvolutionPlan::execute(const View& input, const View& filter, const View& output,
                              const ExecuteOptions& options) const {
  if (state_->has_filter) {
    state_->convolution.refuse("the plan has its own filter; to pass one, plan with its types");
  }
  const signal::ExtraInput taps[] = {{"filter", state_->convolution.filter(), filter}};
  state_->program.execute(input, output, options, taps);
}

const std::vector<Extent>& ConvolutionPlan::output_shape() const noexcept {
  return state_->convolution.output_shape;
}

Extent ConvolutionPlan::output_size() const noexcept { return state_->convolution.output().size; }

Device ConvolutionPlan::device() const noexcept { return state_->program.device(); }

std::size_t ConvolutionPlan::workspace_bytes() const noexcept {
  return state_->program.workspace_bytes();
}

std::string ConvolutionPlan::explain() const { return state_->program.explain(); }

}  // namespace wingbeat
