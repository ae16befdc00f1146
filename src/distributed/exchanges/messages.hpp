#pragma once

// What the exchanges that send messages have in common.

#include <utility>

#include "distributed/exchanges/exchanger.hpp"

namespace wingbeat::distributed {

/// The ranks that exchange among themselves, so that a collective need not involve the others.
struct Group {
  Group(const ExchangeSetup& setup, int index) {
    const std::vector<Extent> groups = groups_of(setup.stages[index], setup.stages[index + 1]);
    for (int peer = 0; peer < setup.world.size(); ++peer) {
      if (groups[peer] == groups[setup.world.rank()]) members.push_back(peer);
    }
    communicator = setup.world.split(members.front());
  }

  std::size_t index_of(int peer) const {
    return std::ranges::lower_bound(members, peer) - members.begin();
  }

  std::vector<int> members;
  OwnedCommunicator communicator;
};

inline MPI_Datatype contiguous_bytes(Extent count) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  check(MPI_Type_contiguous(static_cast<int>(count), MPI_BYTE, &type));
  return type;
}

inline OwnedDatatype committed(MPI_Datatype type) {
  check(MPI_Type_commit(&type));
  return OwnedDatatype(type);
}

/// Transfers that are under way. Their messages are packed, and counted in cache lines.
class Requests {
 public:
  explicit Requests(MPI_Comm communicator) : communicator_(communicator) {}

  /// A call allocates nothing, so it cannot fail while other ranks wait for its messages.
  void reserve(std::size_t count) { requests_.reserve(count); }
  MPI_Request* add() { return &requests_.emplace_back(MPI_REQUEST_NULL); }
  MPI_Datatype line() const { return line_.get(); }

  void receive(const std::vector<PackedMessage>& messages, std::byte* buffer, int tag) {
    for (const auto& [peer, first, lines] : messages) {
      check(MPI_Irecv(buffer + first * line_bytes, lines, line(), peer, tag, communicator_, add()));
    }
  }
  void send(const std::vector<PackedMessage>& messages, const std::byte* buffer, int tag) {
    for (const auto& [peer, first, lines] : messages) {
      check(MPI_Isend(buffer + first * line_bytes, lines, line(), peer, tag, communicator_, add()));
    }
  }

  void test() {
    int done = 0;
    if (requests_.empty()) return;
    check(MPI_Testall(count(), requests_.data(), &done, MPI_STATUSES_IGNORE));
    if (done != 0) requests_.clear();
  }
  void wait() {
    const int status = MPI_Waitall(count(), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
    check(status);
  }

 private:
  int count() const { return static_cast<int>(requests_.size()); }

  MPI_Comm communicator_;
  OwnedDatatype line_ = committed(contiguous_bytes(line_bytes));
  std::vector<MPI_Request> requests_;
};

/// An exchange of packed messages.
class PackedExchanger : public Exchanger {
 public:
  explicit PackedExchanger(const ExchangeSetup& setup) : requests_(setup.world.handle()) {}

  void progress() override { requests_.test(); }
  void finish() override { requests_.wait(); }

 protected:
  void pack(const ExchangeSetup& setup, int index,
            const std::optional<Slots>& slots = std::nullopt) {
    carry(pack_messages(setup.lists(index), setup.stages[index].order(), setup.format(index),
                        setup.world.rank(), layout_, slots));
  }

  /// Makes room for a request for each message, and for each chunk's collective.
  void carry(std::vector<PackedMessageList> chunks) {
    chunks_ = std::move(chunks);
    std::size_t count = chunks_.size();
    for (const auto& [sends, receives] : chunks_) count += sends.size() + receives.size();
    requests_.reserve(count);
  }

  std::vector<PackedMessageList> chunks_;
  Requests requests_;
};

template <class Method>
Exchangers open_each(const ExchangeSetup& setup) {
  Exchangers exchangers;
  for (int index = 0; index < setup.exchanges(); ++index) {
    exchangers.push_back(std::make_unique<Method>(setup, index));
  }
  return exchangers;
}

}  // namespace wingbeat::distributed
