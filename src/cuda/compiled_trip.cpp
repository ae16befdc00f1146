#include "cuda/compiled_trip.hpp"

#include <algorithm>

#include "core/factor.hpp"
#include "cuda/planner/blueprint.hpp"
#include "cuda/planner/demand.hpp"
#include "cuda/planner/tables.hpp"

namespace wingbeat::cuda {
namespace {

/// A few spilled words cost less than a block fewer on each multiprocessor.
constexpr int tolerable_spill_bytes = 40;

TripArguments arguments_of(const CompiledTrip& trip, const Buffers& buffers, Extent first_item,
                           Extent lines) {
  TripArguments call = trip.arguments;
  locate(trip.job, false, buffers, first_item, call.input);
  locate(trip.job, true, buffers, first_item, call.output);
  for (const bool on_output : {false, true}) {
    call.ports[on_output] = buffers.ports[on_output];
    call.ports[on_output].offset = first_item * trip.job.side(on_output).advance;
  }
  call.lines = lines;
  return call;
}

KernelSource source_of(const CompiledTrip* trip, const Limits& limits) {
  Blueprint first = draw_blueprint(trip->job, trip->design, limits);
  if (trip->relay.lag == 0) return {kernel_text(first), first.shared_bytes};
  Blueprint second = draw_blueprint(trip[1].job, trip[1].design, limits);
  first.trip.input.streams = second.trip.output.streams = true;
  return {relay_text(first, trip->job.lines() / trip->relay.items, second,
                     trip[1].job.lines() / trip->relay.items),
          std::max(first.shared_bytes, second.shared_bytes)};
}

}  // namespace

bool make_room(Design& design, int spilled_bytes, const Limits& limits) {
  const auto registers = [&](int resident) {
    return register_allowance(design.tile.threads, resident, limits);
  };
  const int before = registers(design.resident);
  const int wanted =
      std::min(before + (spilled_bytes - tolerable_spill_bytes + 3) / 4, registers(1));
  if (wanted <= before) return false;
  while (registers(design.resident) < wanted) --design.resident;
  return true;
}

void locate(const Job& job, bool on_output, const Buffers& buffers, Extent item, void* (&at)[2]) {
  const JobSide& side = job.side(on_output);
  const core::Operand operand = side.place.buffer == core::Buffer::input ? buffers.input
                                : side.place.buffer == core::Buffer::output
                                    ? buffers.output
                                    : core::Operand{buffers.workspace};
  const Extent offset = static_cast<Extent>(side.place.offset_bytes) +
                        item * side.advance * job.element_bytes(on_output);
  at[0] = static_cast<std::byte*>(operand.data) + offset;
  if (operand.imaginary != nullptr) at[1] = static_cast<std::byte*>(operand.imaginary) + offset;
}

void CompiledTrip::launch_relay(const CompiledTrip& next, const Gpu& gpu, const Buffers& buffers,
                                Extent first_item, Extent items, Stream stream) const {
  const Extent first_lines = job.lines() / relay.items;
  const Extent second_lines = next.job.lines() / relay.items;
  RelayArguments call{arguments_of(*this, buffers, first_item, first_lines * items),
                      arguments_of(next, buffers, first_item, second_lines * items),
                      reinterpret_cast<unsigned*>(buffers.workspace + relay.counter_offset),
                      static_cast<unsigned>(items), static_cast<unsigned>(relay.lag)};
  // A port between the trips is on the output.
  call.second.ports[0] = call.first.ports[1];
  const Extent slots = core::ceil_div(first_lines, design.tile.lines()) +
                       core::ceil_div(second_lines, next.design.tile.lines());
  gpu.zero(call.ready, call.items * sizeof(unsigned), stream);
  gpu.launch(*kernel, {(items + relay.lag) * slots, design.tile.threads, shared_bytes}, &call,
             sizeof call, stream);
}

void CompiledTrip::launch(const Gpu& gpu, const Buffers& buffers, Extent first_item, Extent lines,
                          Stream stream) const {
  const TripArguments call = arguments_of(*this, buffers, first_item, lines);
  const auto& tile = design.tile;
  gpu.launch(*kernel,
             {core::ceil_div(lines, tile.lines()) * tile.blocks, tile.threads, shared_bytes,
              tile.blocks, true},
             &call, sizeof call, stream);
}

DeviceMemory compile_trips(Gpu& gpu, std::vector<CompiledTrip>& trips) {
  TableImage image;
  std::vector<TableOffsets> offsets;
  std::vector<CompiledTrip*> pending;
  pending.reserve(trips.size());
  for (std::size_t i = 0; i < trips.size(); ++i) {
    if (i == 0 || trips[i - 1].relay.lag == 0) pending.push_back(&trips[i]);
    offsets.push_back(
        append_tables(draw_blueprint(trips[i].job, trips[i].design, gpu.limits()), image));
  }

  // The registers of a design are only an estimate. One that spills is given more room.
  while (!pending.empty()) {
    std::vector<KernelSource> sources;
    for (CompiledTrip* trip : pending) {
      sources.push_back(source_of(trip, gpu.limits()));
      trip->shared_bytes = sources.back().shared_bytes;
    }
    const auto kernels = gpu.kernels(sources);
    for (std::size_t i = 0; i < kernels.size(); ++i) pending[i]->kernel = kernels[i];
    std::erase_if(pending, [&](CompiledTrip* trip) {
      return !make_room(trip->design, trip->kernel->local_bytes(), gpu.limits());
    });
  }

  DeviceMemory tables = image.empty() ? DeviceMemory() : gpu.upload(image);
  for (std::size_t i = 0; i < trips.size(); ++i) {
    TripArguments& arguments = trips[i].arguments;
    arguments.scale = static_cast<double>(trips[i].job.scale);
    arguments.twiddles = tables.data() + offsets[i].twiddles;
    arguments.filter = tables.data() + offsets[i].filter;
    arguments.sequence = tables.data() + offsets[i].sequence;
  }
  return tables;
}

}  // namespace wingbeat::cuda
