#pragma once

#include <string>
#include <vector>

#include <wingbeat/problem.hpp>

#include "core/geometry.hpp"
#include "core/overlap.hpp"

namespace wingbeat::core {

/// The most elements that one side may hold or span. No machine addresses as many, and the bytes
/// of a padded copy of them still fit an `Extent`, so engines need no overflow checks of their own.
inline constexpr Extent max_elements = Extent{1} << 54;

/// The input or the output of a problem.
struct ResolvedSide {
  std::vector<Extent> shape;
  std::vector<Extent> strides;
  Extent batch = 1;
  Extent distance = 0;
  Storage storage = Storage::interleaved;
  Footprint footprint;
  /// In a banded problem, one for each axis of the shape; only the transformed ones mean anything.
  std::vector<Band> bands;

  /// The real numbers from one element of an array to the next: 2 where they are interleaved.
  Extent width() const { return storage == Storage::interleaved ? 2 : 1; }
  /// The addresses in use, in real numbers; of one array where the data is split.
  Lattice lattice() const;
};

/// A problem that was found sound, with its defaults filled in.
struct Resolved {
  /// Throws InvalidArgument, naming the cause.
  explicit Resolved(const Problem& problem);

  /// As listed, each from 0.
  std::vector<int> axes;
  /// For r2r, one for each of them.
  std::vector<RealKind> real_kinds;
  ResolvedSide input;
  ResolvedSide output;
  bool empty = false;
};

/// Whether a problem has zero padding, kept modes, centring or a real input to a c2c, or is an
/// adjoint.
inline bool is_banded(const Problem& problem) {
  return !problem.padded_from().empty() || !problem.modes().empty() || problem.is_centered() ||
         problem.has_real_input() || problem.is_adjoint();
}

/// Throws InvalidArgument with the problem's spelling and the cause.
[[noreturn]] void refuse(const Problem& problem, const std::string& cause);

}  // namespace wingbeat::core
