#pragma once

// Random calls of FFTW's planners, and the means to make one in any precision and language.

#include <cstdint>
#include <string>
#include <vector>

#include <wingbeat/types.hpp>

namespace wingbeat::test {

enum class Interface { fixed_rank, any_rank, advanced, guru, guru64 };

/// One side of a call.
struct CallSide {
  bool complex = false;
  /// Those of the guru interface, for the axes and then the loops.
  std::vector<int> strides = {};
  /// Those of the advanced interface. An empty `nembed` is NULL.
  std::vector<int> nembed = {};
  int stride = 1;
  int distance = 0;
  /// Where element 0 has its parts, in real numbers from the arena's origin.
  Extent real = 0;
  Extent imaginary = 1;
  /// Where every real number of the side lies, likewise.
  std::vector<Extent> places = {};
};

struct PlannerCall {
  Kind kind = Kind::c2c;
  Interface interface = Interface::fixed_rank;
  bool fortran = false;
  bool split = false;
  /// The sides may share memory.
  bool shared = false;
  std::vector<int> axes;
  std::vector<int> loops;
  std::vector<int> r2r_kinds;
  int sign = -1;
  unsigned flags = 0;
  CallSide input;
  CallSide output;

  /// The planner's name, without its prefix.
  std::string planner() const;
};

PlannerCall random_call(std::uint64_t seed);

/// The same transform in a form that FFTW always plans: with no negative stride, on some of which
/// its planner overflows the stack, and in place only where that decides the padding.
PlannerCall tamed(PlannerCall call);

/// The functions of one precision, which are found in the process by name.
struct Library {
  const char* prefix;
  const char* fortran_prefix;
  Extent real_bytes;

  /// The sides' places count from the origins.
  void* plan(const PlannerCall& call, void* input_origin, void* output_origin) const;
  void execute(const PlannerCall& call, void* plan) const;
  void execute_on(const PlannerCall& call, void* plan, void* input_origin,
                  void* output_origin) const;
  void destroy(const PlannerCall& call, void* plan) const;
};

}  // namespace wingbeat::test
