#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <utility>

#include <wingbeat/plan.hpp>

namespace wingbeat::test {

/// A planned problem, as the checker sees it.
struct Transform {
  std::size_t workspace_bytes = 0;
  /// An empty workspace asks for the pool's.
  std::function<void(const View& input, const View& output, std::span<std::byte> workspace)>
      execute;
  std::function<std::string()> explain;
};

/// Where problems run: a way to plan, and the memory behind the views.
///
/// As it stands it is `Plan` on host views, for any device. Override the memory functions for
/// device views, or `plan` to check one recipe of an engine.
class Target {
 public:
  explicit Target(PlanOptions options = {}) : options_(std::move(options)) {}
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  const PlanOptions& options() const { return options_; }
  virtual Transform plan(const Problem& problem, const PlanOptions& options);

  virtual MemorySpace space() const { return MemorySpace::host; }
  /// Aligned to 256 bytes. Throws where there is no room.
  virtual std::byte* allocate(std::size_t bytes);
  virtual void free(std::byte* memory) noexcept;
  /// Both copies are ordered with the work on the default stream, and wait for it.
  virtual void upload(std::byte* target, const void* source, std::size_t bytes);
  virtual void download(void* target, const std::byte* source, std::size_t bytes);

 private:
  PlanOptions options_;
};

/// Owns some of a target's memory.
class Allocation {
 public:
  Allocation(Target& target, std::size_t bytes) : target_(target), data_(target.allocate(bytes)) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { target_.free(data_); }

  std::byte* data() const { return data_; }

 private:
  Target& target_;
  std::byte* data_;
};

/// A float or double made of this byte is a NaN.
inline constexpr std::byte nan_byte{0xff};

}  // namespace wingbeat::test
