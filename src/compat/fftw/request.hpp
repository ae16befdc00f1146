#pragma once

// FFTW's three interfaces, reduced to one form: that of the split guru interface, in which strides
// count real numbers and every complex transform is forward. A backward one has its real and
// imaginary parts swapped on both sides.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/geometry.hpp"

namespace wingbeat::fftw {

using core::real_bytes;

/// A number and not a pointer, since programs plan with null arrays.
using Address = std::uintptr_t;

/// Where element (0, 0, ...) of one side has its parts. A real side uses only `real`.
struct Parts {
  Address real = 0;
  Address imaginary = 0;

  Parts swapped() const { return {imaginary, real}; }
};

struct Arrays {
  Parts input;
  Parts output;

  Arrays swapped() const { return {input.swapped(), output.swapped()}; }
};

inline Address address_of(const void* array) { return reinterpret_cast<Address>(array); }

inline Parts split(const void* real, const void* imaginary) {
  return {address_of(real), address_of(imaginary)};
}

/// An array of real numbers, or of (real, imaginary) pairs.
inline Parts unsplit(const void* array, Precision precision) {
  return {address_of(array), address_of(array) + real_bytes(precision)};
}

/// One index of one side, as in FFTW's guru interface. The stride of a length of 1 is 0.
struct Iodim {
  Extent length;
  Extent stride;
};

/// How the elements of one side lie around element (0, 0, ...), counted in real numbers.
struct Tensor {
  bool complex = false;
  /// The loops, and then the transformed axes.
  std::vector<Iodim> dims = {};
  /// How far the lowest element is below element (0, 0, ...), and the highest above the lowest.
  Extent below = 0;
  Extent reach = 0;
  /// Parts that are neighbours can be read as an array of complex numbers.
  bool even_strides = true;

  void add(Extent length, Extent stride);
};

/// What every planner is told, beside its sizes.
struct PlannerCall {
  Kind kind;
  Precision precision;
  Arrays arrays;
  unsigned flags;
  /// Each axis's `fftw_r2r_kind`.
  const void* r2r_kinds = nullptr;
  /// The strides of a complex side count real numbers, not pairs.
  bool split = false;
  /// The plan is a step of an MPI plan, which is the one that is logged and counted.
  bool is_step = false;
};

/// One side, as the advanced interface describes it.
struct Embedding {
  const int* nembed = nullptr;
  int stride = 1;
  int distance = 1;
};

/// A transform and its strides, but not its arrays. Making one throws InvalidArgument where the
/// sizes are not sound.
struct Request {
  /// From the basic and advanced interfaces.
  Request(const PlannerCall& call, int rank, const int* lengths, int howmany, const Embedding& in,
          const Embedding& out);
  /// From the guru interfaces: `Dim` is `fftw_iodim` or `fftw_iodim64`.
  template <class Dim>
  Request(const PlannerCall& call, int rank, const Dim* dims, int howmany_rank,
          const Dim* howmany_dims);
  Request(Kind its_kind, Precision its_precision);

  bool halves() const { return core::halves(kind); }
  /// The side whose lengths are those of the transform.
  const Tensor& full_side() const { return kind == Kind::c2r ? output : input; }

  Kind kind;
  Precision precision;
  Tensor input;
  Tensor output;
  /// How many of each side's dims are loops.
  std::size_t loops = 0;
  std::vector<RealKind> real_kinds;

 private:
  void add_loop(Extent length, Extent input_stride, Extent output_stride);
  void add_axis(Extent length, Extent input_stride, Extent output_stride, bool last);
  void finish(const PlannerCall& call, int rank);
};

}  // namespace wingbeat::fftw
