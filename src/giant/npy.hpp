#pragma once

// The part of NumPy's .npy format that tiles can be read from as it lies.

#include <string>
#include <string_view>
#include <vector>

#include <wingbeat/types.hpp>

namespace wingbeat::giant {

inline constexpr Extent most_npy_header_bytes = Extent{1} << 20;

struct NpyHeader {
  ElementType type = ElementType::float32;
  std::vector<Extent> shape;
  /// Where the elements start.
  Extent bytes = 0;
};

/// Reads the start of a file. Throws an IoError that does not name it, unless it holds row-major,
/// little-endian floats.
NpyHeader parse_npy_header(std::string_view start);
/// Fills whole pages, so that the elements are aligned on the disk.
std::string format_npy_header(ElementType type, const std::vector<Extent>& shape);

}  // namespace wingbeat::giant
