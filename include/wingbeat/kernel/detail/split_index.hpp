#pragma once

#include "config.hpp"

namespace wingbeat::kernel::detail {

/// An index as `base + step`. A thread's elements share a few bases, and each step is a constant
/// once the code is unrolled, so what an expression derives from either is nearly free.
struct SplitIndex {
  int base;
  int step;

  WINGBEAT_INLINE SplitIndex(int index, int constant_part = 0)
      : base(index - constant_part), step(constant_part) {}
  WINGBEAT_INLINE int value() const { return base + step; }
};

}  // namespace wingbeat::kernel::detail
