#pragma once

#include <cstddef>
#include <cstdint>

namespace wingbeat::plot {

/// 0xRRGGBB.
using Colour = std::uint32_t;

inline constexpr Colour paper = 0xffffff;
inline constexpr Colour ink = 0x222222;
inline constexpr Colour major_grid = 0xdcdcdc;
inline constexpr Colour minor_grid = 0xf1f1f1;
inline constexpr Colour missing = 0xbbbbbb;

/// Okabe and Ito's colours, which stay apart under colour blindness. They repeat.
Colour palette(std::size_t index);

/// Van der Walt and Smith's colour map, whose lightness rises evenly from 0 to 1.
Colour viridis(double position);

}  // namespace wingbeat::plot
