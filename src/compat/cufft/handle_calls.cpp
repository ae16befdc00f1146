// The calls that make and destroy a handle, and set its work area, stream and properties.

#include <wingbeat/error.hpp>

#include "compat/cufft/api.hpp"
#include "compat/cufft/failure.hpp"
#include "compat/cufft/handles.hpp"

namespace wingbeat::cufft {
namespace {

void set_work_area(HandleState& state, void* work_area) {
  state.allocation.reset();
  state.work_area = static_cast<std::byte*>(work_area);
}

std::size_t cap_of(WorkAreaPolicy policy, std::size_t* work_size) {
  switch (policy) {
    case WorkAreaPolicy::minimal:
      return 0;
    case WorkAreaPolicy::user:
      return required(work_size, "workSize");
    case WorkAreaPolicy::performance:
      return no_cap;
  }
  throw Failure(Result::invalid_value, static_cast<int>(policy), " is not a work area policy");
}

long long& property_of(HandleState& state, PlanProperty property) {
  if (property != PlanProperty::patient_jit && property != PlanProperty::max_host_threads) {
    throw Failure(Result::not_supported, static_cast<int>(property), " is not a plan property");
  }
  return state.properties[static_cast<std::size_t>(property) - 1];
}

}  // namespace

Result cufftCreate(Handle* handle) {
  return guarded(__func__, [&] {
    Handle& created = required(handle, "the address of the handle");
    created = create_handle();
  });
}

Result cufftDestroy(Handle handle) {
  if (handle == null_handle) return Result::success;
  return guarded(__func__, [&] { destroy_handle(handle); });
}

Result cufftGetSize(Handle handle, std::size_t* work_size) {
  return guarded(__func__, [&] {
    const std::size_t bytes = Opened(handle)->made().workspace_bytes();
    required(work_size, "workSize") = bytes;
  });
}

Result cufftSetAutoAllocation(Handle handle, int allocates) {
  return guarded(__func__, [&] { Opened(handle)->allocates = allocates != 0; });
}

Result cufftSetWorkArea(Handle handle, void* work_area) {
  return guarded(__func__, [&] { set_work_area(*Opened(handle), work_area); });
}

Result cufftXtSetWorkArea(Handle handle, void** work_areas) {
  return guarded(__func__, [&] {
    const Opened state(handle);
    set_work_area(*state, required(work_areas, "workArea"));
  });
}

Result cufftXtSetWorkAreaPolicy(Handle handle, WorkAreaPolicy policy, std::size_t* work_size) {
  return guarded(__func__, [&] {
    const Opened state(handle);
    const std::size_t cap = cap_of(policy, work_size);
    if (state->transform) {
      try {
        state->adopt(state->transform->capped(cap));
      } catch (const InvalidArgument& error) {
        throw Failure(Result::not_supported, error.what());
      }
      if (work_size != nullptr) *work_size = state->transform->workspace_bytes();
    }
    state->max_workspace_bytes = cap;
  });
}

Result cufftSetStream(Handle handle, void* stream) {
  return guarded(__func__, [&] { Opened(handle)->stream = stream; });
}

Result cufftSetPlanPropertyInt64(Handle handle, PlanProperty property, Long value) {
  return guarded(__func__, [&] {
    const Opened state(handle);
    property_of(*state, property) = value;
  });
}

Result cufftGetPlanPropertyInt64(Handle handle, PlanProperty property, Long* value) {
  return guarded(__func__, [&] {
    const Long found = property_of(*Opened(handle), property);
    required(value, "the address of the value") = found;
  });
}

Result cufftResetPlanProperty(Handle handle, PlanProperty property) {
  return guarded(__func__, [&] {
    const Opened state(handle);
    property_of(*state, property) = 0;
  });
}

}  // namespace wingbeat::cufft
