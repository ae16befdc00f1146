#pragma once

#include <algorithm>
#include <cstddef>

#include <wingbeat/types.hpp>

namespace wingbeat::signal::gpu {

/// Enough that launches cost little, for work that gains nothing by staying in the cache.
inline constexpr std::size_t ample_workspace = std::size_t{256} << 20;

/// Calls `body(start, fresh)` for chunks of one size that cover `count`, so that one set of kernels
/// serves them all. The last is moved back to fit, and is new from `fresh` on.
template <class Body>
void for_each_chunk(Extent count, Extent chunk, const Body& body) {
  for (Extent fresh = 0; fresh < count; fresh += chunk) body(std::min(fresh, count - chunk), fresh);
}

}  // namespace wingbeat::signal::gpu
