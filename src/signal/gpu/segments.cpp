#include "signal/gpu/segments.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "core/factor.hpp"
#include "gpu/gpu.hpp"

namespace wingbeat::signal::on_gpu {
namespace {

using core::concat;
using gpu::include_line;
using gpu::listed;

std::size_t trend_size(const Framing& framing) {
  return framing.detrend == Detrend::none ? 0
                                          : gpu::trend_reals * core::real_bytes(framing.precision);
}

/// A thread sums a few parts of a bin alone, and shares many with its block.
int teams_for(Extent parts) { return parts <= 16 ? 1 : 8; }

gpu::BinShape bin_shape(const Framing& framing) {
  return {framing.fft_length, framing.computed_bins(), framing.bins(), framing.one_sided,
          framing.products()};
}

gpu::Operators operators_of(const Framing& framing) {
  using Kind = gpu::GeneralOperator::Kind;
  const bool power = framing.estimate == Estimate::spectrogram;
  const gpu::RowShape rows{
      segment_shape(framing),
      bin_shape(framing),
      framing.signal.length,
      framing.distance(),
      framing.segments,
      power,
      gpu::is_wide(framing.signal.channels * framing.segments * framing.fft_length)};
  gpu::Operators operators;
  operators.load =
      gpu::operator_over({samples_type(framing.signal.type), {}, {}, true, gpu::GeneralOperator{}},
                         {.kind = Kind::segment_load, .row = rows}, "window");
  if (!framing.is_average() && (power || framing.bins() > framing.computed_bins())) {
    operators.store = gpu::operator_over(
        gpu::array_operator(framing.precision,
                            power ? core::Storage::real : core::Storage::interleaved),
        {.kind = Kind::spectrum_store, .row = rows}, power ? "power" : "mirror");
  }
  return operators;
}

}  // namespace

StepKernel::StepKernel(const gpu::Build& build, const Framing& framing, gpu::SpectralStep step,
                       int count, int shared_bytes)
    : handover_(build.handover),
      shape_{step, segment_shape(framing), bin_shape(framing), count},
      shared_bytes_(shared_bytes),
      general_(handover_->general(gpu::general_source(
          concat("GeneralStep<", gpu::real_name(framing.precision), ">"), build.gpu().limits()))) {
  const std::string shape = listed(concat("SpectralStep(", static_cast<int>(step), ")"),
                                   shape_text(shape_.samples), shape_text(shape_.bins), count);
  gpu::KernelSource source = gpu::kernel_source(
      {include_line("spectral/run_step.hpp"), "SpectralArguments",
       concat("run_step<", samples_type(framing.signal.type), ">({", shape, "}, arguments)"),
       gpu::spectral_threads, 1, shared_bytes});
  tuned_ = &handover_->add([text = std::move(source)](const gpu::KernelConfig&) { return text; },
                           {}, general_ != nullptr);
  handover_->load_needed();
}

void StepKernel::launch(Extent blocks, gpu::SpectralArguments arguments, Stream stream) const {
  const gpu::Kernel* tuned = tuned_->get();
  arguments.shape = shape_;
  handover_->gpu()->launch(tuned != nullptr ? *tuned : *general_,
                           {blocks, gpu::spectral_threads, shared_bytes_, 1, true}, &arguments,
                           sizeof arguments, stream);
}

gpu::SegmentShape segment_shape(const Framing& framing) {
  return {framing.segment,
          framing.hop,
          framing.lead(),
          framing.stride(),
          framing.is_complex(),
          static_cast<int>(framing.detrend),
          framing.estimate == Estimate::stft ? static_cast<int>(framing.boundary) : -1,
          static_cast<int>(framing.signal.type)};
}

std::string samples_type(ElementType type) {
  constexpr const char* numbers[] = {"float",           "double",         "float",
                                     "double",          "signed char",    "unsigned char",
                                     "short",           "unsigned short", "ShortFloat<false>",
                                     "ShortFloat<true>"};
  return concat("Samples<",
                listed(gpu::real_name(core::precision_of(type)), numbers[static_cast<int>(type)]),
                ">");
}

gpu::SpectralArguments arguments_of(const Framing& framing) {
  return {.length = framing.signal.length,
          .distance = framing.distance(),
          .segments = framing.segments,
          .channels = framing.signal.channels};
}

gpu::DeviceMemory upload_reals(gpu::Gpu& gpu, const std::vector<double>& values,
                               Precision precision) {
  if (precision == Precision::f64) return gpu.upload(std::as_bytes(std::span(values)));
  const std::vector<float> narrow(values.begin(), values.end());
  return gpu.upload(std::as_bytes(std::span(narrow)));
}

FinalReduction::FinalReduction(const gpu::Build& build, const Framing& framing, Extent parts)
    : kernel_(build, framing, gpu::SpectralStep::finish, teams_for(parts),
              framing.products() * gpu::spectral_threads * int{sizeof(double)}),
      arguments_(arguments_of(framing)),
      blocks_(framing.signal.channels *
              core::ceil_div(framing.bins(), gpu::spectral_threads / teams_for(parts))),
      sums_bytes_(gpu::aligned_bytes(
          framing.signal.channels * parts * framing.products() * framing.computed_bins(),
          sizeof(double))),
      trip_{core::Buffer::workspace,
            core::Buffer::output,
            concat("the sum of ", parts, parts == 1 ? " part" : " parts", " for each channel"),
            "",
            sums_bytes_,
            framing.output().bytes()} {
  arguments_.parts = parts;
  arguments_.scale = 1 / (framing.average == Average::mean ? static_cast<double>(framing.segments)
                                                           : median_bias(framing.segments));
}

void FinalReduction::run(const void* sums, void* output, Stream stream) const {
  gpu::SpectralArguments call = arguments_;
  call.input[0] = sums;
  call.output = output;
  kernel_.launch(blocks_, call, stream);
}

SegmentRows::SegmentRows(const gpu::Build& build, const Framing& framing, Extent rows,
                         const PlanOptions& options)
    : arguments_(arguments_of(framing)),
      rows_(rows),
      trends_in_block_(framing.segment <= 64     ? 32
                       : framing.segment <= 4096 ? 8
                                                 : 1),
      trend_bytes_(gpu::aligned_bytes(rows, trend_size(framing))),
      segment_bytes_(Array{framing.signal.type, framing.segment}.bytes()),
      window_(upload_reals(build.gpu(), framing.scaled_window(), framing.precision)),
      transform_(build,
                 gpu::dense_geometry(framing.is_complex() ? Kind::c2c : Kind::r2c, -1,
                                     framing.precision, rows, framing.fft_length, 1),
                 operators_of(framing), gpu::with_less_workspace(options, trend_bytes_)) {
  if (framing.detrend == Detrend::none) return;
  find_trends_.emplace(build, framing, gpu::SpectralStep::find_trends, trends_in_block_,
                       gpu::trend_scratch_bytes(gpu::spectral_threads, trends_in_block_));
}

Extent SegmentRows::rows_within(const Framing& framing, std::size_t budget,
                                std::size_t bytes_each) {
  // A transform that may take several trips is allowed Bluestein's padded copy, and a plain one.
  constexpr Extent one_trip = 2048;
  bytes_each += trend_size(framing);
  if (framing.fft_length > one_trip &&
      (framing.fft_length > 4 * one_trip || core::largest_prime_factor(framing.fft_length) > 7)) {
    bytes_each +=
        static_cast<std::size_t>(4 * framing.fft_length) * core::complex_bytes(framing.precision);
  }
  const Extent all = framing.signal.channels * framing.segments;
  if (bytes_each == 0) return all;
  const std::size_t usable = budget - std::min(budget, 4 * core::workspace_alignment);
  const Extent most = std::max<Extent>(static_cast<Extent>(usable / bytes_each), 1);
  return core::ceil_div(all, core::ceil_div(all, most));
}

void SegmentRows::describe(core::Recipe& recipe, core::Buffer target, Extent times) const {
  if (find_trends_) {
    const auto repeats = static_cast<std::size_t>(times);
    recipe.trips.push_back(
        {core::Buffer::input, core::Buffer::workspace, "the trend of each segment", "",
         repeats * static_cast<std::size_t>(rows_) * segment_bytes_, repeats * trend_bytes_});
  }
  transform_.describe(recipe, core::Buffer::input, target, times);
}

void SegmentRows::run(const void* signal, const void* window, Extent first_row, void* output,
                      std::byte* workspace, Stream stream) const {
  if (find_trends_) {
    gpu::SpectralArguments call = arguments_;
    call.input[0] = signal;
    call.output = workspace;
    call.begin = first_row;
    call.end = first_row + rows_;
    find_trends_->launch(core::ceil_div(rows_, trends_in_block_), call, stream);
  }
  transform_.run({{.data = {const_cast<void*>(signal), workspace},
                   .table = window != nullptr ? window : window_.data(),
                   .first_row = first_row},
                  {.data = {output}},
                  workspace + trend_bytes_},
                 stream);
}

}  // namespace wingbeat::signal::on_gpu
