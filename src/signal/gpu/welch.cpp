#include <algorithm>
#include <limits>
#include <utility>

#include "core/factor.hpp"
#include "cuda/planner/describe.hpp"
#include "cuda/planner/designer.hpp"
#include "cuda/planner/tables.hpp"
#include "signal/gpu/segments.hpp"

namespace wingbeat::signal::gpu {
namespace {

using core::ceil_div;
using core::concat;
using cuda::Design;

/// Real segments go two to a line.
int segments_in_line(const Framing& framing) { return framing.is_complex() ? 1 : 2; }

cuda::Job job_of(const Framing& framing) {
  cuda::Leg leg;
  const Extent lines =
      framing.signal.channels * ceil_div(framing.segments, segments_in_line(framing));
  leg.geometry =
      cuda::dense_geometry(Kind::c2c, -1, framing.precision, lines, framing.fft_length, 1);
  return cuda::cooley_tukey_route(leg, {{0, framing.fft_length, 0}}).jobs.front();
}

/// Those of the tile and of the sums.
int registers_of(const Design& design, Precision precision) {
  const auto& tile = design.tile;
  int values = tile.rounds(0) * tile.kept(0);
  for (int s = 1; s < tile.stages; ++s) values = std::max(values, tile.kept(s));
  const int sums = tile.rounds(tile.stages - 1) * tile.kept(tile.stages - 1);
  return (2 * values + sums + 10) * (precision == Precision::f32 ? 1 : 2) + 22;
}

/// The best design for a plain transform that also leaves room for the sums.
std::optional<Design> choose_design(const Framing& framing, const cuda::Job& job,
                                    cuda::Limits limits) {
  // The kernel reads a quarter of the bytes that a plain one moves, and writes nothing.
  limits.bytes_per_second *= 4;
  limits.blocks_per_cluster = 1;
  const Extent lines = ceil_div(framing.segments, segments_in_line(framing));
  std::vector<Design> fit;
  for (Design design : cuda::Designer(limits, framing.precision).designs(job, 64)) {
    const int registers = registers_of(design, framing.precision);
    const int room = limits.registers_per_multiprocessor / design.tile.threads / registers;
    if (design.method != cuda::Method::direct || room == 0 || registers > 255) continue;
    const int resident = std::min(design.resident, room);
    design.seconds *= (0.8 + 0.2 * design.resident / resident) *
                      static_cast<double>(core::round_up(lines, design.tile.lines()));
    // The loop over tiles keeps a table in L1, where it costs less than the model expects.
    if (design.tabled) design.seconds *= 0.96;
    design.resident = resident;
    design.staged_input = design.staged_output = false;
    fit.push_back(design);
  }
  if (fit.empty()) return std::nullopt;
  return std::ranges::min(fit, {}, &Design::seconds);
}

/// The blocks for each channel. More of them fill the GPU, and each costs most of a tile to sum up.
Extent choose_parts(Extent channels, Extent tiles, Extent slots) {
  Extent best = 1;
  double least = std::numeric_limits<double>::infinity();
  for (Extent parts = 1; parts <= std::min(tiles, ceil_div(4 * slots, channels)); ++parts) {
    const double cost = static_cast<double>(ceil_div(channels * parts, slots)) *
                        (static_cast<double>(ceil_div(tiles, parts)) + 0.7);
    if (cost < least) {
      least = cost;
      best = parts;
    }
  }
  return best;
}

struct Layout {
  cuda::Blueprint blueprint;
  int trends_at = 0;
  int shared_bytes = 0;
};

Layout lay_out(const Framing& framing, const cuda::Job& job, const Design& design,
               const cuda::Limits& limits) {
  Layout layout{cuda::draw_blueprint(job, design, limits)};
  const auto real = static_cast<int>(core::real_bytes(framing.precision));
  const int powers = design.tile.lines() * design.tile.length(0) * real;
  layout.shared_bytes = layout.trends_at =
      static_cast<int>(core::round_up(std::max(layout.blueprint.shared_bytes, powers), 16));
  if (framing.detrend != Detrend::none) {
    const int count = design.tile.lines() * segments_in_line(framing);
    layout.shared_bytes +=
        count * cuda::trend_reals * real + cuda::trend_scratch_bytes(design.tile.threads, count);
  }
  return layout;
}

class WelchProgram final : public FixedProgram {
 public:
  WelchProgram(GpuPointer gpu, const Framing& framing, const cuda::Job& job, Design design,
               std::size_t most_bytes)
      : gpu_(std::move(gpu)),
        arguments_(arguments_of(framing)),
        window_(upload_reals(*gpu_, framing.scaled_window(), framing.precision)) {
    const cuda::Limits& limits = gpu_->limits();
    Layout layout = compile(framing, job, design);
    cuda::TableImage image;
    cuda::append_tables(layout.blueprint, image);
    if (!image.empty()) twiddles_ = gpu_->upload(image);

    const Extent channels = framing.signal.channels;
    const Extent tiles =
        ceil_div(framing.segments, Extent{design.tile.lines()} * segments_in_line(framing));
    const auto affordable =
        static_cast<Extent>((most_bytes - most_bytes % core::workspace_alignment) /
                            sizeof(double)) /
        channels / computed_bins(framing);
    arguments_.parts =
        choose_parts(channels, tiles, Extent{limits.multiprocessors} * design.resident);
    arguments_.parts = std::clamp<Extent>(affordable, 1, arguments_.parts);
    arguments_.window = window_.data();
    arguments_.twiddles = twiddles_.data();
    launch_ = {channels * arguments_.parts, design.tile.threads, layout.shared_bytes, 1, true};
    finisher_.emplace(gpu_, framing, arguments_.parts);

    recipe_.engine = concat("cuda (", limits.name, ", sm_", limits.architecture, ")");
    recipe_.trips = {
        {core::Buffer::input, core::Buffer::workspace, framing.describe(),
         cuda::describe({}, job, design).method + "; window, and powers summed in registers",
         framing.input().bytes(), finisher_->sums_bytes()},
        finisher_->trip()};
    recipe_.workspace_bytes = finisher_->sums_bytes();
    table_bytes_ = window_.size() + twiddles_.size();
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    cuda::SpectralArguments call = arguments_;
    call.input[0] = input.data;
    call.output = workspace;
    gpu_->launch(*kernel_, launch_, &call, sizeof call, stream);
    finisher_->run(workspace, output.data, stream);
  }

