#include <array>
#include <cstdio>
#include <exception>
#include <mutex>
#include <new>
#include <string>
#include <vector>

#include <wingbeat/wingbeat.h>
#include <wingbeat/wingbeat.hpp>

#include "core/text.hpp"

using namespace wingbeat;

// NOLINTBEGIN(readability-identifier-naming): the names are C's.
struct wingbeat_problem {
  Problem value;
};

struct wingbeat_plan {
  Plan value;
  mutable std::once_flag explained = {};
  mutable std::string explanation = {};
};
// NOLINTEND(readability-identifier-naming)

namespace {

/// Not a string, so that a lack of memory can be reported.
thread_local std::array<char, 2048> last_error{};

wingbeat_status fail(wingbeat_status status, const char* message) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

wingbeat_status status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const InvalidArgument& error) {
    return fail(WINGBEAT_INVALID_ARGUMENT, error.what());
  } catch (const OutOfMemory& error) {
    return fail(WINGBEAT_OUT_OF_MEMORY, error.what());
  } catch (const DeviceError& error) {
    return fail(WINGBEAT_DEVICE_ERROR, error.what());
  } catch (const IoError& error) {
    return fail(WINGBEAT_IO_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(WINGBEAT_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return fail(WINGBEAT_OTHER_ERROR, error.what());
  } catch (...) {
    return fail(WINGBEAT_OTHER_ERROR, "an unknown error");
  }
}

template <class Action>
wingbeat_status guarded(const Action& action) noexcept {
  try {
    action();
    return WINGBEAT_OK;
  } catch (...) {
    return status_of_current_exception();
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) throw InvalidArgument(core::concat(name, " is NULL"));
  return pointer;
}

/// The C constants have the values of the C++ enumerations.
template <class Enum>
Enum choice(int value, Enum last, const char* name) {
  if (value >= 0 && value <= static_cast<int>(last)) return static_cast<Enum>(value);
  throw InvalidArgument(core::concat(name, " is ", value, "; use a constant from wingbeat.h"));
}

bool is_input(int side) { return choice(side, WINGBEAT_OUTPUT, "side") == WINGBEAT_INPUT; }

template <class Item>
std::vector<Item> list_of(const Item* items, Extent count, const char* name) {
  if (count < 0) throw InvalidArgument(core::concat("the length of ", name, " is ", count));
  if (count == 0) return {};
  required(items, name);
  return {items, items + count};
}

template <class Handle, class Make>
wingbeat_status create(Handle** handle, const Make& make) {
  return guarded([&] {
    *required(handle, "the address for the result") = nullptr;
    *handle = new Handle{make()};
  });
}

template <class Change>
wingbeat_status update(wingbeat_problem* problem, const Change& change) noexcept {
  return guarded([&] {
    Problem& value = required(problem, "problem")->value;
    value = change(value);
  });
}

PlanOptions options_of(const wingbeat_plan_options* given) {
  if (given == nullptr) return {};
  if (given->struct_bytes != sizeof(wingbeat_plan_options)) {
    throw InvalidArgument(core::concat(
        "struct_bytes is ", given->struct_bytes, ", not ", sizeof(wingbeat_plan_options),
        "; start from WINGBEAT_PLAN_OPTIONS_INIT, with a library no older than the header"));
  }
  return {.device = Device::parse(required(given->device, "device")),
          .effort = choice(given->effort, Effort::measure, "effort"),
          .threads = given->threads,
          .may_overwrite_input = given->may_overwrite_input != 0,
          .max_workspace_bytes = given->max_workspace_bytes,
          .time_limit = std::chrono::duration<double>(given->time_limit_seconds)};
}

View view_of(const wingbeat_view& view, ElementType type, Precision precision) {
  const MemorySpace space = choice(view.space, MemorySpace::device, "space");
  if (view.imaginary == nullptr) return {view.data, type, view.size, space};
  const ElementType part =
      precision == Precision::f32 ? ElementType::float32 : ElementType::float64;
  return View::split({view.data, part, view.size, space}, {view.imaginary, part, view.size, space});
}

}  // namespace

const char* wingbeat_version() { return version(); }

const char* wingbeat_last_error() { return last_error.data(); }

wingbeat_status wingbeat_problem_create(wingbeat_problem** problem, int kind, int precision,
                                        int rank, const int64_t* shape) {
  return create(problem, [&] {
    return Problem(choice(kind, Kind::c2r, "kind"), choice(precision, Precision::f64, "precision"),
                   list_of(shape, rank, "shape"));
  });
}

wingbeat_status wingbeat_problem_parse(wingbeat_problem** problem, const char* spelling) {
  return create(problem, [&] { return Problem::parse(required(spelling, "spelling")); });
}

void wingbeat_problem_destroy(wingbeat_problem* problem) { delete problem; }

