#include "cuda/program.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "cuda/compiled_trip.hpp"
#include "cuda/footprint.hpp"
#include "cuda/measure.hpp"
#include "cuda/planner/describe.hpp"
#include "cuda/planner/designer.hpp"
#include "cuda/planner/legs.hpp"

namespace wingbeat::cuda {
namespace {

class CompiledProgram final : public TripProgram {
 public:
  CompiledProgram(std::shared_ptr<Gpu> gpu, const std::vector<Leg>& legs, Itinerary itinerary)
      : gpu_(std::move(gpu)), itinerary_(std::move(itinerary)) {
    for (std::size_t i = 0; i < legs.size(); ++i) {
      const Route& route = itinerary_[i].route;
      for (std::size_t j = 0; j < route.jobs.size(); ++j) {
        trips_.push_back(
            {route.jobs[j], itinerary_[i].designs[j], j == 0 ? itinerary_[i].relay : Relay{}});
      }
      workspace_bytes_ =
          std::max(workspace_bytes_, legs[i].workspace_offset + route.workspace_bytes);
    }
    const std::size_t count = trips_.size();
    for (const Choice& choice : itinerary_) {
      for (const Job& job : choice.route.filter_jobs) {
        trips_.push_back({job, Designer(gpu_->limits(), job.precision).designs(job, 1).front()});
      }
    }
    memory_.push_back(compile_trips(*gpu_, trips_));
    compute_filters(count);
    trips_.resize(count);
  }

  core::Recipe recipe() const override {
    const Limits& limits = gpu_->limits();
    core::Recipe recipe{core::concat("cuda (", limits.name, ", sm_", limits.architecture, ")"),
                        {},
                        workspace_bytes_,
                        name_of(itinerary_)};
    for (const Choice& choice : itinerary_) {
      for (std::size_t i = 0; i < choice.designs.size(); ++i) {
        recipe.trips.push_back(describe(choice.route, choice.route.jobs[i], choice.designs[i]));
      }
      if (choice.relay.lag > 0) recipe.trips.back().method += "; reads from L2, in the same kernel";
    }
    return recipe;
  }

  std::size_t workspace_bytes() const noexcept override { return workspace_bytes_; }

  std::size_t table_bytes() const noexcept override { return total_bytes(memory_); }

  bool overwrites_input() const noexcept override {
    return std::ranges::any_of(trips_, writes_input, &CompiledTrip::job);
  }

  void run_trips(const Buffers& buffers, Stream stream) const override {
    auto first = trips_.begin();
    for (const Choice& choice : itinerary_) {
      const Route& route = choice.route;
      const auto last = first + std::ssize(route.jobs);
      for (Extent item = 0; item < route.items; item += route.chunk) {
        const Extent items = std::min(route.chunk, route.items - item);
        if (choice.relay.lag > 0) {
          first->launch_relay(first[1], *gpu_, buffers, item, items, stream);
          continue;
        }
        for (auto trip = first; trip != last; ++trip) {
          trip->launch(*gpu_, buffers, item, trip->job.lines() / route.chunk * items, stream);
        }
      }
      first = last;
    }
  }

 private:
  /// Runs the trips from `next` on, and gives each long convolution the filter that they compute.
  void compute_filters(std::size_t next) {
    auto convolution = trips_.begin();
    for (const Choice& choice : itinerary_) {
      const std::vector<Job>& jobs = choice.route.filter_jobs;
      if (jobs.empty()) continue;
      memory_.push_back(gpu_->allocate(static_cast<std::size_t>(jobs[0].whole.padded) *
                                       core::complex_bytes(jobs[0].precision)));
      std::byte* filter = memory_.back().data();
      for (const Job& job : jobs) {
        trips_[next++].launch(*gpu_, {{}, {filter}}, 0, job.lines(), gpu_->planning_stream());
      }
      gpu_->synchronize(gpu_->planning_stream());
      while (convolution->job.pass != Pass::convolve) ++convolution;
      (convolution++)->arguments.filter = filter;
    }
  }

  std::shared_ptr<Gpu> gpu_;
  Itinerary itinerary_;
  std::vector<CompiledTrip> trips_;
  std::vector<DeviceMemory> memory_;
  std::size_t workspace_bytes_ = 0;
};

}  // namespace

std::shared_ptr<const TripProgram> compile_itinerary(std::shared_ptr<Gpu> gpu,
                                                     const std::vector<Leg>& legs,
                                                     Itinerary itinerary) {
  return std::make_shared<CompiledProgram>(std::move(gpu), legs, std::move(itinerary));
}

std::shared_ptr<const core::Program> make_program(std::shared_ptr<Gpu> gpu,
                                                  const core::Geometry& geometry,
                                                  const core::Planning& planning) {
  const Limits& limits = gpu->limits();
  const std::vector<Leg> legs = cut_into_legs(geometry, planning.options, limits);
  std::optional<Itinerary> itinerary = find_itinerary(planning.hint, legs, limits);
  if (!itinerary) {
    itinerary = planning.options.effort == Effort::measure
                    ? measure_itinerary(*gpu, legs, planning.options.time_limit)
                    : estimate_itinerary(legs, limits);
  }
  for (Choice& choice : *itinerary) {
    for (Job& job : choice.route.jobs)
      job.input.streams = job.output.streams = planning.options.spare_cache;
  }
  return compile_itinerary(std::move(gpu), legs, std::move(*itinerary));
}

}  // namespace wingbeat::cuda
