#include "cuda/measure.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/factor.hpp"
#include "cuda/planner/relay.hpp"

namespace wingbeat::cuda {
namespace {

using Clock = std::chrono::steady_clock;

/// Leaves each job of a candidate with its fastest design first, trying a few designs of every job
/// at a time so that they compile in parallel.
void time_candidate(Gpu& gpu, Stopwatch& stopwatch, Candidate& candidate, std::size_t from,
                    std::size_t to, std::vector<double>& fastest) {
  std::vector<CompiledTrip> trips;
  std::vector<std::pair<std::size_t, std::size_t>> origins;
  for (std::size_t job = 0; job < candidate.designs.size(); ++job) {
    for (std::size_t i = from; i < std::min(to, candidate.designs[job].size()); ++i) {
      trips.push_back({candidate.route.jobs[job], candidate.designs[job][i]});
      origins.emplace_back(job, i);
    }
  }
  const DeviceMemory tables = compile_trips(gpu, trips);
  fastest.resize(candidate.designs.size(), std::numeric_limits<double>::infinity());
  for (std::size_t i = 0; i < trips.size(); ++i) {
    const auto [job, index] = origins[i];
    const double seconds = stopwatch.seconds(trips[i]);
    if (seconds >= fastest[job]) continue;
    fastest[job] = seconds;
    std::swap(candidate.designs[job][0], candidate.designs[job][index]);
  }
  candidate.seconds = 0;
  for (const double seconds : fastest) {
    candidate.seconds +=
        seconds * static_cast<double>(core::ceil_div(candidate.route.items, candidate.route.chunk));
  }
}

double time_relay(Gpu& gpu, Stopwatch& stopwatch, const Leg& leg, const Choice& choice) {
  const Route& route = choice.route;
  std::vector<CompiledTrip> trips{{route.jobs[0], choice.designs[0], choice.relay},
                                  {route.jobs[1], choice.designs[1]}};
  const DeviceMemory tables = compile_trips(gpu, trips);
  return stopwatch.seconds(trips[0], trips[1], leg.workspace_offset + route.workspace_bytes) *
         static_cast<double>(core::ceil_div(route.items, route.chunk));
}

Choice measure_leg(Gpu& gpu, const Leg& leg, std::chrono::duration<double> time_limit) {
  constexpr std::size_t designs_at_a_time = 2;
  const auto start = Clock::now();
  std::vector<Candidate> candidates = search_routes(leg, gpu.limits(), measured_breadth);
  std::vector<std::vector<double>> fastest(candidates.size());
  Stopwatch stopwatch(gpu);
  std::optional<Choice> relay =
      time_limit.count() > 0 ? find_relay(leg, gpu.limits()) : std::nullopt;
  const double relay_seconds = relay ? time_relay(gpu, stopwatch, leg, *relay) : 0;
  std::size_t best = 0;
  for (std::size_t from = 0; from < measured_breadth.designs; from += designs_at_a_time) {
    for (std::size_t i = 0; i < candidates.size() && Clock::now() - start < time_limit; ++i) {
      if (from > 0 && candidates[i].seconds > 1.2 * candidates[best].seconds) continue;
      time_candidate(gpu, stopwatch, candidates[i], from, from + designs_at_a_time, fastest[i]);
      if (candidates[i].seconds < candidates[best].seconds) best = i;
    }
  }
  if (relay && relay_seconds < candidates[best].seconds) return std::move(*relay);
  Choice choice{std::move(candidates[best].route), {}};
  for (const auto& designs : candidates[best].designs) choice.designs.push_back(designs.front());
  return choice;
}

}  // namespace

core::Operand Stopwatch::make_room(const Job& job, bool on_output, DeviceMemory& memory) {
  Extent below = 0;
  Extent above = 1;
  const auto reach = [&](Extent size, Extent stride) {
    (stride < 0 ? below : above) += (size - 1) * std::abs(stride);
  };
  for (std::size_t a = 0; a < job.axes.size(); ++a) {
    reach(job.is_partial(on_output) ? job.whole.length : job.axes[a].length,
          job.stride(a, on_output));
  }
  for (const Loop& loop : job.loops) {
    reach(loop.size, loop.weights[on_output ? output_offset : input_offset]);
  }
  const bool split = job.side(on_output).format == Format::split;
  const Extent part = core::round_up((below + above) * job.element_bytes(on_output), 256);
  const auto bytes = static_cast<std::size_t>(split ? 2 * part : part);
  if (memory.size() < bytes) {
    memory = {};
    memory = gpu_.allocate(bytes);
    gpu_.zero(memory.data(), bytes, gpu_.planning_stream());
    gpu_.synchronize(gpu_.planning_stream());
  }
  std::byte* origin = memory.data() + below * job.element_bytes(on_output);
  return {origin, split ? origin + part : nullptr};
}

double Stopwatch::seconds(CompiledTrip trip) {
  Job& job = trip.job;
  const bool in_place = job.input.place.buffer == job.output.place.buffer &&
                        job.input.place.offset_bytes == job.output.place.offset_bytes &&
                        job.input.format == job.output.format;
  job.input.place = {core::Buffer::input};
  job.output.place = {core::Buffer::output};
  const core::Operand source = make_room(job, false, source_);
  const Buffers buffers{source, in_place ? source : make_room(job, true, target_)};
  // Any memory will do for a filter that the GPU would have computed.
  if (job.pass == Pass::convolve) trip.arguments.filter = source_.data();

  return best_of_three(trip.design.seconds,
                       [&](Stream stream) { trip.launch(gpu_, buffers, 0, job.lines(), stream); });
}

double Stopwatch::seconds(CompiledTrip first, CompiledTrip second, std::size_t workspace_bytes) {
  // The array between the trips is the workspace, or one of the other two.
  const auto is_home = [home = first.job.output.place](const Place& place) {
    return place.buffer == home.buffer && place.offset_bytes == home.offset_bytes;
  };
  Place home = first.job.output.place;
  if (is_home(first.job.input.place)) home = {core::Buffer::input};
  if (is_home(second.job.output.place)) home = {core::Buffer::output};
  first.job.input.place = {core::Buffer::input};
  first.job.output.place = second.job.input.place = home;
  second.job.output.place = {core::Buffer::output};
  const DeviceMemory workspace = gpu_.allocate(workspace_bytes);
  const Buffers buffers{make_room(first.job, false, source_), make_room(second.job, true, target_),
                        workspace.data()};
  return best_of_three(first.design.seconds, [&](Stream stream) {
    first.launch_relay(second, gpu_, buffers, 0, first.relay.items, stream);
  });
}

double Stopwatch::best_of_three(double expected_seconds,
                                const std::function<void(Stream)>& work) const {
  const auto repeats = static_cast<int>(std::clamp(100e-6 / expected_seconds, 1.0, 16.0));
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 3; ++run) {
    best = std::min(best, gpu_.seconds([&](Stream stream) {
      for (int i = 0; i < repeats; ++i) work(stream);
    }));
  }
  return best / repeats;
}

Itinerary measure_itinerary(Gpu& gpu, const std::vector<Leg>& legs,
                            std::chrono::duration<double> time_limit) {
  try {
    Itinerary itinerary;
    for (const Leg& leg : legs)
      itinerary.push_back(measure_leg(gpu, leg, time_limit / legs.size()));
    return itinerary;
  } catch (const OutOfMemory&) {
    return estimate_itinerary(legs, gpu.limits());
  }
}

}  // namespace wingbeat::cuda
