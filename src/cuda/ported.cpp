#include "cuda/ported.hpp"

#include <algorithm>
#include <utility>

#include "core/factor.hpp"
#include "cuda/planner/legs.hpp"

namespace wingbeat::cuda {
namespace {

void attach(const PortPair& ports, Itinerary& itinerary) {
  const auto share = [](const std::optional<PortText>& port) {
    return port ? std::make_shared<const PortText>(*port) : nullptr;
  };
  itinerary.front().route.jobs.front().input.port = share(ports.load);
  itinerary.back().route.jobs.back().output.port = share(ports.store);
}

bool uses_output(const Itinerary& itinerary) {
  return std::ranges::any_of(itinerary, [](const Choice& choice) {
    return std::ranges::any_of(choice.route.jobs, [](const Job& job) {
      return job.input.place.buffer == core::Buffer::output;
    });
  });
}

}  // namespace

PortedProgram::PortedProgram(const std::shared_ptr<Gpu>& gpu, core::Geometry geometry,
                             const PortPair& ports, PlanOptions options) {
  const bool virtual_input = ports.load && ports.load->is_virtual;
  const bool virtual_output = ports.store && ports.store->is_virtual;
  // The first trip still reads each line before the last writes it, so the data may be in place.
  if (virtual_input || virtual_output) geometry.placement = core::Placement::out_of_place;
  if (virtual_input) options.may_overwrite_input = false;
  geometry.stored = StoredType::native;

  std::vector<Leg> legs = cut_into_legs(geometry, options, gpu->limits());
  Itinerary itinerary = estimate_itinerary(legs, gpu->limits());
  if (virtual_output && uses_output(itinerary)) {
    const core::Footprint footprint = core::footprint_of(geometry, true);
    const std::size_t element = core::real_bytes(geometry.precision) *
                                (geometry.output == core::Storage::interleaved ? 2 : 1);
    shadow_origin_ = static_cast<std::size_t>(footprint.origin) * element;
    shadow_bytes_ = aligned_bytes(footprint.span, element);
    if (geometry.output == core::Storage::split) shadow_half_ = shadow_bytes_;
    shadow_bytes_ += shadow_half_;
  }
  attach(ports, itinerary);
  program_ = compile_itinerary(gpu, legs, std::move(itinerary));
}

PortedProgram::PortedProgram(const std::shared_ptr<Gpu>& gpu, Job job, const Design& design,
                             const PortPair& ports) {
  Itinerary itinerary(1);
  itinerary[0].route.jobs.push_back(std::move(job));
  itinerary[0].designs.push_back(design);
  attach(ports, itinerary);
  program_ = compile_itinerary(gpu, {Leg{}}, std::move(itinerary));
}

PortedProgram::PortedProgram(const std::shared_ptr<Gpu>& gpu, const Choice& choice)
    : program_(compile_itinerary(gpu, {Leg{}}, {choice})) {}

void PortedProgram::describe(core::Recipe& recipe, core::Buffer source, core::Buffer target,
                             Extent times) const {
  core::Recipe own = program_->recipe();
  recipe.engine = own.engine;
  for (core::Trip& trip : own.trips) {
    for (core::Buffer* buffer : {&trip.source, &trip.target}) {
      if (*buffer == core::Buffer::input) {
        *buffer = source;
      } else if (*buffer == core::Buffer::output) {
        const bool is_last = buffer == &own.trips.back().target;
        *buffer = shadow_bytes_ == 0 || is_last ? target : core::Buffer::workspace;
      }
    }
    if (times > 1) trip.work += core::concat(", ", times, " times");
    trip.bytes_read *= static_cast<std::size_t>(times);
    trip.bytes_written *= static_cast<std::size_t>(times);
  }
  recipe.trips.insert(recipe.trips.end(), own.trips.begin(), own.trips.end());
}

void PortedProgram::run(const PortArguments& input, const PortArguments& output,
                        std::byte* workspace, Stream stream) const {
  Buffers buffers{{input.data[0], input.data[1]},
                  {output.data[0], output.data[1]},
                  workspace + shadow_bytes_,
                  {input, output}};
  if (shadow_bytes_ > 0) {
    std::byte* origin = workspace + shadow_origin_;
    buffers.output = {origin, shadow_half_ > 0 ? origin + shadow_half_ : nullptr};
  }
  program_->run_trips(buffers, stream);
}

std::string array_type(Precision precision, core::Storage storage) {
  return core::concat("Array<", real_name(precision), ", Format(",
                      static_cast<int>(format_of(storage)), ")>");
}

std::size_t aligned_bytes(Extent count, std::size_t bytes_each) {
  return static_cast<std::size_t>(
      core::round_up(count * static_cast<Extent>(bytes_each), core::workspace_alignment));
}

PlanOptions with_less_workspace(PlanOptions options, std::size_t taken) {
  options.max_workspace_bytes -= std::min(options.max_workspace_bytes, taken);
  return options;
}

}  // namespace wingbeat::cuda
