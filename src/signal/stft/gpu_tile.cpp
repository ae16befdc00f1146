#include "signal/stft/gpu_tile.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include <wingbeat/error.hpp>

#include "core/factor.hpp"
#include "signal/gpu/segments.hpp"

namespace wingbeat::signal::on_gpu {
namespace {

/// The configurations are those for a batch of so many points, which fills any GPU.
constexpr Extent ample_points = Extent{1} << 27;

gpu::TripProblem tile_trip(const StftProblem& problem, Direction direction) {
  return one_trip(problem, direction, ample_points / problem.grid.fft_length).trips.front();
}

gpu::TripProblem tile_trip(const StftProblem& problem) {
  return tile_trip(problem, problem.analyses() ? Direction::forward : Direction::inverse);
}

struct TileMemory {
  gpu::StftSharedLayout layout;
  /// Of what takes turns with the tile, and of what follows that.
  Extent turn_bytes = 0;
  Extent carry_bytes = 0;
  Extent slope_bytes = 0;

  TileMemory(const StftProblem& problem, const gpu::KernelConfig& config) {
    const gpu::FrameGrid& grid = problem.grid;
    const auto real = static_cast<Extent>(core::real_bytes(problem.precision));
    const Extent lines = config.tile.lines();
    layout.staged = config.staged_output;
    // The lanes of a warp read one bin of each line, or write a run of each line's samples.
    layout.bin_pitch = grid.filters > 0 ? grid.bins() | 1 : grid.bins();
    if (problem.analyses() && layout.staged) {
      const bool are_powers = grid.filters > 0 && !problem.synthesises();
      turn_bytes = lines * layout.bin_pitch * real * (are_powers ? 1 : 2);
    }
    if (!problem.synthesises()) return;
    const int run = grid.fft_length / config.tile.digits[0].radix;
    layout.frame_pitch = grid.window + (run - grid.window % 32 + 32) % 32;
    turn_bytes = std::max(turn_bytes, lines * layout.frame_pitch * real * grid.width());
    carry_bytes = 2 * (grid.window - grid.hop) * real * grid.width();
    slope_bytes = lines * grid.filters * real;
  }

