#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <utility>

#include "core/engine.hpp"
#include "cpu/engine.hpp"
#include "support/target.hpp"

namespace wingbeat::test {

/// Runs problems on one instruction set, with the planner's decisions forced by a hint.
///
/// Each array ends at a page that cannot be touched, so that with no guard bytes even a read past
/// it faults.
class HintedTarget : public Target {
 public:
  HintedTarget(const core::Engine& engine, std::string hint, PlanOptions options = {.threads = 1})
      : Target(std::move(options)), engine_(engine), hint_(std::move(hint)) {}

  /// Takes interleaved problems only.
  Transform plan(const Problem& problem, const PlanOptions& options) override {
    const core::Layout layout = core::lay_out(problem);
    const std::shared_ptr<const core::Program> program =
        engine_.plan(layout.geometry, {options, hint_});
    const auto execute = [this, layout, program](const View& input, const View& output,
                                                 std::span<std::byte> /*workspace*/) {
      engine_.execute(*program,
                      {.layout = layout,
                       .input = {const_cast<void*>(static_cast<const void*>(input.data()))},
                       .output = {const_cast<void*>(static_cast<const void*>(output.data()))},
                       .stream = {}});
    };
    return {0, execute, [program] { return program->recipe().choice; }};
  }

  std::byte* allocate(std::size_t bytes) override {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t usable = (bytes + page - 1) / page * page;
    void* mapped =
        mmap(nullptr, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    std::byte* end = static_cast<std::byte*>(mapped) + usable;
    mprotect(end, page, PROT_NONE);
    mappings_[end - bytes] = {end - usable, usable + page};
    return end - bytes;
  }

  void free(std::byte* memory) noexcept override {
    const auto mapping = mappings_.extract(memory);
    munmap(mapping.mapped().data(), mapping.mapped().size());
  }

 private:
  std::map<std::byte*, std::span<std::byte>> mappings_;
  const core::Engine& engine_;
  std::string hint_;
};

}  // namespace wingbeat::test
