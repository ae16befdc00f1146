#include "cpu/memory.hpp"

#include <array>
#include <atomic>
#include <new>

#include "core/engine.hpp"
#include "core/factor.hpp"
#include "core/once.hpp"
#include "cpu/machine.hpp"
#include "system/memory.hpp"

namespace wingbeat::cpu {
namespace {

constexpr Index huge_page = system::huge_page_bytes;

constexpr std::align_val_t alignment{core::workspace_alignment};
constexpr int block_count = 256;

/// Large blocks come straight from the system, so that they go back to it.
bool is_mapped(Index bytes) { return bytes >= huge_page / 2; }

/// Huge pages spare a strided walk its TLB misses. Finding one can take milliseconds, which only a
/// long transform can afford.
bool is_huge(Index bytes) { return bytes >= 4 * huge_page; }

std::size_t mapped_size(Index bytes) {
  return static_cast<std::size_t>(is_huge(bytes) ? core::round_up(bytes, huge_page) : bytes);
}

Byte* map(Index bytes) {
  using enum system::Pages;
  Byte* data = system::map_pages(mapped_size(bytes), is_huge(bytes) ? huge : at_once);
  if (data == nullptr) throw std::bad_alloc();
  return data;
}

}  // namespace

Memory::Memory(Index bytes) : size_(bytes) {
  if (bytes == 0) return;
  data_ = is_mapped(bytes)
              ? map(bytes)
              : static_cast<Byte*>(::operator new(static_cast<std::size_t>(bytes), alignment));
}

Memory::~Memory() {
  if (is_mapped(size_)) {
    system::unmap_pages(data_, mapped_size(size_));
  } else if (data_ != nullptr) {
    ::operator delete(data_, alignment);
  }
}

struct alignas(cache_line) Workspace::Block {
  bool try_lock() {
    return !taken.load(std::memory_order_relaxed) &&
           !taken.exchange(true, std::memory_order_acquire);
  }
  void unlock() { taken.store(false, std::memory_order_release); }

  std::atomic<bool> taken{false};
  Memory memory;
};

Workspace::Block* Workspace::blocks() {
  using Blocks = std::array<Block, block_count>;
  static constinit core::Once<Blocks> all;
  return all.get([] { return Blocks(); }).data();
}

Workspace::Workspace(Index bytes) {
  // A thread goes back to the block that it had last, which is still in its core's cache.
  static thread_local int last = 0;
  Block* const all = blocks();
  for (int i = -1; i < block_count; ++i) {
    const int index = i < 0 ? last : i;
    Block& block = all[index];
    loan_ = std::unique_lock(block, std::try_to_lock);
    if (!loan_) continue;
    if (block.memory.size() < bytes) {
      block.memory = Memory();
      block.memory = Memory(bytes);
    }
    last = index;
    data_ = block.memory.data();
    return;
  }
  own_ = Memory(bytes);
  data_ = own_.data();
}

Workspace::~Workspace() = default;

void Workspace::release_idle() {
  for (int i = 0; i < block_count; ++i) {
    Block& block = blocks()[i];
    if (const std::unique_lock idle(block, std::try_to_lock); idle) block.memory = Memory();
  }
}

}  // namespace wingbeat::cpu
