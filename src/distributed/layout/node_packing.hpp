#pragma once

// Where the messages of an exchange lie in the window of a node. Nothing here calls MPI.

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "distributed/layout/packing.hpp"

namespace wingbeat::distributed {

/// One rank's view of a layout that all ranks of its node work out alike. `Buffers::sending` stands
/// for the part of the window that leaves the node, and `Buffers::received` for the part that the
/// next stage loads. In both, all that a chunk has for one other node lies together.
class NodePacking {
 public:
  /// `nodes` names each rank's node. With `merged`, one rank of a node carries all that a chunk has
  /// for another node, or from it; otherwise each carries its own.
  NodePacking(const GridStage& from, const GridStage& to, const std::vector<int>& nodes, int rank,
              int chunk_count, const WireFormat& format, bool merged)
      : chunks(chunk_count) {
    std::map<int, std::vector<int>> members;
    for (int each = 0; each < std::ssize(nodes); ++each) members[nodes[each]].push_back(each);
    std::map<int, std::size_t> places;
    for (const auto& [node, ranks] : members) places.emplace(node, places.size());
    const int home = nodes[rank];
    const std::vector<Pair> pairs = pairs_of(from, to, nodes, members[home]);

    for (int chunk = 0; chunk < chunk_count; ++chunk) {
      std::vector<Subarray>& stores = layout.stores.emplace_back();
      // The ranks of a node take turns, by the other node and by the chunk.
      const auto carrier = [&](int own, int other) {
        const std::vector<int>& ranks = members[nodes[own]];
        return merged ? ranks[(places[nodes[other]] + chunk) % ranks.size()] : own;
      };
      for (const auto& [node, source, target] : pairs) {
        const Region held = from.chunk(from.stored(from.regions[source]), chunk, chunk_count);
        const Region region = intersection(held, to.regions[target]);
        if (region.empty()) continue;
        const bool leaves = nodes[target] != home;
        Extent& end = leaves ? send_bytes : receive_bytes;
        const Subarray part =
            dense_subarray(region, from.order(), node == home ? WireFormat{format.type} : format,
                           {leaves ? &Buffers::sending : &Buffers::received, end});
        const Extent bytes = whole_lines(part.bytes());
        if (source == rank) stores.push_back(part);
        if (source == rank && leaves) layout.bytes_sent += bytes;
        if (target == rank) layout.loads.push_back(part);
        if (node != home) {
          const int sender = carrier(source, target);
          const int receiver = carrier(target, source);
          if (sender == rank) append(chunks[chunk].sends, receiver, end, bytes);
          if (receiver == rank) append(chunks[chunk].receives, sender, end, bytes);
        }
        end += bytes;
      }
      start_after(rank, chunks[chunk].sends);
    }
  }

  std::vector<PackedMessageList> chunks;
  ExchangeLayout layout;
  /// The node's.
  Extent send_bytes = 0;
  Extent receive_bytes = 0;

 private:
  /// The other node, or this one where there is no other; the source; and the target.
  using Pair = std::tuple<int, int, int>;

  /// All pairs of ranks that exchange anything and have an end among `here`, in order.
  static std::vector<Pair> pairs_of(const GridStage& from, const GridStage& to,
                                    const std::vector<int>& nodes, const std::vector<int>& here) {
    std::vector<Pair> pairs;
    for (const int own : here) {
      const MessageList list = list_messages(from, to, own, 1).front();
      for (const Message& sent : list.sends) pairs.emplace_back(nodes[sent.peer], own, sent.peer);
      for (const auto& [peer, region] : list.receives) {
        if (nodes[peer] != nodes[own]) pairs.emplace_back(nodes[peer], peer, own);
      }
    }
    std::ranges::sort(pairs);
    return pairs;
  }

  static void append(std::vector<PackedMessage>& messages, int peer, Extent offset, Extent bytes) {
    if (messages.empty() || messages.back().peer != peer) {
      messages.push_back({peer, offset / line_bytes, 0});
    }
    messages.back().lines = lines_in(messages.back().lines * line_bytes + bytes);
  }
};

}  // namespace wingbeat::distributed
