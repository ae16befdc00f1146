#pragma once

// The choice of how elements are written in a message. The formats are in kernels/elements.hpp.

#include <cmath>

#include "core/element.hpp"
#include "distributed/geometry/job.hpp"
#include "distributed/kernels/elements.hpp"

namespace wingbeat::distributed {

struct Wire {
  ElementType type = ElementType::complex128;
  /// For each real number: 16, 24, 32, 40 or 48. With 0 the format is exact.
  int bits = 0;

  bool is_exact() const { return bits == 0; }
  int parts() const { return core::is_complex(type) ? 2 : 1; }
  Extent bytes() const { return is_exact() ? core::bytes_of(type) : parts() * bits / 8; }

  /// The most that the format changes an element, relative to its modulus: each part is off by half
  /// a step, and the larger is at least a quarter of the mantissa's range.
  double error() const {
    return is_exact() ? 0 : std::ldexp(std::sqrt(parts()), 1 - mantissa_bits(bits, parts()));
  }
};

/// The narrowest format whose error is at most `error`.
inline Wire narrowest_wire(ElementType type, double error) {
  const Wire exact{type};
  for (int bits = 16; bits <= 48; bits += 8) {
    const Wire wire{type, bits};
    if (wire.bytes() < exact.bytes() && wire.error() <= error) return wire;
  }
  return exact;
}

/// The format for one of a job's exchanges. Between them they spend what the arithmetic leaves of
/// the tolerance; a unitary transform carries each one's error to the result unchanged.
inline Wire wire_for(const Job& job, bool real, int exchanges) {
  double points = 1;
  for (const int axis : job.axes) {
    points *= static_cast<double>(std::max(job.input_shape[axis], job.output_shape[axis]));
  }
  const double roundoff = job.precision == Precision::f32 ? 0x1p-24 : 0x1p-53;
  const double left = job.tolerance - 2.5 * roundoff * std::sqrt(1 + std::log2(points));
  // A real transform is not quite unitary, as it counts the bins at its ends once and others twice.
  const double growth =
      job.kind == Kind::r2r ? std::exp2(job.axes.size()) : (core::halves(job.kind) ? 2 : 1);
  return narrowest_wire(job.type(real), std::log1p(std::max(left, 0.0)) / (growth * exchanges));
}

}  // namespace wingbeat::distributed
