#include "signal/checked_program.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>
#include <stdexcept>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/once.hpp"
#include "core/resolve.hpp"
#include "core/text.hpp"
#include "gpu/gpu.hpp"
#include "plan/engines.hpp"
#include "plan/signature.hpp"
#include "plan/workspace.hpp"

namespace wingbeat::signal {
namespace {

using core::concat;
using plan::address_of;
using plan::ranges_meet;
using plan::throw_out_of_memory;

}  // namespace

bool product_fits(const std::vector<Extent>& factors) {
  Extent product = 1;
  return std::ranges::none_of(factors, [&](Extent factor) {
    return __builtin_mul_overflow(product, std::max<Extent>(factor, 1), &product) ||
           product > core::max_elements;
  });
}

void check_view(const View& view, const Array& array, std::string_view owner, const char* role,
                bool written, bool host_only) {
  const auto refuse = [&](const auto&... cause) {
    throw InvalidArgument(concat(owner, ": the ", role, " ", cause...));
  };
  if (view.type() != array.type) {
    refuse("holds ", core::name_of(view.type()), ", and must hold ", core::name_of(array.type));
  }
  if (view.size() < array.size) {
    refuse("is too short: it has ", view.size(), " elements, and needs ", array.size);
  }
  if (array.size == 0) return;
  if (view.data() == nullptr) refuse("is a null pointer");
  if (view.imaginary_data() != nullptr) refuse("is split; interleave its two parts");
  if (written && !view.is_writable()) refuse("is a view of const elements");
  if (host_only && view.space() != MemorySpace::host) {
    refuse("is in device memory, and this runs on the CPU; use a host view");
  }
  const Extent part = core::bytes_of(array.type) / (core::is_complex(array.type) ? 2 : 1);
  if (address_of(view.data()) % static_cast<std::uintptr_t>(part) != 0) {
    refuse("is not aligned to ", part, " bytes");
  }
}

CheckedProgram::CheckedProgram(Signature signature, PlanOptions options, const Planner& planner)
    : signature_(std::move(signature)) {
  if (options.threads < 0) {
    throw InvalidArgument(concat(signature_.name, ": threads is ", options.threads,
                                 "; use 1 or more, or 0 for every core"));
  }
  if (options.load || options.store) {
    throw InvalidArgument(concat(signature_.name, ": only a Plan takes a load or a store"));
  }
  options.device = device_ = plan::choose_device(options.device);
  engine_ = &plan::engine_of(device_);
  if (works_on_host(device_)) engine_ = &plan::engine_of(Device::cpu());
  if (signature_.output.size == 0) return;
  try {
    program_ = planner(plan::less_slack(options));
  } catch (const std::bad_alloc&) {
    throw_out_of_memory(signature_.name, "planning");
  } catch (const std::length_error&) {
    throw_out_of_memory(signature_.name, "planning");
  }
  if (workspace_bytes() > options.max_workspace_bytes) {
    plan::throw_over_limit(signature_.name, options, workspace_bytes());
  }
}

void CheckedProgram::execute(const View& input, const View& output, const ExecuteOptions& options,
                             std::span<const ExtraInput> extras) const {
  const bool on_cpu = works_on_host(device_);
  const std::string& name = signature_.name;
  check_view(input, signature_.input, name, "input", false, on_cpu);
  for (const auto& [role, array, view] : extras) {
    if (view) check_view(*view, array, name, role, false, on_cpu);
  }
  check_view(output, signature_.output, name, "output", true, on_cpu);
  if (!program_) return;

  const std::span<std::byte> workspace = checked_workspace(options.workspace, output);
  const auto apart = [&](const View& view, const Array& array, const char* role) {
    if (ranges_meet(view.data(), array.bytes(), output.data(), signature_.output.bytes()) ||
        ranges_meet(view.data(), array.bytes(), workspace.data(), workspace.size())) {
      throw InvalidArgument(
          concat(name, ": the ", role, " overlaps the output or the workspace; keep them apart"));
    }
    return const_cast<void*>(view.data());
  };
  // An engine reads the layout only to stage host views, which is done here.
  static constinit core::Once<core::Layout> no_layout;
  core::Call call{.layout = no_layout.get([] { return core::Layout(); }),
                  .input = {apart(input, signature_.input, "input")},
                  .output = {const_cast<void*>(output.data())},
                  .input_space = input.space(),
                  .output_space = output.space(),
                  .workspace = plan::aligned(workspace.data()),
                  .stream = options.stream};
  std::array<void*, 4> addresses{};
  call.input.extras = addresses.data();
  try {
    bool has_host_view = input.space() == MemorySpace::host || output.space() == MemorySpace::host;
    for (std::size_t i = 0; i < extras.size(); ++i) {
      const auto& [role, array, view] = extras[i];
      if (!view) continue;
      addresses.at(i) = apart(*view, array, role);
      has_host_view |= view->space() == MemorySpace::host;
      if (on_cpu) continue;
      gpu::open(device_)->check_residence(view->data(), view->space(), role, options.stream);
    }
    has_host_view && !on_cpu ? stage(call, extras, addresses) : engine_->execute(*program_, call);
  } catch (const std::bad_alloc&) {
    throw_out_of_memory(name, "running");
  }
}

std::span<std::byte> CheckedProgram::checked_workspace(std::span<std::byte> offered,
                                                       const View& output) const {
  const std::size_t bytes = workspace_bytes();
  if (bytes == 0 || offered.empty()) return {};
  if (offered.size() < bytes) {
    throw InvalidArgument(concat(signature_.name, ": the workspace has ", offered.size(),
                                 " bytes, and the plan needs ", bytes));
  }
  if (ranges_meet(offered.data(), bytes, output.data(), signature_.output.bytes())) {
    throw InvalidArgument(concat(signature_.name, ": the workspace overlaps the output"));
  }
  return offered.first(bytes);
}

void CheckedProgram::stage(core::Call& call, std::span<const ExtraInput> extras,
                           std::span<void*> addresses) const {
  const auto gpu = gpu::open(device_);
  if (gpu->is_capturing(call.stream)) {
    throw InvalidArgument(concat(signature_.name,
                                 ": a call on host views waits for its result, and so cannot be "
                                 "captured in a graph; use device views"));
  }
  std::vector<gpu::DeviceMemory> loans;
  const auto stand_in = [&](void*& host, const Array& array) {
    if (gpu->residence(host).kind == gpu::Residence::Kind::device) {
      throw InvalidArgument(concat(signature_.name,
                                   ": a view is given as host memory, but is in a GPU's; use "
                                   "device_view"));
    }
    return std::exchange(host, loans.emplace_back(gpu->borrow(array.bytes(), call.stream)).data());
  };
  const auto upload = [&](void*& address, const Array& array) {
    const void* host = stand_in(address, array);
    gpu->copy_to_device(address, host, array.bytes(), call.stream);
  };
  if (std::exchange(call.input_space, MemorySpace::device) == MemorySpace::host) {
    upload(call.input.data, signature_.input);
  }
  for (std::size_t i = 0; i < extras.size(); ++i) {
    const auto& [role, array, view] = extras[i];
    if (view && view->space() == MemorySpace::host) upload(addresses[i], array);
  }
  void* host_output = nullptr;
  if (std::exchange(call.output_space, MemorySpace::device) == MemorySpace::host) {
    host_output = stand_in(call.output.data, signature_.output);
  }
  engine_->execute(*program_, call);
  if (host_output != nullptr) {
    gpu->copy_to_host(host_output, call.output.data, signature_.output.bytes(), call.stream);
  }
  gpu->synchronize(call.stream);
}

std::size_t CheckedProgram::workspace_bytes() const noexcept {
  return plan::workspace_with_slack(program_.get());
}

std::string CheckedProgram::explain() const {
  const std::string heading = concat("problem: ", signature_.name, "\n");
  if (!program_) return heading + "total: 0 trips, as there are no elements\n";
  core::Recipe recipe = program_->recipe();
  if (device_.type() == Device::Type::opencl)
    recipe.engine += ", with its transforms on " + device_.to_string();
  return heading + core::explain(recipe);
}

}  // namespace wingbeat::signal
