#pragma once

// What the C functions of libwingbeat and libwingbeat_mpi share: checked arguments going in, and a
// status coming out.

#include <cstddef>
#include <vector>

#include <wingbeat/wingbeat.h>
#include <wingbeat/error.hpp>
#include <wingbeat/problem.hpp>
#include <wingbeat/view.hpp>

#include "core/text.hpp"

struct wingbeat_problem {  // NOLINT(readability-identifier-naming): the name is C's.
  wingbeat::Problem value;
};

namespace wingbeat::bridge {

/// Keeps the message of the exception that is being handled, for `wingbeat_last_error`.
WINGBEAT_API wingbeat_status status_of_current_exception() noexcept;

}  // namespace wingbeat::bridge

namespace wingbeat::c {

template <class Action>
wingbeat_status guarded(const Action& action) noexcept {
  try {
    action();
    return WINGBEAT_OK;
  } catch (...) {
    return bridge::status_of_current_exception();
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

inline bool is_input(int side) { return choice(side, WINGBEAT_OUTPUT, "side") == WINGBEAT_INPUT; }

template <class Item>
std::vector<Item> list_of(const Item* items, Extent count, const char* name) {
  if (count < 0) throw InvalidArgument(core::concat("the length of ", name, " is ", count));
  if (count == 0) return {};
  required(items, name);
  return {items, items + count};
}

/// `initializer` names the macro that sets the size.
template <class Options>
void check_struct_bytes(const Options& given, const char* initializer) {
  if (given.struct_bytes == sizeof(Options)) return;
  throw InvalidArgument(core::concat("struct_bytes is ", given.struct_bytes, ", not ",
                                     sizeof(Options), "; start from ", initializer,
                                     ", with a library no older than the header"));
}

inline View view_of(const wingbeat_view& view, ElementType type) {
  const MemorySpace space = choice(view.space, MemorySpace::device, "space");
  if (view.imaginary == nullptr) return {view.data, type, view.size, space};
  const ElementType part = type == ElementType::complex64          ? ElementType::float32
                           : type == ElementType::complex32        ? ElementType::float16
                           : type == ElementType::complex_bfloat16 ? ElementType::bfloat16
                                                                   : ElementType::float64;
  return View::split({view.data, part, view.size, space}, {view.imaginary, part, view.size, space});
}

}  // namespace wingbeat::c
