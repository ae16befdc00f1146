#include "cpu/instruction_set.hpp"

#include <algorithm>
#include <deque>

#include <wingbeat/error.hpp>

#include "core/once.hpp"
#include "core/text.hpp"

namespace wingbeat::cpu {
namespace {

struct InstructionSet {
  explicit InstructionSet(void (*fill)(Kernels&, Kernels&)) { fill(f32, f64); }

  Kernels f32;
  Kernels f64;
};

const std::deque<InstructionSet>& usable() {
  static constinit core::Once<std::deque<InstructionSet>> sets;
  return sets.get([] {
    std::deque<InstructionSet> found;
#if defined(__x86_64__)
    __builtin_cpu_init();
    [[maybe_unused]] const bool has_avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
#ifdef WINGBEAT_HAS_AVX512
    if (has_avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
      found.emplace_back(avx512::fill);
    }
#endif
#ifdef WINGBEAT_HAS_AVX2
    if (has_avx2) found.emplace_back(avx2::fill);
#endif
#ifdef WINGBEAT_HAS_SSE2
    found.emplace_back(sse2::fill);
#endif
#ifdef WINGBEAT_HAS_NEON
    found.emplace_back(neon::fill);
#endif
    if (found.empty()) {
      throw DeviceError(
          "this processor runs none of the instruction sets in WINGBEAT_ISAS, with which Wingbeat "
          "was built; add sse2 there");
    }
    return found;
  });
}

}  // namespace

std::vector<std::string> usable_instruction_sets() {
  std::vector<std::string> names;
  for (const InstructionSet& set : usable()) names.emplace_back(set.f32.name);
  return names;
}

KernelSet kernels_of(std::string_view name, Precision precision) {
  KernelSet kernels;
  for (const InstructionSet& set : usable()) {
    if (!kernels.empty() || name == set.f32.name) {
      kernels.push_back(precision == Precision::f32 ? &set.f32 : &set.f64);
    }
  }
  if (kernels.empty()) {
    throw InvalidArgument(
        core::concat("WINGBEAT_ISA is ", core::quote(name),
                     ", which this processor cannot run; unset it, or use one of ",
                     core::join(usable_instruction_sets(), ", ")));
  }
  return kernels;
}

}  // namespace wingbeat::cpu
