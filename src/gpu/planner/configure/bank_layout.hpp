#pragma once

#include "wingbeat/kernel/detail/tile_layout.hpp"

namespace wingbeat::gpu {

/// Does what `lay_out_tile` does, by a wider search than a compiler could run. It also tries other
/// ways to nest the digits, and other walks for the stages that touch only shared memory.
void spread_over_banks(kernel::detail::Tile& tile, const kernel::detail::Spacing& time,
                       const kernel::detail::Spacing& frequency, int banks, int max_elements);

}  // namespace wingbeat::gpu
