#pragma once

// FFTW's MPI planners, reduced to one form. FFTW_MPI_TRANSPOSED_IN only renames two axes, so one
// side, which is the real one if only one is, can always be cut along axis 0.

#include <string>
#include <vector>

#include <wingbeat/problem.hpp>

#include "compat/fftw/mpi/blocks.hpp"
#include "compat/fftw/request.hpp"

namespace wingbeat::fftw {

/// What every MPI planner is told, beside its sizes.
struct MpiCall {
  Kind kind;
  Precision precision;
  Address input;
  Address output;
  MPI_Comm communicator;
  unsigned flags;
  /// For c2c.
  bool backward = false;
  /// Each axis's `fftw_r2r_kind`. An r2r call that is `transpose` has none.
  const void* r2r_kinds = nullptr;
  bool transpose = false;
};

/// How one side is shared out.
struct Slabs {
  /// The axis that is cut, and the block of it that a rank has.
  int axis = 0;
  Extent block = 0;
  /// Axis 1 lies slower in memory than axis 0.
  bool swapped = false;
};

/// A transform of tuples, and where they lie. Making one throws InvalidArgument where FFTW's
/// manual has no such plan.
struct MpiRequest {
  MpiRequest(const MpiCall& call, const MpiSizes& sizes, int ranks);

  bool halves() const { return core::halves(kind); }
  /// The side that is cut along axis 0, and the other.
  const Slabs& near() const { return kind == Kind::c2r ? output : input; }
  const Slabs& far() const { return kind == Kind::c2r ? input : output; }

  Kind kind;
  Precision precision;
  bool backward;
  /// Nothing is transformed.
  bool transpose;
  std::vector<Extent> lengths;
  /// The lengths that the tuples lie in: for r2c and c2r, those of the complex side.
  std::vector<Extent> stored;
  Extent howmany;
  /// For r2r: each axis's kind, as FFTW numbers it and as Wingbeat does.
  std::vector<int> r2r_kinds;
  std::vector<RealKind> real_kinds;
  Slabs input;
  Slabs output;
  /// One word, which differs if the call does in anything but its arrays and its rigor.
  std::string spelling;
  /// A textbook's count, for all ranks.
  double flops = 0;

 private:
  void read_axes(const MpiCall& call);
  void distribute(const MpiCall& call, const MpiSizes& sizes, int ranks);
  void spell(unsigned flags, int ranks);
};

/// The unscaled transform of a whole array. An r2r problem still needs its real kinds.
Problem unscaled_problem(Kind kind, const MpiRequest& request, std::vector<Extent> shape);

}  // namespace wingbeat::fftw
