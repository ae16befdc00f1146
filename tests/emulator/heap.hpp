#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "emulator/guarded_memory.hpp"

namespace wingbeat::emulator {

/// The memory of all the devices: each allocation has guarded pages of its own.
class Heap {
 public:
  struct Owner {
    int device;
    std::size_t bytes;
  };

  std::byte* allocate(int device, std::size_t bytes);
  void free(std::byte* memory);

  /// The allocation that holds all of these bytes.
  std::optional<Owner> owner_of(const void* address, std::size_t bytes) const;
  /// Says where a stray address is, in words.
  std::string locate(const void* address) const;
  /// Throws DeviceError, once, if something has written just outside an allocation.
  void check_margins();

 private:
  struct Allocation {
    int device;
    std::unique_ptr<GuardedPages> pages;
    GuardedArray array;
    bool reported = false;
  };

  mutable std::mutex mutex_;
  std::map<const void*, Allocation> allocations_;
};

}  // namespace wingbeat::emulator
