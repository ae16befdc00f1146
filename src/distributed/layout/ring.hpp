#pragma once

// The exchange between a fused stage, of which a rank holds only a few chunks at a time, and the
// array of the stage before or after it. Nothing here calls MPI.

#include <vector>

#include "distributed/layout/packing.hpp"

namespace wingbeat::distributed {

/// Messages lie in `Buffers::sending` and `Buffers::received`, which a call points at one slot of a
/// ring after another.
struct RingLayout {
  struct Chunk {
    PackedMessageList messages;
    /// From the array before the chunk is sent, and into the array once it has arrived.
    std::vector<PlannedCopy> packs;
    std::vector<PlannedCopy> unpacks;
  };

  ElementType type = ElementType::complex128;
  std::vector<Chunk> chunks;
  /// What the fused stage loads or stores, for each chunk.
  std::vector<std::vector<Subarray>> subarrays;
  /// The size of a slot.
  Extent send_bytes = 0;
  Extent receive_bytes = 0;
  /// Over all chunks.
  Extent bytes_sent = 0;
};

/// With `feeds` the fused stage is `to`, and otherwise `from`. `array` is this rank's region of the
/// other stage.
RingLayout lay_out_ring(const GridStage& from, const GridStage& to, bool feeds,
                        const Subarray& array, const WireFormat& format, int rank, int chunks);

}  // namespace wingbeat::distributed