 private:
  /// A kernel that spills is given more room.
  Layout compile(const Framing& framing, const cuda::Job& job, Design& design) {
    for (;;) {
      Layout layout = lay_out(framing, job, design, gpu_->limits());
      const std::string text =
          concat(cuda::include_line("welch.hpp"), "using namespace wingbeat::cuda;\n",
                 cuda::spec_text("Spec", layout.blueprint),
                 cuda::entry_text(design.tile.threads, design.resident, "SpectralArguments",
                                  concat("WelchTile<Spec, ",
                                         cuda::listed(samples_type(framing), layout.trends_at),
                                         ">(arguments).run()")));
      kernel_ = gpu_->kernels({{text, layout.shared_bytes}}).front();
      if (!cuda::make_room(design, kernel_->local_bytes(), gpu_->limits())) return layout;
    }
  }

  GpuPointer gpu_;
  cuda::SpectralArguments arguments_;
  cuda::DeviceMemory window_;
  cuda::DeviceMemory twiddles_;
  std::shared_ptr<const cuda::Kernel> kernel_;
  cuda::Launch launch_;
  std::optional<Finisher> finisher_;
};

}  // namespace

ProgramPointer plan_welch(const GpuPointer& gpu, const Framing& framing,
                          const PlanOptions& options) {
  const cuda::Limits& limits = gpu->limits();
  if (framing.fft_length < 2 || framing.fft_length > limits.shared_bytes_per_block) return nullptr;
  const cuda::Job job = job_of(framing);
  const std::optional<Design> design = choose_design(framing, job, limits);
  if (!design ||
      lay_out(framing, job, *design, limits).shared_bytes > limits.shared_bytes_per_block)
    return nullptr;
  return std::make_shared<WelchProgram>(gpu, framing, job, *design, options.max_workspace_bytes);
}

}  // namespace wingbeat::signal::gpu
