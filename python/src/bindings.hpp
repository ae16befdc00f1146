#pragma once

// The parts of wingbeat._core, one for each source file.

#include <nanobind/nanobind.h>

#include <string_view>

#include "gil.hpp"

namespace wingbeat::python {

namespace nb = nanobind;

inline std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// Raises the library's errors as the classes of wingbeat._errors.
void translate_errors();

void bind_library(nb::module_& module);
void bind_transform(nb::module_& module);
void bind_held_plan(nb::module_& module);
void bind_xla(nb::module_& module);
void bind_signal(nb::module_& module);
void bind_giant(nb::module_& module);

}  // namespace wingbeat::python
