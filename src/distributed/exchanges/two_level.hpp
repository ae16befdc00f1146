#pragma once

// Shared windows on several nodes. A stage stores all its results in its node's window. The ranks
// of that node load theirs from there, and only the rest is sent, from window to window.

#include <array>
#include <utility>

#include "distributed/exchanges/messages.hpp"
#include "distributed/exchanges/shared_window.hpp"
#include "distributed/layout/node_packing.hpp"

namespace wingbeat::distributed {

class TwoLevelExchanger final : public PackedExchanger {
 public:
  struct Node {
    OwnedCommunicator ranks;
    SharedMemory window;
  };

  /// `buffers` are in the node's window.
  TwoLevelExchanger(const ExchangeSetup& setup, NodePacking packing, std::shared_ptr<Node> node,
                    const MessageBuffers& buffers)
      : PackedExchanger(setup),
        node_(std::move(node)),
        buffers_(buffers),
        barriers_(setup.merged ? setup.chunks : 0, MPI_REQUEST_NULL) {
    layout_ = std::move(packing.layout);
    carry(std::move(packing.chunks));
    const auto move_to_window = [&](std::vector<Subarray>& subarrays) {
      for (Subarray& subarray : subarrays) {
        const bool leaves = std::exchange(subarray.start.buffer, nullptr) == &Buffers::sending;
        subarray.start.window = leaves ? buffers.sending : buffers.receiving;
      }
    };
    move_to_window(layout_.loads);
    std::ranges::for_each(layout_.stores, move_to_window);
  }

  void start(const MessageBuffers& /*buffers*/) override {
    stored_ = sent_ = 0;
    for (int chunk = 0; chunk < std::ssize(chunks_); ++chunk) {
      requests_.receive(chunks_[chunk].receives, buffers_.receiving, chunk);
    }
  }

  /// A merged message holds what other ranks store, so it waits for them; the rank does not.
  void send(int chunk, const MessageBuffers& /*buffers*/) override {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (!barriers_.empty()) check(MPI_Ibarrier(node_->ranks.get(), &barriers_[chunk]));
    stored_ = chunk + 1;
    progress();
  }

  void progress() override {
    for (int ready = 1; sent_ < stored_; ++sent_) {
      if (!barriers_.empty()) check(MPI_Test(&barriers_[sent_], &ready, MPI_STATUS_IGNORE));
      if (ready == 0) break;
      std::atomic_thread_fence(std::memory_order_seq_cst);
      requests_.send(chunks_[sent_].sends, buffers_.sending, sent_);
    }
    requests_.test();
  }

  void finish() override {
    while (sent_ < stored_) progress();
    requests_.wait();
    memory_barrier(node_->ranks.get());
  }

 private:
  std::shared_ptr<Node> node_;
  MessageBuffers buffers_;
  /// For each chunk, where messages are merged.
  std::vector<MPI_Request> barriers_;
  int stored_ = 0;
  int sent_ = 0;
};

inline Exchangers open_two_level(const ExchangeSetup& setup) {
  const int rank = setup.world.rank();
  std::vector<NodePacking> packings;
  Extent sending = 0;
  // Exchanges take turns with two parts of the window: one is read while the other is filled.
  std::array<Extent, 2> turns{};
  for (int index = 0; index < setup.exchanges(); ++index) {
    const NodePacking& packing =
        packings.emplace_back(setup.stages[index], setup.stages[index + 1], setup.nodes, rank,
                              setup.chunks, setup.format(index), setup.merged);
    sending = std::max(sending, packing.send_bytes);
    turns[index % 2] = std::max(turns[index % 2], packing.receive_bytes);
  }
  Exchangers exchangers;
  if (packings.empty()) return exchangers;
  const Extent neighbours = std::ranges::count(setup.nodes, setup.nodes[rank]);
  const Extent share = whole_lines((sending + turns[0] + turns[1]) / neighbours + 1);
  const auto node = std::make_shared<TwoLevelExchanger::Node>(TwoLevelExchanger::Node{
      setup.world.split(setup.nodes[rank]), SharedMemory(setup.world, share, setup.nodes)});
  packings.front().layout.window_bytes = share;
  std::byte* const window = node->window.data();
  for (int index = 0; index < setup.exchanges(); ++index) {
    exchangers.push_back(std::make_unique<TwoLevelExchanger>(
        setup, std::move(packings[index]), node,
        MessageBuffers{window, window + sending + index % 2 * turns[0]}));
  }
  return exchangers;
}

}  // namespace wingbeat::distributed
