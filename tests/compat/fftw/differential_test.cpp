// Every planner and execute function, against the same call to the real FFTW in long double.

#include <fftw3.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <set>

#include "compat/fftw/cases.hpp"
#include "support/random.hpp"

namespace wingbeat::test {
namespace {

constexpr Library oracle{"fftwl_", "lfftw_", sizeof(long double)};

/// Memory for a call's sides, with NaN in every gap and for some way around.
template <class T>
class Arena {
 public:
  Arena(const PlannerCall& call, Extent skew) {
    Extent reach = 0;
    for (const CallSide* side : {&call.input, &call.output}) {
      reach = std::max({reach, std::abs(side->real), std::abs(side->imaginary)});
      for (const Extent place : side->places) reach = std::max(reach, std::abs(place));
    }
    reach += 32;
    memory_.assign(static_cast<std::size_t>(4 * reach + skew), std::numeric_limits<T>::quiet_NaN());
    input = memory_.data() + skew + reach;
    output = call.shared ? input : input + 2 * reach;
  }

  /// With numbers that are exact in float.
  void fill(const CallSide& side, std::uint64_t seed) {
    Random random(seed);
    for (const Extent place : side.places)
      input[place] = static_cast<float>(random.fraction() - 0.5);
  }

  void clear(const CallSide& side, T* origin) {
    for (const Extent place : side.places) origin[place] = std::numeric_limits<T>::quiet_NaN();
  }

  bool is_clear() const {
    return std::ranges::all_of(memory_, [](T value) { return std::isnan(value); });
  }

  T* input;
  T* output;

 private:
  std::vector<T> memory_;
};

std::vector<long double> expected_output(const PlannerCall& call, std::uint64_t seed) {
  Arena<long double> arena(call, 0);
  void* plan = oracle.plan(call, arena.input, arena.output);
  if (plan == nullptr) throw std::runtime_error("FFTW has no plan");
  arena.fill(call.input, seed);
  oracle.execute(call, plan);
  oracle.destroy(call, plan);
  std::vector<long double> values;
  values.reserve(call.output.places.size());
  for (const Extent place : call.output.places) values.push_back(arena.output[place]);
  return values;
}

template <class T>
void expect_result(const PlannerCall& call, std::uint64_t seed, Arena<T>& arena,
                   const std::vector<long double>& expected) {
  long double error = 0;
  long double norm = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const long double difference = arena.output[call.output.places[i]] - expected[i];
    error += difference * difference;
    norm += expected[i] * expected[i];
  }
  double bits = 1;
  for (const int length : call.axes) bits += std::log2(length) + (call.kind == Kind::r2r ? 1 : 0);
  const double bound = 2.5 * (std::numeric_limits<T>::epsilon() / 2) * std::sqrt(bits);
  EXPECT_LE(std::sqrt(error), bound * std::sqrt(norm));

  const bool may_destroy = (call.flags & FFTW_PRESERVE_INPUT) == 0 &&
                           (call.kind == Kind::c2r || (call.flags & FFTW_DESTROY_INPUT) != 0);
  if (!call.shared && !may_destroy) {
    Arena<T> before(call, 0);
    before.fill(call.input, seed);
    const auto is_kept = [&](Extent place) { return arena.input[place] == before.input[place]; };
    EXPECT_TRUE(std::ranges::all_of(call.input.places, is_kept)) << "the input has changed";
  }
  arena.clear(call.input, arena.input);
  arena.clear(call.output, arena.output);
  EXPECT_TRUE(arena.is_clear()) << "a gap or a guard was written";
}

template <class T>
void check(const Library& library, const PlannerCall& call, std::uint64_t seed,
           const std::vector<long double>& expected) {
  SCOPED_TRACE(library.prefix);
  Arena<T> planned(call, 0);
  planned.fill(call.input, seed);
  void* plan = library.plan(call, planned.input, planned.output);
  ASSERT_NE(plan, nullptr);
  library.execute(call, plan);
  expect_result(call, seed, planned, expected);

  // New arrays are aligned otherwise, and now and then placed otherwise too.
  PlannerCall again = call;
  if (seed % 4 == 0) again.shared = !call.shared;
  Arena<T> fresh(again, 1);
  fresh.fill(call.input, seed);
  library.execute_on(call, plan, fresh.input, fresh.output);
  expect_result(again, seed, fresh, expected);
  library.destroy(call, plan);
}

TEST(Differential, EveryInterfaceAgreesWithFftw) {
  const char* wanted = std::getenv("WINGBEAT_TEST_CASES");
  const std::uint64_t cases = wanted != nullptr ? std::strtoull(wanted, nullptr, 10) : 2500;
  std::set<std::pair<bool, std::string>> planners;
  for (std::uint64_t seed = 0; seed < cases && !HasFailure(); ++seed) {
    const PlannerCall call = random_call(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ", " + call.planner());
    planners.emplace(call.fortran, call.planner());
    const std::vector<long double> expected = expected_output(tamed(call), seed);
    check<double>({"fftw_", "dfftw_", sizeof(double)}, call, seed, expected);
    check<float>({"fftwf_", "sfftw_", sizeof(float)}, call, seed, expected);
  }
  // 16 basic, 4 advanced and 7 guru planners in each language, and 7 of guru64 in C.
  EXPECT_EQ(planners.size(), 2U * (16 + 4 + 7) + 7);
}

}  // namespace
}  // namespace wingbeat::test
