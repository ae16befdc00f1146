#pragma once

#include <wingbeat/types.hpp>

#include "cpu/kernels/table.hpp"

namespace wingbeat::cpu {

inline constexpr Index cache_line = 64;

/// Addresses this far apart share a set of the first-level cache.
inline constexpr Index set_span = 4096;

/// The lines that such a set holds, on the processors with the fewest.
inline constexpr Extent fewest_ways = 8;

/// Bytes of data cache: the first two levels of one core, and the third that it shares.
struct Caches {
  Index l1 = Index{32} << 10;
  Index l2 = Index{512} << 10;
  Index l3 = Index{8} << 20;
};

/// Where the system does not say, a size keeps its default.
const Caches& caches();

/// The cores on which this process may run, within its container's quota.
int usable_cores();

}  // namespace wingbeat::cpu
