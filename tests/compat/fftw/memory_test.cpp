// A plan that was made runs, however little memory is left.

#include <sys/resource.h>

#include <fstream>

#include "compat/fftw/fixture.hpp"
#include "support/child.hpp"

namespace wingbeat::test {
namespace {

constexpr int line_length = 1 << 20;
constexpr std::size_t line_bytes = line_length * sizeof(fftw_complex);

/// Lets the address space grow by only so much more.
void leave_room(std::size_t bytes) {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{pages * static_cast<std::size_t>(getpagesize()) + bytes, RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
}

OwnedPlan plan_in_place(Impulse& data, int points = line_length) {
  return OwnedPlan(fftw_plan_dft_1d(points, data.out(), data.out(), FFTW_FORWARD, FFTW_ESTIMATE));
}

bool runs_in_place(const OwnedPlan& plan, Impulse& data) {
  data.to = data.from;
  fftw_execute(plan.get());
  return data.is_transformed();
}

class ShortOfMemory : public DropInTest {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer needs address space of its own";
#endif
    DropInTest::SetUp();
  }

  Impulse data{line_length};
};

TEST_F(ShortOfMemory, ALongLineInPlaceIsTransformedWithoutACopy) {
  EXPECT_TRUE(holds_in_child([&] {
    leave_room(line_bytes / 2);
    return runs_in_place(plan_in_place(data), data);
  }));
}

TEST_F(ShortOfMemory, APlanThatWasMadeRunsEvenAfterACleanup) {
  EXPECT_TRUE(holds_in_child([&] {
    const OwnedPlan plan = plan_in_place(data);
    fftwf_cleanup();
    leave_room(1 << 20);
    return runs_in_place(plan, data);
  }));
}

// The fastest plan for an odd length copies the line, and one that is short of room has more trips.
TEST_F(ShortOfMemory, PlansShareTheirWorkspace) {
  constexpr int longest = 945 * 1029;
  Impulse odd{longest};
  EXPECT_TRUE(holds_in_child([&] {
    leave_room(2 * line_bytes);
    std::vector<OwnedPlan> plans;
    for (const int points :
         {729 * 729, 729 * 875, 729 * 945, 875 * 875, 875 * 945, 945 * 945, longest}) {
      plans.push_back(plan_in_place(odd, points));
      if (!holds(taken(fftw_sprint_plan(plans.back().get())), "total: 2 trips")) return false;
    }
    return runs_in_place(plans.back(), odd);
  }));
}

TEST_F(ShortOfMemory, ThePlannerRefusesWhatCouldNotRun) {
  EXPECT_TRUE(holds_in_child([&] {
    leave_room(line_bytes / 2);
    // A transposition in place goes through a copy.
    const fftw_iodim axis{1024, 1, 1024};
    const fftw_iodim loop{1024, 1024, 1};
    return fftw_plan_guru_dft(1, &axis, 1, &loop, data.in(), data.in(), -1, 0) == nullptr;
  }));
}

}  // namespace
}  // namespace wingbeat::test