wingbeat_status wingbeat_problem_set_batch(wingbeat_problem* problem, int64_t count) {
  return update(problem, [&](const Problem& old) { return old.batch(count); });
}

wingbeat_status wingbeat_problem_set_axes(wingbeat_problem* problem, int count, const int* axes) {
  return update(problem,
                [&](const Problem& old) { return old.axes(list_of(axes, count, "axes")); });
}

wingbeat_status wingbeat_problem_set_direction(wingbeat_problem* problem, int direction) {
  return update(problem, [&](const Problem& old) {
    return old.direction(choice(direction, Direction::inverse, "direction"));
  });
}

wingbeat_status wingbeat_problem_set_norm(wingbeat_problem* problem, int norm) {
  return update(problem,
                [&](const Problem& old) { return old.norm(choice(norm, Norm::forward, "norm")); });
}

wingbeat_status wingbeat_problem_set_in_place(wingbeat_problem* problem, int in_place) {
  return update(problem, [&](const Problem& old) { return old.in_place(in_place != 0); });
}

wingbeat_status wingbeat_problem_set_strides(wingbeat_problem* problem, int side,
                                             const int64_t* strides) {
  return update(problem, [&](const Problem& old) {
    const std::vector<Extent> list = list_of(strides, std::ssize(old.shape()), "strides");
    return is_input(side) ? old.input_strides(list) : old.output_strides(list);
  });
}

wingbeat_status wingbeat_problem_set_distance(wingbeat_problem* problem, int side,
                                              int64_t distance) {
  return update(problem, [&](const Problem& old) {
    return is_input(side) ? old.input_distance(distance) : old.output_distance(distance);
  });
}

wingbeat_status wingbeat_problem_set_layout(wingbeat_problem* problem, int side, int layout) {
  return update(problem, [&](const Problem& old) {
    const ComplexLayout chosen = choice(layout, ComplexLayout::split, "layout");
    return is_input(side) ? old.input_layout(chosen) : old.output_layout(chosen);
  });
}

wingbeat_status wingbeat_problem_size(const wingbeat_problem* problem, int side, int64_t* size) {
  return guarded([&] {
    const Problem& value = required(problem, "problem")->value;
    *required(size, "size") = is_input(side) ? value.input_size() : value.output_size();
  });
}

wingbeat_status wingbeat_plan_create(wingbeat_plan** plan, const wingbeat_problem* problem,
                                     const wingbeat_plan_options* options) {
  return create(plan,
                [&] { return Plan(required(problem, "problem")->value, options_of(options)); });
}

void wingbeat_plan_destroy(wingbeat_plan* plan) { delete plan; }

wingbeat_status wingbeat_plan_workspace_bytes(const wingbeat_plan* plan, size_t* bytes) {
  return guarded(
      [&] { *required(bytes, "bytes") = required(plan, "plan")->value.workspace_bytes(); });
}

wingbeat_status wingbeat_plan_explain(const wingbeat_plan* plan, const char** text) {
  return guarded([&] {
    std::call_once(required(plan, "plan")->explained,
                   [&] { plan->explanation = plan->value.explain(); });
    *required(text, "text") = plan->explanation.c_str();
  });
}

wingbeat_status wingbeat_execute(const wingbeat_plan* plan, const void* input, int64_t input_size,
                                 void* output, int64_t output_size) {
  return guarded([&] {
    const Plan& value = required(plan, "plan")->value;
    // C cannot say that the input is writable where the plan was told that it may be overwritten.
    value.execute(
        {const_cast<void*>(input), value.problem().input_type(), input_size, MemorySpace::host},
        {output, value.problem().output_type(), output_size, MemorySpace::host});
  });
}

wingbeat_status wingbeat_execute_views(const wingbeat_plan* plan, const wingbeat_view* input,
                                       const wingbeat_view* output, void* stream, void* workspace,
                                       size_t workspace_bytes) {
  return guarded([&] {
    const Problem& problem = required(plan, "plan")->value.problem();
    plan->value.execute(
        view_of(*required(input, "input"), problem.input_type(), problem.precision()),
        view_of(*required(output, "output"), problem.output_type(), problem.precision()),
        {.stream = stream, .workspace = {static_cast<std::byte*>(workspace), workspace_bytes}});
  });
}

wingbeat_status wingbeat_save_wisdom(const char* path) {
  return guarded([&] { save_wisdom(required(path, "path")); });
}

wingbeat_status wingbeat_load_wisdom(const char* path) {
  return guarded([&] { load_wisdom(required(path, "path")); });
}

wingbeat_status wingbeat_forget_wisdom() { return guarded(forget_wisdom); }

wingbeat_status wingbeat_clear_caches() { return guarded(clear_caches); }
