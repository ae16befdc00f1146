#include "distributed/layout/ring.hpp"

#include <utility>

namespace wingbeat::distributed {
namespace {

/// The messages of a chunk. The peers' boxes mostly cut the stage's slowest transformed axis, so
/// that axis is stored slowest, and the messages then join end to end into the chunk itself.
class MessageShape {
 public:
  MessageShape(const GridStage& stage, const WireFormat& format) : format_(format) {
    if (stage.axes.empty()) return;
    const int slowest = std::ranges::min(stage.axes);
    if (slowest == fastest_axis) return;
    std::rotate(order_.begin(), order_.begin() + slowest, order_.begin() + slowest + 1);
    has_rows_ = format.is_exact();
  }

  /// Long rows start on cache lines, and no two in one set of the cache. The gaps are sent too.
  Subarray at(const Region& region, const Address& start) const {
    constexpr Extent set_span = 4096;
    Subarray message = dense_subarray(region, order_, format_, start);
    if (!has_rows_ || row_bytes(message) < set_span / 2) return message;
    const Extent pitch = whole_lines(row_bytes(message));
    message.strides[order_[0]] = (pitch % set_span == 0 ? pitch + line_bytes : pitch) / bytes();
    return message;
  }

  Extent bytes_of(const Subarray& message) const {
    return whole_lines(message.region.size(order_[0]) * row_bytes(message));
  }

  /// Whether each message is a run of whole rows of the chunk, and of whole cache lines.
  bool join(const std::vector<Message>& messages, const Region& chunk) const {
    return has_rows_ && row_bytes(at(chunk, {})) % line_bytes == 0 &&
           std::ranges::all_of(messages, [&](const Message& message) {
             return message.region.with(order_[0], chunk.begin[order_[0]], chunk.end[order_[0]]) ==
                    chunk;
           });
  }

 private:
  Extent bytes() const { return format_.bytes(); }
  Extent row_bytes(const Subarray& message) const { return message.strides[order_[0]] * bytes(); }

  WireFormat format_;
  Order order_ = row_major;
  bool has_rows_ = false;
};

}  // namespace

RingLayout lay_out_ring(const GridStage& from, const GridStage& to, bool feeds,
                        const Subarray& array, const WireFormat& format, int rank, int chunks) {
  // The regions of both stages as the exchange sees them.
  GridStage fused = feeds ? to : from;
  GridStage other = feeds ? from : to;
  for (Region& region : (feeds ? other : fused).regions) region = from.stored(region);
  fused.kind = Kind::c2c;
  const MessageShape shape(fused, format);
  const BufferId fused_slot = feeds ? &Buffers::received : &Buffers::sending;
  const BufferId array_slot = feeds ? &Buffers::sending : &Buffers::received;

  RingLayout layout;
  layout.type = format.type;
  for (const auto& [of_chunk, of_array] : list_messages(fused, other, rank, chunks)) {
    const Region region = fused.chunk(fused.regions[rank], std::ssize(layout.chunks), chunks);
    RingLayout::Chunk& chunk = layout.chunks.emplace_back();
    std::vector<Subarray>& subarrays = layout.subarrays.emplace_back();
    const auto copy_with_array = [&](const Subarray& part) {
      feeds ? add_copy(array, part, part.region, chunk.packs)
            : add_copy(part, array, part.region, chunk.unpacks);
    };
    const auto list = [&](int peer, const Subarray& message) {
      const bool sends = message.start.buffer == &Buffers::sending;
      const Extent bytes = shape.bytes_of(message);
      (sends ? chunk.messages.sends : chunk.messages.receives)
          .push_back({peer, message.start.offset / line_bytes, lines_in(bytes)});
      if (sends) layout.bytes_sent += bytes;
      return bytes;
    };

    Extent array_end = 0;
    for (const Message& message : of_array) {
      if (message.peer == rank) continue;
      const Subarray packed = shape.at(message.region, {array_slot, array_end});
      copy_with_array(packed);
      array_end += list(message.peer, packed);
    }

    Extent fused_end = 0;
    if (of_chunk.size() > 1 && shape.join(of_chunk, region)) {
      const Subarray joined = subarrays.emplace_back(shape.at(region, {fused_slot}));
      fused_end = shape.bytes_of(joined);
      for (const Message& message : of_chunk) {
        const Subarray part = joined.part(message.region);
        message.peer == rank ? copy_with_array(part) : void(list(message.peer, part));
      }
    } else {
      for (const Message& message : of_chunk) {
        const bool own = message.peer == rank;
        subarrays.push_back(own ? array.part(message.region)
                                : shape.at(message.region, {fused_slot, fused_end}));
        if (!own) fused_end += list(message.peer, subarrays.back());
      }
    }
    start_after(rank, chunk.messages.sends);
    layout.send_bytes = std::max(layout.send_bytes, feeds ? array_end : fused_end);
    layout.receive_bytes = std::max(layout.receive_bytes, feeds ? fused_end : array_end);
  }
  return layout;
}

}  // namespace wingbeat::distributed
