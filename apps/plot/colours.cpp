#include "plot/colours.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace wingbeat::plot {

Colour palette(std::size_t index) {
  constexpr std::array<Colour, 8> colours{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                          0xe69f00, 0x56b4e9, 0x000000, 0x999999};
  return colours[index % colours.size()];
}

Colour viridis(double position) {
  constexpr std::array<Colour, 9> stops{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                        0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
  const double scaled = std::clamp(position, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(scaled), stops.size() - 2);
  Colour colour = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double channel =
        std::lerp(stops[below] >> shift & 0xffU, stops[below + 1] >> shift & 0xffU, scaled - below);
    colour |= static_cast<Colour>(std::lround(channel)) << shift;
  }
  return colour;
}

}  // namespace wingbeat::plot
