#pragma once

// Reads the records in which the package's Python code describes a plan.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <string>
#include <type_traits>

#include "bindings.hpp"

namespace wingbeat::python {

/// An enumeration is given as its number, which the library checks, and a duration in seconds.
template <class T>
T field(nb::handle record, const char* name) {
  if constexpr (std::is_enum_v<T>) {
    return T{field<int>(record, name)};
  } else if constexpr (std::is_same_v<T, std::chrono::duration<double>>) {
    return T(field<double>(record, name));
  } else {
    T value{};
    if (nb::try_cast(record.attr(name), value)) return value;
    throw nb::type_error(
        (std::string(name) + " cannot be " + nb::repr(record.attr(name)).c_str()).c_str());
  }
}

/// A path, which comes as bytes.
inline std::string path_field(nb::handle record, const char* name) {
  return std::string(view_of(nb::bytes(record.attr(name))));
}

}  // namespace wingbeat::python
