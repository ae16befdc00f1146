#pragma once

#include "cpu/kernels/vector.hpp"

namespace wingbeat::cpu::WINGBEAT_TARGET {

/// Asks the cache for the next few rows.
WINGBEAT_INLINE void fetch(Prefetch& ahead) {
  if (ahead.rows == 0 && ahead.next != nullptr) ahead = *ahead.next;
  const Index count = least(ahead.rows, ahead.rows_at_a_time);
  const Byte* row = ahead.row;
  for (Index i = 0; i < count; ++i, row += ahead.pitch) {
    for (Index offset = 0; offset < ahead.row_bytes; offset += 64)
      __builtin_prefetch(row + offset, 0, 2);
  }
  ahead.row = row;
  ahead.rows -= count;
}

}  // namespace wingbeat::cpu::WINGBEAT_TARGET
