#include "cuda/instant/program.hpp"

#include <algorithm>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "cuda/footprint.hpp"
#include "cuda/instant/sketcher.hpp"
#include "cuda/instant/trip.hpp"
#include "cuda/planner/describe.hpp"
#include "cuda/planner/legs.hpp"
#include "cuda/planner/search.hpp"

namespace wingbeat::cuda::instant {
namespace {

/// Turns the sequence of a convolution within a tile into its filter, in place.
Job filter_job(Precision precision, int length) {
  Job job;
  job.precision = precision;
  job.scale = 1.0L / length;
  job.axes.push_back({length, 1, 1});
  job.input = job.output = {{core::Buffer::output}};
  return job;
}

std::string method_of(const Sketch& sketch) {
  std::vector<int> radices;
  radices.reserve(sketch.digits.size());
  for (const Digit& digit : sketch.digits) radices.push_back(digit.radix);
  std::string text = "instant kernel; ";
  if (sketch.method != Method::direct) {
    text += core::concat(sketch.method == Method::rader ? "Rader" : "Bluestein", " in ",
                         sketch.length(0), ", ");
  }
  if (!radices.empty())
    text +=
        core::concat(radices.size() == 1 ? "radix " : "radices ", core::join(radices, " "), "; ");
  const int lines = sketch.lines * sketch.bundle;
  return core::concat(text, lines, lines == 1 ? " line" : " lines", " in a block of ",
                      sketch.threads, " threads");
}

class InstantProgram final : public core::Program {
 public:
  InstantProgram(std::shared_ptr<Gpu> gpu, const core::Geometry& geometry,
                 const PlanOptions& options)
      : gpu_(std::move(gpu)) {
    Sketcher sketcher(gpu_->limits(), geometry.precision);
    Tables tables;
    // The trips that compute filters, and the convolution for which each works.
    std::deque<InstantTrip> setup;
    std::vector<const InstantTrip*> owners;
    const auto prepare = [&](const Job& job, const Sketch& sketch) {
      setup.emplace_back(job, sketch, tables);
      owners.push_back(&trips_.back());
    };
    for (const Leg& leg : cut_into_legs(geometry, options, sketcher)) {
      const Route& route = routes_.emplace_back(best_route(leg, gpu_->limits(), sketcher));
      workspace_bytes_ = std::max(workspace_bytes_, leg.workspace_offset + route.workspace_bytes);
      for (const Job& job : route.jobs) {
        const Sketch sketch = sketcher.sketch(job);
        trips_.emplace_back(job, sketch, tables);
        if (sketch.method != Method::direct) {
          const Job filter = filter_job(job.precision, sketch.length(0));
          prepare(filter, sketcher.sketch_filter(filter, sketch));
        } else if (job.pass == Pass::convolve) {
          memory_.push_back(gpu_->allocate(static_cast<std::size_t>(job.whole.padded) *
                                           core::complex_bytes(job.precision)));
          trips_.back().set_filter(memory_.back().data());
          for (const Job& filter : route.filter_jobs) prepare(filter, sketcher.sketch(filter));
        }
      }
    }
    load_kernels(setup);
    memory_.push_back(tables.upload(*gpu_));
    for (std::size_t i = 0; i < setup.size(); ++i) {
      const Buffers buffers{{}, {const_cast<void*>(owners[i]->filter())}};
      setup[i].launch(*gpu_, buffers, 0, setup[i].job().lines(), gpu_->planning_stream());
    }
    if (!setup.empty()) gpu_->synchronize(gpu_->planning_stream());
  }

  core::Recipe recipe() const override {
    const Limits& limits = gpu_->limits();
    core::Recipe recipe{core::concat("cuda (", limits.name, ", sm_", limits.architecture, ")"),
                        {},
                        workspace_bytes_,
                        "instant"};
    auto trip = trips_.begin();
    for (const Route& route : routes_) {
      for (const Job& job : route.jobs) {
        recipe.trips.push_back(describe(route, job, method_of(trip++->sketch())));
      }
    }
    return recipe;
  }

  std::size_t workspace_bytes() const noexcept override { return workspace_bytes_; }

  std::size_t table_bytes() const noexcept override { return total_bytes(memory_); }

  bool overwrites_input() const noexcept override {
    return std::ranges::any_of(trips_, writes_input, &InstantTrip::job);
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    const Buffers buffers{input, output, workspace};
    auto first = trips_.begin();
    for (const Route& route : routes_) {
      const auto last = first + std::ssize(route.jobs);
      for (Extent item = 0; item < route.items; item += route.chunk) {
        const Extent items = std::min(route.chunk, route.items - item);
        for (auto trip = first; trip != last; ++trip) {
          trip->launch(*gpu_, buffers, item, trip->job().lines() / route.chunk * items, stream);
        }
      }
      first = last;
    }
  }

 private:
  /// All at once, so that those which must be compiled are compiled in parallel.
  void load_kernels(std::deque<InstantTrip>& setup) {
    std::vector<KernelSource> sources;
    for (const auto* trips : {&trips_, &setup}) {
      for (const InstantTrip& trip : *trips) {
        sources.push_back({trip.sketch().variant.text(), gpu_->limits().shared_bytes_per_block});
      }
    }
    const auto kernels = gpu_->kernels(sources);
    auto kernel = kernels.begin();
    for (auto* trips : {&trips_, &setup}) {
      for (InstantTrip& trip : *trips) trip.set_kernel(*kernel++);
    }
  }

  std::shared_ptr<Gpu> gpu_;
  std::vector<Route> routes_;
  std::deque<InstantTrip> trips_;
  std::vector<DeviceMemory> memory_;
  std::size_t workspace_bytes_ = 0;
};

}  // namespace

std::shared_ptr<const core::Program> make_program(std::shared_ptr<Gpu> gpu,
                                                  const core::Geometry& geometry,
                                                  const PlanOptions& options) {
  return std::make_shared<InstantProgram>(std::move(gpu), geometry, options);
}

}  // namespace wingbeat::cuda::instant
