#include "emulator/heap.hpp"

#include <iterator>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/text.hpp"

namespace wingbeat::emulator {

std::byte* Heap::allocate(int device, std::size_t bytes) {
  constexpr std::size_t alignment = 256;
  auto pages = std::make_unique<GuardedPages>(bytes + alignment + GuardedArray::margin_bytes);
  const GuardedArray array(*pages, bytes, alignment);
  const std::scoped_lock lock(mutex_);
  allocations_.emplace(array.data(), Allocation{device, std::move(pages), array});
  return array.data();
}

void Heap::free(std::byte* memory) {
  const std::scoped_lock lock(mutex_);
  allocations_.erase(memory);
}

std::optional<Heap::Owner> Heap::owner_of(const void* address, std::size_t bytes) const {
  const std::scoped_lock lock(mutex_);
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return std::nullopt;
  const Allocation& found = std::prev(after)->second;
  if (!found.array.holds(address, bytes)) return std::nullopt;
  return Owner{found.device, found.array.size()};
}

std::string Heap::locate(const void* address) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [start, allocation] : allocations_) {
    if (!allocation.pages->is_near(address)) continue;
    return core::concat("byte ", static_cast<const std::byte*>(address) - allocation.array.data(),
                        " of ", allocation.array.size(), " in device memory");
  }
  return address == nullptr ? "a null or wild address" : "an address far from any allocation";
}

void Heap::check_margins() {
  const std::scoped_lock lock(mutex_);
  for (auto& [start, allocation] : allocations_) {
    if (allocation.reported || allocation.array.has_clean_margins()) continue;
    allocation.reported = true;
    throw DeviceError(core::concat("emulator: a write just outside ", allocation.array.size(),
                                   " bytes of device memory"));
  }
}

}  // namespace wingbeat::emulator
