#pragma once

// The suite and its worker share one mapping. It starts with a `Message`, and views point into the
// rest. Each side writes a byte to a socket when it is the other's turn.

#include <sys/mman.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include <wingbeat/types.hpp>

namespace wingbeat::test {

/// Only the pages that are touched take memory.
inline constexpr std::size_t shared_bytes = std::size_t{1} << 30;

/// Offsets are from the start of the mapping, and 0 stands for null.
struct SharedView {
  std::ptrdiff_t data = 0;
  std::ptrdiff_t imaginary = 0;
  Extent size = 0;
};

/// Laid out alike on x86-64 and on aarch64.
struct alignas(256) Message {
  enum class Verb { identify, plan, explain, execute };

  Verb verb = Verb::identify;
  bool may_overwrite_input = false;
  SharedView input;
  SharedView output;
  std::ptrdiff_t workspace = 0;
  std::size_t workspace_bytes = 0;
  bool failed = false;
  /// The problem's spelling on the way there; the answer or the error on the way back.
  std::array<char, 4096> text{};

  void set_text(std::string_view value) { text[value.copy(text.data(), text.size() - 1)] = 0; }
};

inline std::byte* map_shared(int descriptor) {
  void* memory = mmap(nullptr, shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) throw std::runtime_error("the shared memory cannot be mapped");
  return static_cast<std::byte*>(memory);
}

}  // namespace wingbeat::test
