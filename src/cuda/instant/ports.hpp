#pragma once

#include "cuda/instant/tables.hpp"
#include "cuda/instant/tile_map.hpp"

namespace wingbeat::cuda::instant {

Divisor divisor_of(Extent n);

/// The multiplier whose high word divides a slot or an element's number by n, for n above 1.
unsigned reciprocal_of(Extent n);

/// Writes how a tile gets from memory to its first stage, and from its last back: the two ports and
/// the two touches. For Rader and Bluestein, `Script::filter` is left as the sequence to convolve
/// with, which the device must then transform.
void write_ports(const Job& job, const Sketch& sketch, const TileMap& map, Script& script,
                 Tables& tables);

}  // namespace wingbeat::cuda::instant
