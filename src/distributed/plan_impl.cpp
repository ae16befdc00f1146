#include "distributed/plan_impl.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/text.hpp"
#include "distributed/range.hpp"
#include "distributed/ranks/trace.hpp"
#include "distributed/tuning.hpp"
#include "plan/signature.hpp"

namespace wingbeat::mpi::detail {

using namespace distributed;
using core::concat;
using plan::address_of;
using plan::ranges_meet;

PlanImpl::PlanImpl(const Communicator& world, std::string name, const PlanOptions& options,
                   Overlap overlap)
    : context_(world, options), name_(std::move(name)), overlap_(overlap) {
  world.require_same({{"the problem", name_}});
}

void PlanImpl::append(GridProblem problem, const Box& from, const Box& to, double tolerance) {
  const Communicator& world = context_.world;
  const auto gather_checked = [&](const Box& own, const Point& shape, const char* side) {
    std::vector<RankBox> boxes = world.gather(place(own, shape, problem.dimensions, side));
    check_disjoint(boxes, world.rank(), problem.dimensions, side);
    world.vote();
    check_cover(boxes, shape, problem.dimensions, side);
    return boxes;
  };
  problem.input_boxes = gather_checked(from, problem.input_shape, "input");
  problem.output_boxes = gather_checked(to, problem.output_shape, "output");
  problem.tolerance = tolerance;
  for (const GridProblem& part : subproblems_of(std::move(problem))) {
    if (pipelines_.empty()) input = part.input_on(world.rank());
    output = part.output_on(world.rank());
    pipelines_.push_back(plan_pipeline(context_, part, concat(name_, "/", pipelines_.size())));
    window_bytes += pipelines_.back()->window_bytes();
    grids.insert(grids.end(), pipelines_.back()->grids().begin(), pipelines_.back()->grids().end());
  }
  // The results between pipelines come first in the workspace; each may use all after its own.
  Extent results = 0;
  for (const auto& pipeline : pipelines_) {
    if (pipeline != pipelines_.back()) results += whole_lines(pipeline->output_bytes());
    const Extent needed = results + pipeline->workspace_bytes();
    if (needed > 0) workspace_bytes = std::max(workspace_bytes, needed + line_bytes - 1);
  }
}

void PlanImpl::take_filter(PlanImpl& source, const View& filter, const Problem& problem) {
  const auto [type, count] = source.output;
  source.check_view(filter, source.input, "filter");
  filter_ = context_.worker->allocate(source.output.bytes());
  batch_ = problem.batch();
  for (const int axis : problem.axes()) points_ *= problem.shape()[axis];
  const int exponent = peak_exponents(context_, filter.data(), source.input, 1).front();
  filter_excess_ = excess_of(exponent, 0, points_, type);
  filter_exponent_ = exponent - filter_excess_;
  View scaled = filter;
  Memory copy;
  if (filter_excess_ != 0 && source.input.count > 0) {
    copy = context_.worker->upload(filter.data(), source.input.bytes());
    scale_each({-filter_excess_}, copy.get(), source.input);
    scaled = {static_cast<void*>(copy.get()), filter.type(), source.input.count, filter.space()};
  }
  source.run(scaled, {static_cast<void*>(filter_.get()), type, count, context_.worker->space()},
             {});
}

std::vector<int> PlanImpl::bring_into_range(std::byte*& data, std::byte* result) const {
  std::vector<int> exponents = peak_exponents(context_, data, input, batch_);
  for (int& each : exponents) each = -excess_of(each, filter_exponent_, points_, input.type);
  if (input.count > 0 && std::ranges::any_of(exponents, std::identity{})) {
    std::memmove(result, data, static_cast<std::size_t>(input.bytes()));
    data = result;
    scale_each(exponents, data, input);
  }
  for (int& each : exponents) each = filter_excess_ - each;
  return exponents;
}

void PlanImpl::check_view(const View& view, const LocalArray& array, const char* role) const {
  const auto require = [&](bool sound, const auto&... complaint) {
    if (!sound) throw InvalidArgument(concat(name_, ": the ", role, " view ", complaint...));
  };
  require(view.imaginary_data() == nullptr, "is split; give interleaved data");
  require(view.type() == array.type, "holds ", core::name_of(view.type()),
          ", and the problem needs ", core::name_of(array.type));
  require(view.size() >= array.count, "is too short: it holds ", view.size(),
          " elements, and the box needs ", array.count);
  if (array.count == 0) return;
  require(view.data() != nullptr, "is null");
  const Extent alignment = core::bytes_of(array.type) / WireFormat{array.type}.parts();
  require(address_of(view.data()) % alignment == 0, "is not aligned to ", alignment, " bytes");
  if (gpu::Gpu* gpu = context_.worker->gpu()) {
    gpu->check_residence(view.data(), view.space(), role);
  } else {
    require(view.space() == MemorySpace::host,
            "is of device memory, and this plan keeps its data on the host");
  }
}

void PlanImpl::check_call(const View& from, const View& to, const ExecuteOptions& options) const {
  const auto require = [&](bool sound, const auto&... complaint) {
    if (!sound) throw InvalidArgument(concat(name_, ": ", complaint...));
  };
  check_view(from, input, "input");
  check_view(to, output, "output");
  require(to.is_writable() || output.count == 0, "the output view is of const elements");
  require(overlap_ != Overlap::same || from.data() == to.data(),
          "the problem is in place; give one view, or the same memory twice");
  require(overlap_ != Overlap::apart ||
              !ranges_meet(from.data(), input.bytes(), to.data(), output.bytes()),
          "the input and the output overlap, and the problem is not in place");

  const std::span<std::byte> workspace = options.workspace;
  if (workspace.empty() || workspace_bytes == 0) return;
  require(std::ssize(workspace) >= workspace_bytes, "the workspace has ", workspace.size(),
          " bytes, and the plan needs ", workspace_bytes);
  require(!ranges_meet(workspace.data(), workspace_bytes, from.data(), input.bytes()) &&
              !ranges_meet(workspace.data(), workspace_bytes, to.data(), output.bytes()),
          "the workspace overlaps the data");
  if (gpu::Gpu* gpu = context_.worker->gpu()) {
    gpu->check_residence(workspace.data(), MemorySpace::device, "workspace");
  }
}

std::byte* PlanImpl::working_copy(const View& view, Extent bytes, Memory& mirror) const {
  if (view.space() == context_.worker->space()) {
    return static_cast<std::byte*>(const_cast<void*>(view.data()));
  }
  if (!mirror) mirror = context_.worker->allocate(bytes);
  return mirror.get();
}

void PlanImpl::execute(const View& from, const View& to, const ExecuteOptions& options) {
  const TraceSpan span("execute");
  context_.world.agree([&] { run(from, to, options); });
}

void PlanImpl::run(const View& from, const View& to, const ExecuteOptions& options) {
  Buffers buffers{.filter = filter_.get(), .stream = options.stream};
  std::byte* workspace = options.workspace.data();
  check_call(from, to, options);
  const bool shared = overlap_ == Overlap::same;
  buffers.output =
      working_copy(from, std::max(input.bytes(), shared ? output.bytes() : 0), mirrors_[0]);
  std::byte* const result = shared ? buffers.output : working_copy(to, output.bytes(), mirrors_[1]);
  if (options.workspace.empty()) {
    if (!workspace_) workspace_ = context_.worker->allocate(workspace_bytes);
    workspace = workspace_.get();
  }
  std::vector<int> exponents;
  if (batch_ > 0) exponents = bring_into_range(buffers.output, result);
  context_.world.vote();

  DeferredError error;
  gpu::Gpu* const gpu = context_.worker->gpu();
  if (gpu != nullptr && from.space() == MemorySpace::host) {
    error.guard(
        [&] { gpu->copy_to_device(buffers.output, from.data(), input.bytes(), options.stream); });
  }
  if (workspace_bytes > 0) workspace += -address_of(workspace) % line_bytes;
  for (const auto& pipeline : pipelines_) {
    const bool last = pipeline == pipelines_.back();
    buffers.input = std::exchange(buffers.output, last ? result : workspace);
    if (!last) workspace += whole_lines(pipeline->output_bytes());
    pipeline->run(buffers, workspace, error);
  }
  scale_each(exponents, result, output);
  if (gpu != nullptr && to.space() == MemorySpace::host) {
    error.guard([&] {
      gpu->copy_to_host(const_cast<void*>(to.data()), result, output.bytes(), options.stream);
      gpu->synchronize(options.stream);
    });
  }
  error.rethrow();
}

void PlanImpl::execute(const View& data, const ExecuteOptions& options) {
  const auto as = [&](ElementType type) {
    // A view of neither side's type goes on as it is, and is refused.
    if (data.imaginary_data() != nullptr ||
        (data.type() != input.type && data.type() != output.type)) {
      return data;
    }
    const Extent size = data.size() * core::bytes_of(data.type()) / core::bytes_of(type);
    return data.is_writable() ? View(const_cast<void*>(data.data()), type, size, data.space())
                              : View(data.data(), type, size, data.space());
  };
  execute(as(input.type), as(output.type), options);
}

std::string PlanImpl::explain() const {
  std::string text =
      concat("problem: ", name_, "\nrank ", context_.world.rank(), " of ", context_.world.size(),
             ", on ", context_.options.device.to_string(),
             context_.engine ? concat(", engine ", context_.engine->name()) : "", "\n");
  for (const auto& pipeline : pipelines_) text += pipeline->explain();
  return concat(text, "memory: ", core::format_bytes(workspace_bytes), " of workspace, ",
                core::format_bytes(window_bytes), " shared\n");
}

}  // namespace wingbeat::mpi::detail
