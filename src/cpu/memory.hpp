#pragma once

#include <cstddef>
#include <mutex>
#include <utility>

#include "cpu/kernels/table.hpp"

namespace wingbeat::cpu {

/// Scratch up to this size is taken from the stack, and a plan asks for no workspace.
inline constexpr Index stack_bytes = Index{32} << 10;

/// Uninitialised bytes, aligned for any vector. Throws std::bad_alloc.
class Memory {
 public:
  Memory() = default;
  explicit Memory(Index bytes);
  Memory(Memory&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Memory& operator=(Memory&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  Byte* data() const noexcept { return data_; }
  Index size() const noexcept { return size_; }

 private:
  Byte* data_ = nullptr;
  Index size_ = 0;
};

/// A loan of workspace from the pool that all plans share. The pool keeps one block for each call
/// that has run at the same time as others, so a steady state neither allocates nor locks.
class Workspace {
 public:
  explicit Workspace(Index bytes);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  Byte* data() const noexcept { return data_; }

  /// Frees the blocks that are not on loan.
  static void release_idle();

 private:
  struct Block;
  static Block* blocks();

  std::unique_lock<Block> loan_;
  /// Used when every block is on loan.
  Memory own_;
  Byte* data_ = nullptr;
};

}  // namespace wingbeat::cpu
