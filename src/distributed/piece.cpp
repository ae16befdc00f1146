#include "distributed/piece.hpp"

#include <climits>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/text.hpp"

namespace wingbeat::distributed {

Piece Piece::part(const Region& inner) const {
  Piece piece = *this;
  piece.region = inner;
  for (int axis = 0; axis < axis_count; ++axis) {
    piece.start.offset += (inner.begin[axis] - region.begin[axis]) * strides[axis] * wire.bytes();
  }
  return piece;
}

void add_copy(const Piece& from, const Piece& to, const Region& within, std::vector<Copy>& copies) {
  const Region common = intersection(intersection(from.region, within), to.region);
  if (common.empty()) return;

  // The innermost loop writes adjacent elements, and the next stays nearest to what that one read.
  const auto by = [&](const Piece& piece) {
    return [&](int a, int b) {
      return std::pair(common.size(a) == 1, piece.strides[a]) <
             std::pair(common.size(b) == 1, piece.strides[b]);
    };
  };
  Order axes = row_major;
  std::iter_swap(axes.begin(), std::min_element(axes.begin(), axes.end(), by(to)));
  for (auto next = axes.begin() + 1; next != axes.end(); ++next) {
    std::iter_swap(next, std::min_element(next, axes.end(), by(from)));
  }

  Move move{nullptr, nullptr, {1, 1, 1, 1}, {}, {}, from.wire.bits, to.wire.bits};
  int last = -1;
  for (const int axis : axes) {
    if (common.size(axis) == 1) break;
    const Extent from_stride = from.strides[axis] * from.wire.bytes();
    const Extent to_stride = to.strides[axis] * to.wire.bytes();
    const bool continues = last >= 0 && from_stride == move.count[last] * move.from_stride[last] &&
                           to_stride == move.count[last] * move.to_stride[last];
    if (!continues) {
      ++last;
      move.from_stride[last] = from_stride;
      move.to_stride[last] = to_stride;
    }
    move.count[last] *= common.size(axis);
  }
  copies.push_back({from.part(common).start, to.part(common).start, move});
}

Mail lay_out_mail(const std::vector<Round>& rounds, const Order& order, const Wire& wire, int rank,
                  const std::optional<Slots>& slots) {
  Mail mail;
  Layout& layout = mail.layout;
  const auto pack = [&](const std::vector<Message>& messages, Home home, Extent& end,
                        std::vector<Piece>& pieces) {
    std::vector<Parcel> parcels;
    const Extent begin = end;
    for (const Message& message : messages) {
      if (message.peer == rank) continue;
      if (slots) {
        const auto& members = slots->members;
        end =
            begin + slots->bytes * (std::lower_bound(members.begin(), members.end(), message.peer) -
                                    members.begin());
      }
      pieces.push_back(dense_piece(message.region, order, wire, {home, end}));
      const Extent bytes = whole_lines(pieces.back().bytes());
      parcels.push_back(
          {message.peer, static_cast<int>(end / line_bytes), static_cast<int>(bytes / line_bytes)});
      end += bytes;
    }
    if (slots) end = begin + slots->bytes * std::ssize(slots->members);
    if (end / line_bytes > INT_MAX) {
      throw InvalidArgument(core::concat("an exchange takes ", core::format_bytes(end),
                                         " on one rank, past the 128 GiB that MPI can count; use "
                                         "more ranks, or Exchange::alltoallw"));
    }
    return parcels;
  };

  Extent send_end = 0;
  for (const Round& round : rounds) {
    mail.chunks.push_back(
        {pack(round.sends, &Buffers::sending, send_end, layout.stores.emplace_back()),
         pack(round.receives, &Buffers::received, layout.receive_bytes, layout.loads)});
    layout.send_ends.push_back(send_end);
  }
  // A rank's message to itself is stored where the next stage reads it, and is never narrowed.
  for (std::size_t chunk = 0; chunk < rounds.size(); ++chunk) {
    for (const Message& message : rounds[chunk].sends) {
      if (message.peer != rank) continue;
      Piece piece = dense_piece(message.region, order, {wire.type},
                                {&Buffers::receiving, layout.receive_bytes + layout.kept_bytes});
      layout.stores[chunk].push_back(piece);
      piece.start.home = &Buffers::received;
      layout.loads.push_back(piece);
      layout.kept_bytes += whole_lines(piece.bytes());
    }
  }
  return mail;
}

}  // namespace wingbeat::distributed
