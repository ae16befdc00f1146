#include <algorithm>
#include <utility>

#include "core/factor.hpp"
#include "signal/gpu/planning.hpp"
#include "signal/gpu/programs.hpp"
#include "signal/gpu/segments.hpp"

namespace wingbeat::signal {
namespace on_gpu {
namespace {

using core::Buffer;
using core::ceil_div;
using core::concat;

/// A spectrogram or an STFT.
class ShortTimeProgram final : public FixedProgram {
 public:
  ShortTimeProgram(const gpu::Build& build, const Framing& framing, const PlanOptions& options)
      : all_rows_(framing.signal.channels * framing.segments),
        chunk_(SegmentRows::rows_within(framing,
                                        std::min(options.max_workspace_bytes, ample_workspace), 0)),
        row_bytes_(framing.bins() * core::bytes_of(framing.output().type)),
        rows_(build, framing, chunk_, options) {
    rows_.describe(recipe_, Buffer::output, ceil_div(all_rows_, chunk_));
    recipe_.workspace_bytes = rows_.workspace_bytes();
    table_bytes_ = rows_.table_bytes();
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    for_each_chunk(all_rows_, chunk_, [&](Extent start, Extent /*fresh*/) {
      rows_.run(input.data, extra_input(input, 0), start,
                static_cast<std::byte*>(output.data) + start * row_bytes_, workspace, stream);
    });
  }

 private:
  Extent all_rows_;
  Extent chunk_;
  Extent row_bytes_;
  SegmentRows rows_;
};

/// Any average. The spectra of a chunk of rows go to the workspace, and mostly stay in L2 until
/// they are summed. A median needs those of a whole channel.
class AverageProgram final : public FixedProgram {
 public:
  AverageProgram(const gpu::Build& build, const Framing& framing, const PlanOptions& options)
      : gpu_(build.gpu()),
        arguments_(arguments_of(framing)),
        median_(framing.average == Average::median),
        signals_(framing.has_two_signals() ? 2 : 1),
        bins_(framing.computed_bins()),
        products_(framing.products()),
        parts_(choose_parts(framing, options)),
        final_(build, framing, parts_),
        chunk_(choose_chunk(framing, gpu::with_less_workspace(options, final_.sums_bytes()))),
        spectra_bytes_(gpu::aligned_bytes(chunk_ * bins_, core::complex_bytes(framing.precision))),
        rest_at_(final_.sums_bytes() + signals_ * spectra_bytes_),
        rows_(build, framing, chunk_, gpu::with_less_workspace(options, rest_at_)),
        reduce_(build, framing, median_ ? gpu::SpectralStep::find_median : gpu::SpectralStep::add) {
    arguments_.parts = parts_;
    const Extent times =
        ceil_div(arguments_.channels * arguments_.segments, chunk_) * static_cast<Extent>(signals_);
    rows_.describe(recipe_, Buffer::workspace, times);
    recipe_.trips.push_back(
        {Buffer::workspace, Buffer::workspace,
         median_ ? "the median of each bin" : "the products of the spectra, summed", "",
         static_cast<std::size_t>(times) * spectra_bytes_, final_.sums_bytes()});
    recipe_.trips.push_back(final_.trip());
    recipe_.workspace_bytes = rest_at_ + rows_.workspace_bytes();
    table_bytes_ = rows_.table_bytes();
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    if (!median_) gpu_.zero(workspace, final_.sums_bytes(), stream);
    gpu::SpectralArguments call = arguments_;
    call.output = workspace;
    // The extra input is the second signal, or else a window. A measurement has only one array.
    const void* extra = extra_input(input, 0);
    const void* signals[] = {input.data, extra != nullptr ? extra : input.data};
    const void* window = signals_ == 1 ? extra : nullptr;
    for_each_chunk(call.channels * call.segments, chunk_, [&](Extent start, Extent fresh) {
      for (std::size_t i = 0; i < signals_; ++i) {
        std::byte* spectra = workspace + final_.sums_bytes() + i * spectra_bytes_;
        rows_.run(signals[i], window, start, spectra, workspace + rest_at_, stream);
        call.input[i] = spectra;
      }
      call.first_row = start;
      call.begin = fresh;
      call.end = start + chunk_;
      const Extent channels = (call.end - 1) / call.segments - start / call.segments + 1;
      const Extent threads =
          channels * bins_ * (median_ ? kernel::detail::warp_lanes * products_ : parts_);
      reduce_.launch(ceil_div(threads, gpu::spectral_threads), call, stream);
    });
    final_.run(workspace, output.data, stream);
  }

 private:
  /// As many as give every thread a sum, while each still has a few rows of a chunk.
  Extent choose_parts(const Framing& framing, const PlanOptions& options) const {
    if (median_) return 1;
    const gpu::Limits& limits = gpu_.limits();
    const Extent threads = Extent{limits.multiprocessors} * limits.threads_per_multiprocessor;
    const auto affordable =
        static_cast<Extent>(std::min(options.max_workspace_bytes, ample_workspace) / 32) /
        (framing.signal.channels * products_ * bins_);
    return std::max<Extent>(std::min({threads / bins_, framing.segments / 16, affordable}), 1);
  }