  /// Given the tile's own.
  Extent bytes(Extent tile_bytes) const {
    return core::round_up(std::max(tile_bytes, turn_bytes), 16) + carry_bytes + slope_bytes;
  }
};

/// Adds to the use of a plain transform what the frames and the filters take.
void add_framing(gpu::ResourceUse& use, const StftProblem& problem,
                 const gpu::KernelConfig& config) {
  const gpu::FrameGrid& grid = problem.grid;
  const auto real = static_cast<int>(core::real_bytes(problem.precision));
  const int lines = config.tile.lines();
  double instructions = 2.0 * lines * grid.window;
  use.registers += (problem.analyses() && problem.synthesises() ? 14 : 6) * real / 4;
  if (problem.synthesises()) {
    instructions += 3.0 * grid.window + (20.0 + 3 * lines) * grid.hop;
  }
  if (grid.filters > 0) {
    instructions += lines * (10.0 * grid.bins() + 30.0 * grid.filters);
    gpu::Access& sums = use.output;
    sums.bytes = 1.0 * lines * grid.filters * real;
    sums.tile_run = lines * real;
    sums.warp_run = std::min(sums.tile_run, sums.warp_bytes);
    sums.warp_alignment = real;
  }
  use.other_instructions += instructions / gpu::warp_lanes;
  use.longest_thread += instructions / config.tile.threads;
}

/// The best configurations for a plain transform that leave room for the rest, ranked again.
std::vector<gpu::KernelConfig> tile_configs(const StftProblem& problem,
                                            const gpu::TripProblem& trip, gpu::Limits limits) {
  const gpu::FrameGrid& grid = problem.grid;
  // Device memory sees each sample once, and the spectra only if they are the input or the output.
  const double spectrum = grid.filters > 0 ? 0 : grid.fft_length;
  limits.bytes_per_second *=
      (grid.fft_length + spectrum) / (std::min(grid.hop, grid.window) + spectrum);
  limits.blocks_per_cluster = 1;
  limits.prefetches = false;
  std::vector<gpu::KernelConfig> fit;
  for (gpu::KernelConfig config : gpu::ConfigSearch(limits, problem.precision).configs(trip, 256)) {
    config.staged_input = false;
    config.staged_output |= problem.synthesises() || grid.filters > 0;
    const auto is_same = [name = name_of(config)](const auto& other) {
      return name_of(other) == name;
    };
    if (config.method != gpu::Method::direct) continue;
    gpu::ResourceUse use = gpu::resource_use(trip, config, gpu::access_of(trip, config, false),
                                             gpu::access_of(trip, config, true));
    const Extent bytes = TileMemory(problem, config).bytes(use.shared_bytes);
    if (bytes > limits.shared_bytes_per_block) continue;
    use.shared_bytes = static_cast<int>(bytes);
    add_framing(use, problem, config);
    config.resident = gpu::resident_blocks(use, config.tile.threads, limits);
    if (config.resident == 0) continue;
    config.seconds = gpu::predict_seconds(trip, config, use, limits);
    const auto place =
        std::ranges::lower_bound(fit, config.seconds, {}, &gpu::KernelConfig::seconds);
    if (place == fit.end() || !is_same(*place)) fit.insert(place, config);
  }
  return fit;
}

gpu::KernelLayout tile_layout(const StftProblem& problem, gpu::KernelConfig config,
                              gpu::Limits limits) {
  const TileMemory memory(problem, config);
  const auto rest = static_cast<int>(memory.carry_bytes + memory.slope_bytes) + 16;
  limits.reserved_shared_bytes += rest;
  limits.shared_bytes_per_block -= rest;
  config.staged_output = false;
  return gpu::lay_out_kernel(tile_trip(problem), config, limits);
}

gpu::KernelSource tile_source(const StftProblem& problem, const gpu::KernelConfig& config,
                              const gpu::Limits& limits) {
  const gpu::FrameGrid& grid = problem.grid;
  const gpu::KernelLayout transform = tile_layout(problem, config, limits);
  const TileMemory memory(problem, config);
  const Extent bytes = memory.bytes(transform.shared_bytes);
  const std::string shape =
      gpu::listed(grid.window, grid.hop, grid.fft_length, grid.offset, grid.stride, grid.type,
                  grid.complex, core::concat("Pad(", static_cast<int>(grid.pad), ")"), grid.scaled,
                  grid.has_gains, grid.filters, grid.exponent, grid.has_floor, grid.has_log);
  const std::string layout =
      gpu::listed(memory.layout.staged, memory.layout.frame_pitch, memory.layout.bin_pitch,
                  bytes - memory.slope_bytes - memory.carry_bytes, bytes - memory.slope_bytes);
  return gpu::kernel_source(
      {gpu::include_line("stft/tile.hpp") + gpu::spec_text("Spec", transform), "StftArguments",
       core::concat("StftTile<Spec, ", samples_type(problem.signal.type), ", FrameShape{", shape,
                    "}, StftSharedLayout{", layout, "}>::run<",
                    gpu::listed(problem.analyses(), problem.synthesises()), ">(arguments)"),
       config.tile.threads, config.resident, static_cast<int>(bytes)});
}

}  // namespace

std::optional<gpu::KernelConfig> FusedStft::choose(const gpu::Build& build,
                                                   const StftProblem& problem) {
  const gpu::FrameGrid& grid = problem.grid;
  const gpu::Limits& limits = build.gpu().limits();
  // A tile's samples are counted in an `int`, and so are the blocks.
  const int longest_hop = problem.synthesises() ? grid.window : 1 << 16;
  if (grid.fft_length < 2 || grid.fft_length > limits.shared_bytes_per_block ||
      grid.hop > longest_hop || grid.channels * grid.frames > std::numeric_limits<int>::max()) {
    return std::nullopt;
  }
  const gpu::TripProblem trip = tile_trip(problem);
  const std::vector<gpu::KernelConfig> configs = tile_configs(problem, trip, limits);
  if (configs.empty()) return std::nullopt;
  const auto best = [&](std::size_t count) {
    return std::vector(configs.begin(),
                       configs.begin() + static_cast<Extent>(std::min(count, configs.size())));
  };
  return build.chooser.choose(trip, best).configs.front();
}

FusedStft::FusedStft(const gpu::Build& build, const StftProblem& problem,
                     const gpu::KernelConfig& config, Effort effort)
    : problem_(problem), handover_(build.handover), config_(config) {
  const gpu::Limits& limits = build.gpu().limits();
  gpu::TableImage image;
  gpu::append_tables(tile_layout(problem, config, limits), image);
  twiddles_ = build.gpu().upload(image);
  const auto source = [problem, &limits](const gpu::KernelConfig& roomy) {
    return tile_source(problem, roomy, limits);
  };
  tuned_ = &handover_->add(source, config, has_general_kernels());
  handover_->load_needed();
  share_out();
  if (tuned_->get() != nullptr) return;
  passes_.emplace(
      gpu::Build{build.chooser, gpu::Handover::create(handover_->gpu(), Effort::instant)}, problem,
      PlanOptions{}, &config);
  // Clips of many lengths have a plan each, and none might work enough to ask for their one kernel.
  if (effort != Effort::instant) compilation_ = build.gpu().compile_later(source(tuned_->config()));
}

bool FusedStft::has_general_kernels() const {
  const gpu::Limits& limits = handover_->gpu()->limits();
  // The two directions have the same radices, and so the same general kernel.
  const gpu::TripProblem trip = tile_trip(problem_);
  const auto general = gpu::lay_out_general(trip, gpu::outline_kernel(trip, config_), limits);
  return general && handover_->general(general->source) &&
         handover_->general(StftSteps::source(problem_.precision, limits));
}

/// More blocks fill the GPU, and each that writes samples repeats the frames before its first.
void FusedStft::share_out() {
  const gpu::FrameGrid& grid = problem_.grid;
  const Extent lines = config_.tile.lines();
  parts_ = core::ceil_div(grid.frames, lines);
  if (!problem_.synthesises()) return;
  const Extent early = grid.overlap() - 1;
  const Extent rows = problem_.end_row() - problem_.first_row();
  const Extent slots = Extent{handover_->gpu()->limits().multiprocessors} * config_.resident;
  Extent least = std::numeric_limits<Extent>::max();
  for (Extent waves = 1; waves <= 8; ++waves) {
    const Extent each = core::ceil_div(rows, std::max<Extent>(waves * slots / grid.channels, 1));
    const Extent tiles = core::ceil_div(each + early, lines);
    const Extent parts = core::ceil_div(rows, tiles * lines - early);
    const Extent cost = core::ceil_div(grid.channels * parts, slots) * tiles;
    if (cost >= least) continue;
    least = cost;
    parts_ = parts;
    tiles_ = tiles;
  }
}

core::Trip FusedStft::trip() const {
  return {core::Buffer::input,      core::Buffer::output,
          problem_.describe(),      gpu::describe({}, tile_trip(problem_), config_).method,
          problem_.input().bytes(), problem_.output().bytes()};
}

bool FusedStft::run_passes(const gpu::StftArguments& call, Stream stream) const {
  try {
    const gpu::DeviceMemory workspace =
        handover_->gpu()->borrow(passes_->workspace_bytes(), stream);
    passes_->run(call, workspace.data(), stream);
  } catch (const OutOfMemory&) {
    return false;
  }
  const double points =
      static_cast<double>(call.grid.channels * call.grid.frames) * call.grid.fft_length;
  handover_->count(config_.seconds * points / ample_points, true);
  return true;
}

void FusedStft::run(gpu::StftArguments call, Stream stream) const {
  if (tuned_->get() == nullptr) {
    if (run_passes(call, stream)) return;
    handover_->wait();
  }
  const gpu::Kernel& kernel = *tuned_->get();
  call.twiddles = twiddles_.data();
  call.parts = static_cast<unsigned>(parts_);
  call.count = static_cast<int>(tiles_ * config_.tile.lines());
  if (call.synthesises)
    call.first = static_cast<int>(problem_.first_row()) - call.grid.overlap() + 1;
  handover_->gpu()->launch(
      kernel, {call.grid.channels * parts_, config_.tile.threads, kernel.shared_bytes, 1, true},
      &call, sizeof call, stream);
}

}  // namespace wingbeat::signal::on_gpu
