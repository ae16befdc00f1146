#include "gpu/runtime/engine.hpp"

#include <algorithm>

#include <wingbeat/error.hpp>

#include "core/text.hpp"
#include "gpu/planner/operators/user_operators.hpp"
#include "gpu/runtime/planning.hpp"
#include "gpu/runtime/program.hpp"
#include "gpu/runtime/staging.hpp"

namespace wingbeat::gpu {
namespace {

ArraySize array_size(const core::Geometry& geometry, bool output) {
  const core::Storage storage = output ? geometry.output : geometry.input;
  const core::Footprint footprint = core::footprint_of(geometry, output);
  const Extent element = element_bytes(geometry, output);
  return {.bytes = static_cast<std::size_t>(footprint.span * element),
          .origin = static_cast<std::size_t>(footprint.origin * element),
          .split = storage == core::Storage::split};
}

void execute_on(Gpu& gpu, const core::Program& program, const core::Call& call) {
  const ContextScope scope(gpu.context());
  const auto check = [&](const void* address, MemorySpace space, const char* role) {
    if (address != nullptr) gpu.check_residence(address, space, role, call.stream);
  };
  check(call.input.data, call.input_space, "input");
  check(call.input.imaginary, call.input_space, "input's imaginary part");
  if (call.output.data != call.input.data || call.output_space != call.input_space) {
    check(call.output.data, call.output_space, "output");
  }
  check(call.output.imaginary, call.output_space, "output's imaginary part");

  const bool staged =
      call.input_space == MemorySpace::host || call.output_space == MemorySpace::host;
  if (staged && gpu.is_capturing(call.stream)) {
    throw InvalidArgument(
        "a transform of host views waits for its result, and so cannot be captured in a graph; "
        "use device views");
  }

  std::byte* workspace = call.workspace;
  DeviceMemory borrowed;
  if (const std::size_t bytes = program.workspace_bytes(); bytes != 0) {
    check(workspace, MemorySpace::device, "workspace");
    if (workspace == nullptr) {
      borrowed = gpu.borrow(bytes, call.stream);
      workspace = borrowed.data();
    }
  }
  if (staged) {
    run_staged(gpu, program, call, workspace);
  } else {
    program.run(call.input, call.output, workspace, call.stream);
  }
}

}  // namespace

DeviceInfo Engine::info() const {
  return {.device = limits_.device,
          .name = limits_.name,
          .architecture = limits_.target,
          .processors = limits_.multiprocessors,
          .memory_bytes = limits_.memory_bytes};
}

std::string Engine::fingerprint(const PlanOptions& /*options*/) const {
  std::string text = core::concat(limits_.interface_name(), "/", limits_.name, "/", limits_.target,
                                  "/", limits_.multiprocessors);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c <= ' ' || c > '~'; }, '_');
  return text;
}

std::shared_ptr<Gpu> Engine::gpu() const {
  require_own_process(backend_);
  ContextObject* handle = backend_.current_context(limits_.device.index());
  const std::scoped_lock lock(mutex_);
  if (handle == nullptr) {
    // The primary context is never released, and a reset of the device calls for it anew.
    if (primary_ == nullptr || !backend_.context_id(primary_)) {
      primary_ = backend_.retain_primary_context(limits_.device.index());
    }
    handle = primary_;
  }
  const auto id = backend_.context_id(handle);
  if (!id) throw DeviceError("the thread's GPU context has been destroyed");
  for (const auto& known : gpus_) {
    if (known->context().id == *id) return known;
  }
  std::erase_if(gpus_, [](const auto& known) { return !known->context().is_alive(); });
  return gpus_.emplace_back(
      std::make_shared<Gpu>(Context{&backend_, handle, *id, limits_.device}, limits_));
}

std::shared_ptr<const core::Program> Engine::plan(const core::Geometry& geometry,
                                                  const core::Planning& planning) const {
  const std::shared_ptr<Gpu> device = gpu();
  const PlanOptions& options = planning.options;
  const ArraySizes arrays{array_size(geometry, false), array_size(geometry, true),
                          geometry.placement == core::Placement::in_place};
  if (const OwnKernels* own = backend_.own_kernels()) {
    return plan_program(device, planning, arrays, [&](const Build& build) {
      return own->build_program(build, geometry, options);
    });
  }
  const Operators operators = user_operators(geometry, options);
  try {
    return plan_program(device, planning, arrays, [&](const Build& build) {
      return std::make_shared<Program>(build, geometry, operators, options);
    });
  } catch (const DeviceError& error) {
    blame_expression(error);
    throw;
  }
}

void Engine::execute(const core::Program& program, const core::Call& call) const {
  if (Gpu* own = gpu_of(program)) return execute_on(*own, program, call);
  // It is made of programs that each enter their own context.
  execute_on(*gpu(), program, call);
}

void Engine::release_memory() const {
  if (backend_.is_inherited()) return;
  release_ended_graphs();
  std::unique_lock lock(mutex_);
  std::erase_if(gpus_, [](const auto& known) { return !known->context().is_alive(); });
  const std::vector<std::shared_ptr<Gpu>> living = gpus_;
  lock.unlock();
  for (const auto& known : living) known->release_memory();
}

}  // namespace wingbeat::gpu
