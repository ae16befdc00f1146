#include "support/target.hpp"

#include <cstring>
#include <new>

namespace wingbeat::test {

constexpr std::align_val_t alignment{256};

Transform Target::plan(const Problem& problem, const PlanOptions& options) {
  const Plan plan(problem, options);
  // A GPU's workspace is device memory, which a target of host views cannot supply.
  const bool supplies_workspace = space() == MemorySpace::device || plan.device() == Device::cpu();
  return {.workspace_bytes = supplies_workspace ? plan.workspace_bytes() : 0,
          .execute =
              [plan](const View& input, const View& output, std::span<std::byte> workspace) {
                plan.execute(input, output, {.workspace = workspace});
              },
          .explain = [plan] { return plan.explain(); }};
}

std::byte* Target::allocate(std::size_t bytes) {
  return static_cast<std::byte*>(::operator new(bytes, alignment));
}

void Target::free(std::byte* memory) noexcept { ::operator delete(memory, alignment); }

void Target::upload(std::byte* target, const void* source, std::size_t bytes) {
  std::memcpy(target, source, bytes);
}

void Target::download(void* target, const std::byte* source, std::size_t bytes) {
  std::memcpy(target, source, bytes);
}

}  // namespace wingbeat::test
