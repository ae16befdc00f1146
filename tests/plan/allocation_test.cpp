#include <atomic>
#include <cstdlib>
#include <new>

#include <wingbeat/wingbeat.hpp>

#include "support/random.hpp"

namespace {

std::atomic<long> allocations{0};
/// The number of the allocation that fails.
std::atomic<long> failing{-1};

[[gnu::noinline]] void* allocate(std::size_t bytes, std::size_t alignment) {
  void* memory = nullptr;
  if (allocations++ == failing || posix_memalign(&memory, alignment, bytes) != 0) {
    throw std::bad_alloc();
  }
  return memory;
}

[[gnu::noinline]] void release(void* memory) { std::free(memory); }

}  // namespace

void* operator new(std::size_t bytes) { return allocate(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return allocate(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { release(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { release(memory); }

namespace wingbeat::test {
namespace {

/// Repeats each call, and fails if the repeat allocates.
class CountingTarget : public Target {
 public:
  Transform plan(const Problem& problem, const PlanOptions& options) override {
    Transform transform = Target::plan(problem, options);
    transform.execute = [execute = transform.execute, problem](
                            const View& input, const View& output, std::span<std::byte> workspace) {
      execute(input, output, workspace);
      const long before = allocations;
      execute(input, output, workspace);
      EXPECT_EQ(allocations - before, 0) << problem.to_string();
    };
    return transform;
  }
};

TEST(Allocation, NoneInASteadyExecute) {
  CountingTarget target;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const Problem problem = random_case(seed, 1 << 17).problem;
    run(target, problem, random_input(problem, seed));
  }
}

TEST(Allocation, AnyFailureWhilePlanningIsOutOfMemory) {
  for (const char* spelling : {"c2c:f32:1009", "r2c:f64:30x50:b2", "c2r:f32:6x10:inplace:isplit"}) {
    const Problem problem = Problem::parse(spelling);
    bool planned = false;
    for (long skipped = 0; !planned; ++skipped) {
      clear_caches();
      failing = allocations + skipped;
      try {
        cached_plan(problem);
        planned = allocations <= failing;
      } catch (const OutOfMemory&) {
        planned = false;
      }
      failing = -1;
    }
    Target target;
    EXPECT_TRUE(check(target, problem));
  }
}

}  // namespace
}  // namespace wingbeat::test
