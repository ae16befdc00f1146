#include <algorithm>
#include <cmath>
#include <limits>

#include <wingbeat/error.hpp>
#include <wingbeat/spectral.hpp>

#include "core/text.hpp"
#include "cpu/range.hpp"
#include "signal/cpu/programs.hpp"
#include "signal/gpu/programs.hpp"
#include "signal/power_range.hpp"

namespace wingbeat {
namespace {

/// A kernel cannot throw, so the powers from a GPU are judged where they have come to the host.
/// Those that underflowed there are the least number, and not zero.
template <class T>
void check_powers(const signal::Framing& framing, const T* row) {
  const Extent parts = framing.products();
  const Extent reals = parts * framing.bins();
  signal::LostChannels lost;
  for (Extent c = 0; c < framing.signal.channels; ++c) {
    signal::PowerRange channel;
    for (Extent r = 0; r < (framing.is_average() ? 1 : framing.segments); ++r, row += reals) {
      const T peak = cpu::peak_of(row, reals);
      if (std::isinf(peak)) {
        channel.add(
            {.overflows = std::none_of(row, row + reals, [](T x) { return std::isnan(x); })});
      } else if (peak > 1e4 * std::numeric_limits<T>::min()) {
        channel.held = true;
      } else if (peak > 0) {
        channel.add(signal::range_of<T>(framing.bins(), [&](Extent k) -> long double {
          return cpu::peak_of(row + k * parts, parts);
        }));
      }
    }
    lost.add(channel);
  }
  lost.check(framing.precision);
}

}  // namespace

struct SpectralPlan::State {
  State(Estimate estimate, const Signal& samples, const SpectralOptions& options,
        const PlanOptions& plan_options)
      : framing(estimate, samples, options),
        program({framing.name(), framing.input(), framing.output()}, plan_options,
                [&](const PlanOptions& chosen) {
                  return signal::works_on_host(chosen.device)
                             ? signal::plan_spectral_on_cpu(framing, chosen)
                             : signal::plan_spectral_on_gpu(framing, chosen);
                }) {}

  void execute(const View& x, const View& output, const ExecuteOptions& options,
               std::span<const signal::ExtraInput> y = {}) const {
    if (framing.has_two_signals() == y.empty()) {
      throw InvalidArgument(
          core::concat(framing.name(), ": this takes ", y.empty() ? "two signals" : "one signal"));
    }
    program.execute(x, output, options, y);
    if (signal::works_on_host(program.device()) || output.space() != MemorySpace::host ||
        !framing.gives_powers())
      return;
    framing.precision == Precision::f32
        ? check_powers(framing, static_cast<const float*>(output.data()))
        : check_powers(framing, static_cast<const double*>(output.data()));
  }

  signal::Framing framing;
  signal::CheckedProgram program;
};

SpectralPlan::SpectralPlan(Estimate estimate, const Signal& signal, const SpectralOptions& options,
                           const PlanOptions& plan_options)
    : state_(std::make_shared<const State>(estimate, signal, options, plan_options)) {}

void SpectralPlan::execute(const View& input, const View& output,
                           const ExecuteOptions& options) const {
  state_->execute(input, output, options);
}

void SpectralPlan::execute(const View& x, const View& y, const View& output,
                           const ExecuteOptions& options) const {
  const signal::ExtraInput second{"second input", state_->framing.input(), y};
  state_->execute(x, output, options, {&second, 1});
}

Extent SpectralPlan::bins() const noexcept { return state_->framing.bins(); }

Extent SpectralPlan::segments() const noexcept { return state_->framing.segments; }

std::vector<double> SpectralPlan::frequencies() const { return state_->framing.frequencies(); }

std::vector<double> SpectralPlan::times() const {
  std::vector<double> result(static_cast<std::size_t>(segments()));
  for (Extent index = 0; double& time : result) time = state_->framing.time(index++);
  return result;
}

ElementType SpectralPlan::output_type() const noexcept { return state_->framing.output().type; }

Extent SpectralPlan::output_size() const noexcept { return state_->framing.output().size; }

Device SpectralPlan::device() const noexcept { return state_->program.device(); }

std::size_t SpectralPlan::workspace_bytes() const noexcept {
  return state_->program.workspace_bytes();
}

std::string SpectralPlan::explain() const { return state_->program.explain(); }

namespace detail {

void execute_with_windows(const SpectralPlan& plan, const View& input, const View& windows,
                          const View& output, const ExecuteOptions& options) {
  const auto& [framing, program] = *plan.state_;
  if (signal::works_on_host(program.device()) || framing.has_two_signals() ||
      framing.estimate == Estimate::inverse_stft) {
    throw Unsupported(core::concat(framing.name(), ": this plan keeps its own window"));
  }
  const signal::ExtraInput given{
      "window", {core::element_type(framing.precision, false), 3 * framing.segment}, windows};
  program.execute(input, output, options, {&given, 1});
}

template <class Value>
SpectralResult<Value> estimate(Estimate estimate, const View& x, const View* y,
                               const SpectralOptions& options) {
  if (y != nullptr && y->size() != x.size()) {
    throw InvalidArgument(core::concat("the signals have ", x.size(), " and ", y->size(),
                                       " samples; pad the shorter with zeros"));
  }
  const SpectralPlan plan(estimate, {x.type(), x.size()}, options);
  SpectralResult<Value> result{plan.frequencies(), {}, {}};
  if (estimate == Estimate::spectrogram || estimate == Estimate::stft) result.times = plan.times();
  result.values.resize(static_cast<std::size_t>(plan.output_size()));
  y == nullptr ? plan.execute(x, result.values) : plan.execute(x, *y, result.values);
  return result;
}

template SpectralResult<float> estimate(Estimate, const View&, const View*, const SpectralOptions&);
template SpectralResult<double> estimate(Estimate, const View&, const View*,
                                         const SpectralOptions&);
template SpectralResult<std::complex<float>> estimate(Estimate, const View&, const View*,
                                                      const SpectralOptions&);
template SpectralResult<std::complex<double>> estimate(Estimate, const View&, const View*,
                                                       const SpectralOptions&);

}  // namespace detail
}  // namespace wingbeat