  Extent choose_chunk(const Framing& framing, const PlanOptions& options) const {
    const std::size_t budget = std::max(gpu_.limits().l2_bytes / 2, std::size_t{1} << 20);
    const Extent rows = SegmentRows::rows_within(
        framing, std::min(budget, options.max_workspace_bytes),
        signals_ * static_cast<std::size_t>(bins_) * core::complex_bytes(framing.precision));
    return median_ ? std::max<Extent>(rows / framing.segments, 1) * framing.segments : rows;
  }

  const gpu::Gpu& gpu_;
  gpu::SpectralArguments arguments_;
  bool median_;
  std::size_t signals_;
  Extent bins_;
  Extent products_;
  Extent parts_;
  FinalReduction final_;
  Extent chunk_;
  /// The workspace has the sums, the spectra of each signal, and the rest.
  std::size_t spectra_bytes_;
  std::size_t rest_at_;
  SegmentRows rows_;
  StepKernel reduce_;
};

/// The frames of a few channels at a time go to the workspace, and are then overlapped and added.
class InverseStftProgram final : public FixedProgram {
 public:
  InverseStftProgram(const gpu::Build& build, const Framing& framing, const PlanOptions& options)
      : arguments_(arguments_of(framing)),
        spectra_bytes_(framing.segments * framing.bins() * core::bytes_of(framing.input().type)),
        channel_bytes_(framing.distance() * core::bytes_of(framing.signal.type)),
        chunk_(std::clamp<Extent>(
            static_cast<Extent>(std::min(options.max_workspace_bytes / 2, ample_workspace)) /
                spectra_bytes_,
            1, framing.signal.channels)),
        frames_bytes_(
            gpu::aligned_bytes(chunk_ * framing.segments * framing.fft_length,
                               core::real_bytes(framing.precision) * (framing.one_sided ? 1 : 2))),
        window_(upload_reals(build.gpu(), framing.unit_window(), framing.precision)),
        transform_(build, geometry_of(framing), {}, inner_options(options)),
        add_(build, framing, gpu::SpectralStep::overlap_add) {
    const Extent times = ceil_div(framing.signal.channels, chunk_);
    transform_.describe(recipe_, Buffer::input, Buffer::workspace, times);
    recipe_.trips.push_back({Buffer::workspace, Buffer::output, "overlap-add", "",
                             static_cast<std::size_t>(times) * frames_bytes_,
                             framing.output().bytes()});
    recipe_.workspace_bytes = frames_bytes_ + transform_.workspace_bytes();
    table_bytes_ = window_.size() + transform_.table_bytes();
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    gpu::SpectralArguments call = arguments_;
    call.input[0] = workspace;
    call.window = window_.data();
    call.channels = chunk_;
    for_each_chunk(arguments_.channels, chunk_, [&](Extent start, Extent /*fresh*/) {
      transform_.run({static_cast<std::byte*>(input.data) + start * spectra_bytes_}, {workspace},
                     workspace + frames_bytes_, stream);
      call.output = static_cast<std::byte*>(output.data) + start * channel_bytes_;
      add_.launch(ceil_div(chunk_ * call.length, gpu::spectral_threads), call, stream);
    });
  }

 private:
  core::Geometry geometry_of(const Framing& framing) const {
    core::Geometry geometry =
        gpu::dense_geometry(framing.one_sided ? Kind::c2r : Kind::c2c, +1, framing.precision,
                            chunk_ * framing.segments, framing.fft_length, 1);
    geometry.scale =
        1 / (framing.amplitude(framing.unit_window()) * static_cast<double>(framing.fft_length));
    return geometry;
  }

  PlanOptions inner_options(PlanOptions options) const {
    options.may_overwrite_input = false;
    return gpu::with_less_workspace(std::move(options), frames_bytes_);
  }

  gpu::SpectralArguments arguments_;
  /// From one channel to the next, on each side.
  Extent spectra_bytes_;
  Extent channel_bytes_;
  Extent chunk_;
  std::size_t frames_bytes_;
  gpu::DeviceMemory window_;
  gpu::Program transform_;
  StepKernel add_;
};

ProgramPointer build_estimate(const gpu::Build& build, const Framing& framing,
                              const PlanOptions& options) {
  if (framing.estimate == Estimate::inverse_stft)
    return std::make_shared<InverseStftProgram>(build, framing, options);
  if (!framing.is_average()) return std::make_shared<ShortTimeProgram>(build, framing, options);
  if (framing.average == Average::mean && !framing.has_two_signals()) {
    if (ProgramPointer one_trip = plan_welch(build, framing, options)) return one_trip;
  }
  return std::make_shared<AverageProgram>(build, framing, options);
}

}  // namespace
}  // namespace on_gpu

ProgramPointer plan_spectral_on_gpu(const Framing& framing, const PlanOptions& options) {
  const gpu::ArraySizes arrays{{framing.input().bytes()}, {framing.output().bytes()}};
  const std::string name = core::concat(
      framing.name(), ", ", framing.describe(), ", average ", static_cast<int>(framing.average),
      ", detrend ", static_cast<int>(framing.detrend), ", ", framing.bins(), " bins");
  return on_gpu::plan(name, arrays, options, [&](const gpu::Build& build) {
    return on_gpu::build_estimate(build, framing, options);
  });
}

}  // namespace wingbeat::signal
