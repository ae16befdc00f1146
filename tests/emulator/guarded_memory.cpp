#include "emulator/guarded_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>

namespace wingbeat::emulator {
namespace {

constexpr int nan_byte = 0xff;
// Past this, the middle of an array is left as zeros, so that it takes no memory until it is used.
constexpr std::size_t most_poisoned_bytes = std::size_t{64} << 20;

std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

bool is_within(const void* address, const std::byte* begin, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(begin) <
         bytes;
}

bool is_poison(const std::byte* begin, const std::byte* end) {
  return begin == end || (*begin == std::byte{nan_byte} && std::equal(begin + 1, end, begin));
}

}  // namespace

GuardedPages::GuardedPages(std::size_t least_bytes)
    : bytes_(round_up(least_bytes, static_cast<std::size_t>(getpagesize()))) {
  void* mapped = mmap(nullptr, bytes_ + 2 * guard_bytes, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  begin_ = static_cast<std::byte*>(mapped) + guard_bytes;
  // With huge pages, touching the top of each fiber's stack would fill all of it.
  madvise(begin_, bytes_, MADV_NOHUGEPAGE);
  set_accessible(true);
}

GuardedPages::~GuardedPages() { munmap(begin_ - guard_bytes, bytes_ + 2 * guard_bytes); }

bool GuardedPages::is_near(const void* address) const {
  return is_within(address, begin_ - guard_bytes, bytes_ + 2 * guard_bytes);
}

void GuardedPages::set_accessible(bool accessible) {
  if (accessible == accessible_) return;
  if (mprotect(begin_, bytes_, accessible ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) {
    throw std::bad_alloc();
  }
  accessible_ = accessible;
}

GuardedArray::GuardedArray(const GuardedPages& pages, std::size_t bytes, std::size_t alignment)
    : data_(pages.end() - round_up(bytes, alignment)), size_(bytes), limit_(pages.end()) {
  std::memset(data_ - margin_bytes, nan_byte, margin_bytes + std::min(bytes, most_poisoned_bytes));
  std::fill(data_ + size_, limit_, std::byte{nan_byte});
}

bool GuardedArray::holds(const void* address, std::size_t bytes) const {
  return bytes <= size_ && is_within(address, data_, size_ - bytes + 1);
}

bool GuardedArray::has_clean_margins() const {
  return is_poison(data_ - margin_bytes, data_) && is_poison(data_ + size_, limit_);
}

}  // namespace wingbeat::emulator
