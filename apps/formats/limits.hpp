#pragma once

// What a file may claim. docs/cli.md lists these.

#include <cstddef>
#include <vector>

#include "formats/text.hpp"

namespace wingbeat::formats {

inline constexpr Extent max_metadata_bytes = Extent{16} << 20;
inline constexpr std::size_t max_line_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_rank = 32;
inline constexpr Extent max_channels = 65535;
/// The chunks of a WAV file, the members of an archive, or the objects of an HDF5 file.
inline constexpr Extent max_entries = 65535;
/// Keeps every count of bytes far from overflow.
inline constexpr Extent max_elements = Extent{1} << 56;
/// Deflate cannot pack data tighter, so a header that claims more is wrong.
inline constexpr Extent max_deflate_ratio = 1032;

/// The number of elements of a shape, which must be within the limits and not empty.
inline Extent element_count(const std::vector<Extent>& shape) {
  if (shape.size() > max_rank) fail("it has {} axes; the most is {}", shape.size(), max_rank);
  Extent count = 1;
  for (const Extent extent : shape) {
    if (extent == 0) fail("it holds no samples");
    if (extent < 0 || extent > max_elements / count) {
      fail("the shape {} is impossible", shape_text(shape));
    }
    count *= extent;
  }
  return count;
}

}  // namespace wingbeat::formats
