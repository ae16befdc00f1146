#pragma once

// Where regions lie in memory, and the copies between them. Nothing here calls MPI.

#include <cstddef>
#include <optional>
#include <vector>

#include <wingbeat/device.hpp>

#include "distributed/geometry/route.hpp"
#include "distributed/geometry/wire.hpp"

namespace wingbeat::distributed {

/// The memory of one stage in one call.
struct Buffers {
  std::byte* input = nullptr;
  std::byte* output = nullptr;
  std::byte* filter = nullptr;
  /// What the exchange before the stage brought.
  std::byte* received = nullptr;
  /// What the exchange after it sends, and where that one receives.
  std::byte* sending = nullptr;
  std::byte* receiving = nullptr;
  /// A tile before and after its transform.
  std::byte* gathered = nullptr;
  std::byte* transformed = nullptr;
  Stream stream = {};
};

using Home = std::byte* Buffers::*;

/// `offset` bytes into one of a call's buffers; or, with no home, into memory that ranks share.
struct Address {
  Home home = nullptr;
  Extent offset = 0;
  std::byte* window = nullptr;

  unsigned char* in(const Buffers& buffers) const {
    return reinterpret_cast<unsigned char*>(home != nullptr ? buffers.*home : window) + offset;
  }
  bool operator==(const Address&) const = default;
};

/// A region that lies in memory with one stride for each axis.
struct Piece {
  Region region;
  /// In elements.
  Point strides{};
  Wire wire;
  Address start;

  /// A region within this one, where it lies.
  Piece part(const Region& inner) const;
  Extent bytes() const { return region.count() * wire.bytes(); }
};

inline Piece dense_piece(const Region& region, const Order& order, const Wire& wire,
                         const Address& start) {
  return {region, dense_strides(region, order), wire, start};
}

/// A move whose addresses are known only in a call.
struct Copy {
  Address from;
  Address to;
  Move loops;

  Move in(const Buffers& buffers) const {
    Move move = loops;
    move.from = from.in(buffers);
    move.to = to.in(buffers);
    return move;
  }
};

/// Adds the copy of the part of `within` that both pieces hold, if there is any.
void add_copy(const Piece& from, const Piece& to, const Region& within, std::vector<Copy>& copies);

/// Messages start on cache lines, and are counted in them, which takes MPI's `int` far past 2^31
/// elements.
inline constexpr Extent line_bytes = 64;

inline Extent whole_lines(Extent bytes) {
  return (bytes + line_bytes - 1) / line_bytes * line_bytes;
}

/// The memory of one rank's side of an exchange.
struct Layout {
  /// What the stage before writes, for each chunk, and what the stage after reads.
  std::vector<std::vector<Piece>> stores;
  std::vector<Piece> loads;
  /// Where the messages of each chunk end in `Buffers::sending`.
  std::vector<Extent> send_ends;
  /// The messages in `Buffers::receiving`. What a rank keeps for itself follows them.
  Extent receive_bytes = 0;
  Extent kept_bytes = 0;
};

/// A message to or from another rank. Its place in the buffer and its length are in lines.
struct Parcel {
  int peer = 0;
  int first = 0;
  int lines = 0;
};

struct Parcels {
  std::vector<Parcel> sends;
  std::vector<Parcel> receives;
};

struct Mail {
  Layout layout;
  /// For each chunk.
  std::vector<Parcels> chunks;
};

/// Gives every peer of `members` a slot of one size in each chunk, as `MPI_Alltoall` wants.
struct Slots {
  std::vector<int> members;
  Extent bytes = 0;
};

/// Packs the messages of `rank`. Throws InvalidArgument if its buffers are too long for MPI to
/// count.
Mail lay_out_mail(const std::vector<Round>& rounds, const Order& order, const Wire& wire, int rank,
                  const std::optional<Slots>& slots = std::nullopt);

}  // namespace wingbeat::distributed
