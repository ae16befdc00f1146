#pragma once

#include <span>

#include "array.hpp"

namespace wingbeat::python {

/// Completes the spectrum of real data, in host memory. `spectrum` holds bins 0 to n / 2 of the
/// last of `axes`, and each of the others is set to the conjugate of its mirror image.
void mirror(const Strided& spectrum, std::span<const int> axes);

}  // namespace wingbeat::python
