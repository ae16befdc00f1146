#include "core/once.hpp"

#include <atomic>
#include <stdexcept>
#include <thread>

#include <gtest/gtest.h>

#include "support/child.hpp"

namespace wingbeat::core {
namespace {

TEST(Once, TriesAgainAfterAFailureAndThenKeepsItsValue) {
  static constinit Once<int> once;
  EXPECT_THROW(once.get([]() -> int { throw std::runtime_error("no"); }), std::runtime_error);
  const int& first = once.get([] { return 1; });
  EXPECT_EQ(&once.get([] { return 2; }), &first);
  EXPECT_EQ(first, 1);
}

TEST(Once, DoesNotWaitForAThreadThatIsMakingIt) {
  static constinit Once<int> once;
  std::atomic<bool> making = false;
  std::atomic<bool> may_finish = false;
  int seen = 0;
  std::thread slow([&] {
    seen = once.get([&] {
      for (making = true; !may_finish;) std::this_thread::yield();
      return 1;
    });
  });
  while (!making) std::this_thread::yield();

  EXPECT_TRUE(test::holds_in_child([] { return once.get([] { return 2; }) == 2; }));

  EXPECT_EQ(once.get([] { return 3; }), 3);
  may_finish = true;
  slow.join();
  EXPECT_EQ(seen, 3);
}

}  // namespace
}  // namespace wingbeat::core
