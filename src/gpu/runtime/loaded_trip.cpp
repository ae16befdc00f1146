#include "gpu/runtime/loaded_trip.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/factor.hpp"
#include "gpu/planner/configure/config_search.hpp"
#include "gpu/planner/configure/tables.hpp"
#include "gpu/planner/describe.hpp"
#include "gpu/planner/operators/operator_text.hpp"

namespace wingbeat::gpu {
namespace {

Extent lines_in_item(const LoadedTrip& trip) { return trip.problem.lines() / trip.items; }

TripArguments arguments_of(const LoadedTrip& trip, const Buffers& buffers, Extent first_item,
                           Extent count) {
  TripArguments call = trip.arguments;
  for (const bool on_output : {false, true}) {
    buffers.locate(trip.problem, on_output, first_item, on_output ? call.output : call.input);
    // An operator gets its array's start, and the chunk's offset in elements.
    OperatorArguments& op = call.operators[on_output] = on_output ? buffers.output : buffers.input;
    op.general = trip.arguments.operators[on_output].general;
    buffers.locate(trip.problem, on_output, 0, op.data);
    op.offset = first_item * trip.problem.side(on_output).advance;
  }
  call.lines = lines_in_item(trip) * count;
  return call;
}

/// It is ahead by what memory delivers while a request is under way. Much more is evicted unread.
Prefetch prefetch_of(const LoadedTrip& trip, const void* input, Extent count, Extent blocks,
                     const Limits& limits) {
  constexpr double lead_seconds = 0.7e-6;
  const TripProblem& problem = trip.problem;
  const Extent bytes = (problem.span(false) - (trip.items - count) * problem.input.advance) *
                       problem.element_bytes(false);
  auto lead = static_cast<Extent>(lead_seconds * limits.bytes_per_second);
  lead -= static_cast<Extent>((reinterpret_cast<std::uintptr_t>(input) + lead) % Prefetch::unit);
  if (lead >= bytes) return {};
  return {static_cast<const char*>(input) + lead, bytes - lead,
          static_cast<unsigned>(core::ceil_div(bytes, blocks))};
}

TunedKernel::Source source_of(const TripProblem& trip, const Gpu& gpu) {
  return [&limits = gpu.limits(), own = gpu.context().backend->own_kernels(),
          trip](const KernelConfig& config) {
    const KernelLayout layout = lay_out_kernel(trip, config, limits);
    return own != nullptr ? own->trip_source(layout, trip.scale, limits) : trip_source(layout);
  };
}

TunedKernel::Source fused_source_of(const Solution& solution, const Limits& limits) {
  return [&limits, solution](const KernelConfig& first) {
    const Decomposition& whole = solution.decomposition;
    const std::vector<TripProblem>& trips = whole.trips;
    return fused_source(lay_out_kernel(trips[0], first, limits), trips[0].lines() / whole.chunk,
                        lay_out_kernel(trips[1], solution.configs[1], limits),
                        trips[1].lines() / whole.chunk, solution.fusion.steps,
                        whole.chunk < whole.items);
  };
}

void launch_general(const LoadedTrip& trip, Gpu& gpu, const TripArguments& given, Stream stream) {
  const GeneralLayout& layout = *trip.general_layout;
  GeneralArguments call = layout.arguments;
  call.trip = given;
  const std::size_t real = core::real_bytes(trip.problem.precision);
  for (const auto& [side, data] :
       {std::pair{&call.input, call.trip.input}, std::pair{&call.output, call.trip.output}}) {
    if (side->format != Format::interleaved) continue;
    side->paired = reinterpret_cast<std::uintptr_t>(data[0]) % (2 * real) == 0;
    if (!side->paired) side->direct_step = 0;
    data[1] = static_cast<std::byte*>(data[0]) + real;
  }
  const bool in_scratch = layout.shared_bytes == 0;
  cover_lines(call, given.lines, in_scratch, gpu.limits());
  const DeviceMemory scratch =
      gpu.borrow(in_scratch ? std::size_t{call.clusters} * call.tile_bytes : 0, stream);
  call.scratch = reinterpret_cast<char*>(scratch.data());
  const int cluster = 1 << call.cluster_bits;
  gpu.launch(*trip.general,
             {Extent{call.clusters} * cluster, layout.threads, layout.shared_bytes, cluster, true},
             &call, sizeof call, stream);
}

/// Whether the trip's general kernel was queued. If not, it has its tuned one.
bool runs_general(const LoadedTrip& trip, Handover& handover, const Buffers& buffers,
                  Extent first_item, Extent count, Stream stream) {
  try {
    launch_general(trip, *handover.gpu(), arguments_of(trip, buffers, first_item, count), stream);
  } catch (const OutOfMemory&) {
    if (trip.tuned == nullptr) throw;
    handover.wait();
    return false;
  }
  handover.count(trip.config.seconds, trip.problem.input.op || trip.problem.output.op);
  return true;
}

/// Runs the whole batch. General kernels take it a chunk at a time.
void launch_fused(const LoadedTrip& first, const LoadedTrip& second, Fusion fusion,
                  Handover& handover, const Buffers& buffers, Extent start, Extent items,
                  Stream stream) {
  const Extent chunk = first.items;
  while (first.tuned->get() == nullptr &&
         runs_general(first, handover, buffers, start, std::min(chunk, items), stream)) {
    second.launch(handover, buffers, start, std::min(chunk, items), stream);
    start += chunk;
    items -= chunk;
    if (items <= 0) return;
  }
  Gpu& gpu = *handover.gpu();
  const Kernel& kernel = *first.tuned->get();
  // Blocks wait on these. In the workspace, another stream's use of it could hang them.
  const DeviceMemory counters = gpu.counters(
      static_cast<std::size_t>(FusedArguments::first_done + 2 * items) * sizeof(unsigned), stream);
  const FusedArguments call{{arguments_of(first, buffers, start, std::min(chunk, items)),
                             arguments_of(second, buffers, start, std::min(chunk, items))},
                            {first.problem.input.advance, second.problem.output.advance},
                            reinterpret_cast<unsigned*>(counters.data()),
                            static_cast<unsigned>(items),
                            static_cast<unsigned>(chunk),
                            static_cast<unsigned>(fusion.lag)};
  const auto in_round = [&](const LoadedTrip& trip) {
    return core::ceil_div(lines_in_item(trip), Extent{trip.config.tile.lines()} * fusion.steps);
  };
  const Extent blocks = (items * fusion.steps + fusion.lag) * (in_round(first) + in_round(second));
  gpu.launch(kernel, {blocks, first.config.tile.threads, kernel.shared_bytes}, &call, sizeof call,
             stream);
}

}  // namespace

void LoadedTrip::launch(Handover& handover, const Buffers& buffers, Extent first_item, Extent count,
                        Stream stream) const {
  if ((tuned == nullptr || tuned->get() == nullptr) &&
      runs_general(*this, handover, buffers, first_item, count, stream)) {
    return;
  }
  Gpu& gpu = *handover.gpu();
  TripArguments call = arguments_of(*this, buffers, first_item, count);
  const Kernel& kernel = *tuned->get();
  const auto& tile = config.tile;
  const Extent blocks = core::ceil_div(call.lines, tile.lines()) * tile.blocks;
  if (config.prefetches && !problem.input.op) {
    call.prefetch = prefetch_of(*this, call.input[0], count, blocks, gpu.limits());
  }
  gpu.launch(kernel, {blocks, tile.threads, kernel.shared_bytes, tile.blocks, true}, &call,
             sizeof call, stream);
}

DeviceMemory load_trips(Handover& handover, std::vector<LoadedTrip>& trips) {
  Gpu& gpu = *handover.gpu();
  TableImage image;
  std::vector<TableOffsets> offsets;
  for (LoadedTrip& trip : trips) {
    const KernelLayout layout = outline_kernel(trip.problem, trip.config);
    offsets.push_back(append_tables(layout, image));
    if (auto general = lay_out_general(trip.problem, layout, gpu.limits())) {
      trip.general = handover.general(general->source);
      if (!trip.general) continue;
      offsets.back().places = append(general->places, image);
      trip.general_layout = std::make_shared<GeneralLayout>(std::move(*general));
    }
  }
  for (std::size_t i = 0; i < trips.size(); i += trips[i].fused ? 2 : 1) {
    LoadedTrip& trip = trips[i];
    const bool has_general = trip.general && (!trip.fused || trips[i + 1].general);
    if (has_general && trip.runs_once) continue;
    trip.tuned = &handover.add(trip.fused ? trip.fused : source_of(trip.problem, gpu), trip.config,
                               has_general);
  }
  handover.load_needed();

  DeviceMemory tables = gpu.upload(image);
  for (std::size_t i = 0; i < trips.size(); ++i) {
    TripArguments& arguments = trips[i].arguments;
    arguments.scale = static_cast<double>(trips[i].problem.scale);
    arguments.twiddles = tables.data() + offsets[i].twiddles;
    arguments.filter = tables.data() + offsets[i].filter;
    arguments.sequence = tables.data() + offsets[i].sequence;
    if (trips[i].general) {
      GeneralArguments& general = trips[i].general_layout->arguments;
      general.input.places = reinterpret_cast<const int*>(tables.data() + offsets[i].places);
      general.output.places = general.input.places + general.lengths[0];
    }
    for (const bool on_output : {false, true}) {
      if (!trips[i].problem.side(on_output).op) continue;
      arguments.operators[on_output].general =
          reinterpret_cast<const GeneralOperator*>(tables.data() + offsets[i].operators[on_output]);
    }
  }
  return tables;
}

Launches load_recipe(Handover& handover, const KernelRecipe& recipe) {
  Gpu& gpu = *handover.gpu();
  Launches launches;
  launches.workspace_bytes = recipe.workspace_bytes;
  // Each solution's trips, and then those that compute its filter.
  std::vector<LoadedTrip> trips;
  for (const Solution& solution : recipe.solutions) {
    const auto& [decomposition, configs, fusion] = solution;
    for (std::size_t i = 0; i < configs.size(); ++i) {
      trips.push_back({decomposition.trips[i], configs[i], decomposition.chunk});
      launches.trips.push_back(describe(decomposition, decomposition.trips[i], configs[i]));
    }
    if (fusion) {
      trips.end()[-2].fused = fused_source_of(solution, gpu.limits());
      launches.trips.back().method += "; reads from L2, in the same kernel";
    }
    for (const TripProblem& trip : decomposition.filter_trips) {
      trips.push_back(
          {trip, ConfigSearch(gpu.limits(), trip.precision).configs(trip, 1).front(), 1, true});
    }
  }
  launches.tables.push_back(load_trips(handover, trips));

  auto next = trips.begin();
  for (const auto& [decomposition, configs, fusion] : recipe.solutions) {
    const std::span<LoadedTrip> own(next, configs.size());
    const std::span<LoadedTrip> setup(next + std::ssize(own), decomposition.filter_trips.size());
    next += std::ssize(own) + std::ssize(setup);
    if (!setup.empty()) {
      const TripProblem& first = setup.front().problem;
      const DeviceMemory& filter = launches.tables.emplace_back(gpu.allocate(
          static_cast<std::size_t>(first.full_axis.padded) * core::complex_bytes(first.precision)));
      for (const LoadedTrip& trip : setup) {
        trip.launch(handover, {{}, {{filter.data()}}}, 0, 1, gpu.planning_stream());
      }
      gpu.synchronize(gpu.planning_stream());
      for (LoadedTrip& trip : own) {
        if (trip.problem.pass == Pass::convolve) trip.arguments.filter = filter.data();
      }
    }
    const Extent at_once = fusion ? decomposition.items : decomposition.chunk;
    auto& kernels =
        launches.groups.emplace_back(Launches::Group{decomposition.items, at_once}).kernels;
    if (fusion) {
      // The pool then has room for the counters, even if the caller goes on to fill the device.
      gpu.counters(1, gpu.planning_stream());
      kernels.emplace_back(std::bind_front(launch_fused, own[0], own[1], fusion));
      continue;
    }
    for (const LoadedTrip& trip : own)
      kernels.emplace_back(std::bind_front(&LoadedTrip::launch, trip));
  }
  return launches;
}

}  // namespace wingbeat::gpu
