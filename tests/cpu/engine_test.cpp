#include <gtest/gtest.h>

#include <atomic>
#include <cfenv>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <numeric>
#include <thread>
#include <vector>

#include <wingbeat/kernel/detail/sixteen_bits.hpp>
#include <wingbeat/wingbeat.hpp>

#include "core/roots.hpp"
#include "core/text.hpp"
#include "cpu/instruction_set.hpp"
#include "cpu/memory.hpp"
#include "cpu/steps/step.hpp"
#include "hinted.hpp"
#include "support/check.hpp"

namespace {

std::atomic<long> allocations{0};

[[maybe_unused]] void* allocate(std::size_t bytes, std::size_t alignment) {
  ++allocations;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
  return memory;
}

}  // namespace

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// Not inlined, or g++ takes the pairs for mismatched.
[[gnu::noinline]] void* operator new(std::size_t bytes) { return allocate(bytes, 16); }
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t /*to*/) {
  return allocate(bytes, 256);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*to*/) noexcept {
  std::free(memory);
}
#endif

namespace wingbeat::test {
namespace {

using Signal = std::vector<std::complex<double>>;

Signal ramp(Extent length) {
  Signal signal(static_cast<std::size_t>(length));
  for (std::size_t i = 0; i < signal.size(); ++i) signal[i] = {static_cast<double>(i % 97), 1};
  return signal;
}

std::string choice_of(const std::string& spelling, const core::Planning& planning) {
  return cpu::engine()
      .plan(core::lay_out(Problem::parse(spelling)).geometry, planning)
      ->recipe()
      .choice;
}

/// Runs its tasks backwards on the calling thread, and counts them.
class Backwards final : public Executor {
 public:
  int concurrency() const noexcept override { return 3; }
  void run(int count, Task task, void* context) override {
    most_tasks_ = std::max(most_tasks_, count);
    while (count-- > 0) task(context, count);
  }
  int most_tasks() const { return most_tasks_; }

 private:
  int most_tasks_ = 0;
};

/// Sets a variable of the environment for its own lifetime.
class Variable {
 public:
  Variable(const char* name, const char* value) : name_(name) {
    setenv(name, value, 1);  // NOLINT(concurrency-mt-unsafe)
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { unsetenv(name_); }  // NOLINT(concurrency-mt-unsafe)

 private:
  const char* name_;
};

TEST(Cpu, UnknownInstructionSetIsRefusedWithTheUsableOnes) {
  try {
    cpu::make_engine("mmx");
    FAIL();
  } catch (const InvalidArgument& error) {
    EXPECT_NE(std::string(error.what()).find(cpu::usable_instruction_sets().back()),
              std::string::npos);
  }
}

TEST(Cpu, ThreadsComeFromTheOptionThenTheEnvironment) {
  const Problem problem = Problem::c2c<double>({512, 512});
  const Variable threads("WINGBEAT_THREADS", "5");
  EXPECT_NE(Plan(problem).explain().find("5 threads"), std::string::npos);
  EXPECT_NE(Plan(problem, {.threads = 2}).explain().find("2 threads"), std::string::npos);
}

TEST(Cpu, OpenMpsThreadCountLimitsTheDefault) {
  for (const char* value : {"1", "1,4", " 1 "}) {
    const Variable openmp("OMP_NUM_THREADS", value);
    EXPECT_EQ(cpu::most_threads({}), 1) << value;
    EXPECT_EQ(cpu::most_threads({.threads = 3}), 3);
    const Variable ours("WINGBEAT_THREADS", "2");
    EXPECT_EQ(cpu::most_threads({}), 2);
  }
  for (const char* value : {"", "0", "many", "100000"}) {
    const Variable openmp("OMP_NUM_THREADS", value);
    EXPECT_EQ(cpu::most_threads({}), devices().front().processors) << value;
  }
}

TEST(Cpu, BadThreadCountInTheEnvironmentIsRefused) {
  for (const char* value : {"many", "-1", "2x"}) {
    const Variable threads("WINGBEAT_THREADS", value);
    EXPECT_THROW(Plan(Problem::c2c<float>({64})), InvalidArgument) << value;
  }
}

TEST(Cpu, SmallProblemTakesOneThreadAndNoWorkspace) {
  const Plan plan(Problem::c2c<float>({1000}), {.threads = 16});
  EXPECT_NE(plan.explain().find("1 thread)"), std::string::npos);
  EXPECT_EQ(plan.workspace_bytes(), 0U);
}

TEST(Cpu, UsesTheCallersExecutorWithinItsConcurrency) {
  for (const char* problem : {"c2c:f64:131072", "r2c:f32:600x500", "c2c:f64:65537"}) {
    const auto executor = std::make_shared<Backwards>();
    Target target({.threads = 8, .executor = executor});
    EXPECT_TRUE(check(target, problem));
    EXPECT_EQ(executor->most_tasks(), 3) << problem;
  }
}

TEST(Cpu, ManyCallersOfOneThreadedPlanGetTheSameBits) {
  const Extent length = 100003;
  const Plan plan(Problem::c2c<double>({length}), {.threads = 3});
  const Signal input = ramp(length);
  Signal expected(input.size());
  plan.execute(input, expected);
  std::atomic<int> wrong{0};
  std::vector<std::thread> callers(4);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      Signal output(input.size());
      for (int i = 0; i < 8; ++i) {
        plan.execute(input, output);
        wrong += output == expected ? 0 : 1;
      }
    });
  }
  for (std::thread& caller : callers) caller.join();
  EXPECT_EQ(wrong, 0);
}

TEST(Cpu, BatchesAndArraysHaveTheSameBitsOnAnyThreads) {
  for (const char* spelling :
       {"c2c:f64:30:b301", "c2c:f64:45:b721:istrides=721:idist=1", "r2c:f64:400:b199",
        "c2c:f64:150x130", "c2c:f64:96x100:b2", "r2c:f64:20x30x40:b2", "c2r:f64:160x120:b3",
        "c2r:f64:160x120:b3:inplace", "c2r:f64:36x36x36:istrides=1,684,36"}) {
    const Problem problem = Problem::parse(spelling);
    const auto bits_on = [&](int threads) {
      Signal input = ramp(problem.input_size());
      Signal output(problem.is_in_place() ? 0 : static_cast<std::size_t>(problem.output_size()));
      Signal& result = problem.is_in_place() ? input : output;
      const core::Layout layout = core::lay_out(problem);
      const auto program = cpu::engine().plan(layout.geometry, {{.threads = threads}, ""});
      cpu::engine().execute(
          *program,
          {.layout = layout, .input = {input.data()}, .output = {result.data()}, .stream = {}});
      return result;
    };
    const Signal expected = bits_on(1);
    for (const int threads : {2, 7, 16}) {
      EXPECT_TRUE(bits_on(threads) == expected) << spelling << " on " << threads;
    }
  }
}

TEST(Cpu, TeamDoesEachItemOnceWithScratchOfItsOwn) {
  for (int call = 0; call < 2000; ++call) {
    const cpu::Team team{.threads = 1 + call % 7, .brief = call % 2 == 0};
    const cpu::Index bytes = call % 3 == 0 ? 2 * cpu::stack_bytes : cpu::cache_line;
    const cpu::Memory scratch(team.scratch_bytes(bytes));
    std::vector<int> visits(static_cast<std::size_t>(1 + call % 53));
    team.share(
        std::ssize(visits), scratch.data(), bytes, [&](Extent first, Extent last, std::byte* own) {
          volatile std::byte& mark = own[bytes - 1];
          mark = static_cast<std::byte>(first);
          for (Extent i = first; i < last; ++i)
            visits[static_cast<std::size_t>(i)] += mark == static_cast<std::byte>(first) ? 1 : 2;
        });
    ASSERT_EQ(visits, std::vector<int>(visits.size(), 1)) << call;
  }
}

TEST(Cpu, EveryInstructionSetConvertsSixteenBitsAsTheGpuKernelsDo) {
  const auto check_all = []<bool Brain>(const cpu::Kernels::SixteenBits& kernels) {
    std::vector<std::uint16_t> bits(1U << 16U);
    std::iota(bits.begin(), bits.end(), 0);
    std::vector<float> values(bits.size());
    kernels.widen(bits.data(), values.data(), std::ssize(bits));
    for (const std::uint16_t each : bits) {
      const float expected = kernel::detail::widen_bits<Brain>(each);
      ASSERT_TRUE(std::isnan(expected) ? std::isnan(values[each]) : values[each] == expected)
          << each;
    }
    // The ties between neighbours, and the floats on either side of each.
    std::vector<float> ties{1e30F, -1e30F, 65520.0F};
    for (std::size_t i = 1; i < values.size(); ++i) {
      const float tie = values[i - 1] / 2 + values[i] / 2;
      if (std::isnan(tie)) continue;
      ties.insert(ties.end(), {tie, std::nextafter(tie, 0.0F), std::nextafter(tie, 2 * tie)});
    }
    bits.resize(ties.size());
    kernels.narrow(ties.data(), bits.data(), std::ssize(ties));
    for (std::size_t i = 0; i < ties.size(); ++i) {
      ASSERT_EQ(bits[i], kernel::detail::narrow_to_bits<Brain>(ties[i])) << ties[i];
    }
  };
  for (const cpu::Kernels* kernels :
       cpu::kernels_of(cpu::usable_instruction_sets().front(), Precision::f32)) {
    check_all.operator()<false>(kernels->half);
    check_all.operator()<true>(kernels->bfloat16);
  }
}

TEST(Cpu, PoolRoundsAsItsCallerDoes) {
  const Problem problem = Problem::c2c<double>({1024}).batch(512);
  const Plan alone(problem, {.threads = 1});
  const Plan shared(problem, {.threads = 3});
  const Signal input = ramp(problem.input_size());
  Signal expected(input.size());
  Signal output(input.size());
  shared.execute(input, output);
  std::fesetround(FE_UPWARD);
  alone.execute(input, expected);
  shared.execute(input, output);
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(output == expected);
}

TEST(Cpu, SteadyStateAllocatesNothing) {
  for (const Extent length : {16, 1000, 1009, 20000, 1 << 17}) {
    const Plan plan(Problem::c2c<double>({length}), {.threads = 2});
    const Signal input = ramp(length);
    Signal output(input.size());
    plan.execute(input, output);
    const long before = allocations;
    for (int i = 0; i < 3; ++i) plan.execute(input, output);
    EXPECT_EQ(allocations, before) << length;
  }
}

TEST(Cpu, WorkspaceIsLentOnceAtATimeAndThenAgain) {
  std::byte* first = nullptr;
  {
    const cpu::Workspace loan(3 << 20);
    first = loan.data();
  }
  const cpu::Workspace again(1000);
  const cpu::Workspace another(1000);
  EXPECT_EQ(again.data(), first);
  EXPECT_NE(another.data(), first);
}

TEST(Cpu, CapOnWorkspaceNarrowsTilesAndDropsThreads) {
  const Problem problem = Problem::c2c<float>({2048, 256});
  const std::size_t cap = 200 << 10;
  ASSERT_GT(Plan(problem, {.threads = 4}).workspace_bytes(), cap);
  Target target({.threads = 4, .max_workspace_bytes = cap});
  EXPECT_LE(Plan(problem, target.options()).workspace_bytes(), cap);
  EXPECT_TRUE(check(target, problem));
}

TEST(Cpu, LongLineUnderACapIsTransposedWhereItLies) {
  const std::size_t cap = 100 << 10;
  // Square, oblong and coprime matrices, one with a large prime, and the real transforms over them.
  for (const char* problem :
       {"c2c:f64:69696:inplace", "c2c:f32:139392:inplace:inverse",
        "c2c:f64:30030:inplace:norm=ortho", "c2c:f32:110000:b2:inplace", "c2c:f64:37888:inplace",
        "r2c:f64:90112:inplace", "c2r:f32:130000:inplace", "c2r:f64:270336", "c2r:f32:60060"}) {
    for (const int threads : {1, 3}) {
      ASSERT_GT(Plan(Problem::parse(problem)).workspace_bytes(), cap) << problem;
      Target target({.threads = threads, .max_workspace_bytes = threads * cap / 2 + cap / 2});
      EXPECT_TRUE(check(target, problem));
    }
  }
}

TEST(Cpu, SmoothLongLineInPlaceTakesASmallPartOfACopy) {
  for (const char* problem :
       {"c2c:f64:65536:inplace", "c2c:f32:131072:inplace:inverse", "c2c:f32:100000:b2:inplace",
        "r2c:f64:98304:inplace", "c2r:f32:120000:inplace", "c2r:f64:262144"}) {
    Target target({.threads = 1, .max_workspace_bytes = 80 << 10});
    EXPECT_TRUE(check(target, problem));
  }
  if (cpu::kernels_of(cpu::engine().info().architecture, Precision::f32).front()->split == nullptr)
    GTEST_SKIP() << "this instruction set has no passes over one line";
  for (const char* spelling : {"c2c:f32:4194304:inplace", "c2c:f64:1000000:inplace:inverse",
                               "r2c:f64:3145728:inplace", "c2r:f32:8388608"}) {
    const Problem problem = Problem::parse(spelling);
    EXPECT_LT(Plan(problem, {.threads = 1}).workspace_bytes(),
              static_cast<std::size_t>(problem.output_size()) / 2)
        << spelling;
  }
}

TEST(Cpu, LongConvolutionTakesOneLineOfWorkspace) {
  // Bluestein's line is a little over twice the length, or for reals one and a half times.
  for (const auto& [spelling, lengths] :
       {std::pair{"c2c:f32:1000003", 2.6}, {"r2c:f32:1000003", 2.0}}) {
    const Plan plan(Problem::parse(spelling), {.threads = 1});
    EXPECT_LT(static_cast<double>(plan.workspace_bytes()), lengths * 8e6) << spelling;
  }
  for (const auto& [spelling, kib] : {std::pair{"c2c:f64:65537:inplace", 1200U},
                                      {"c2c:f32:40961:inverse", 450U},
                                      {"c2c:f32:100003", 2200U},
                                      {"r2c:f64:50021", 1700U}}) {
    Target target({.threads = 2, .max_workspace_bytes = kib << 10});
    EXPECT_TRUE(check(target, spelling));
  }
}

// The longest passes have no table, and work out their twiddles as they go.
TEST(Cpu, VeryLongLineFindsATone) {
  const Extent length = Extent{3} << 20;
  const Extent bin = 1234567;
  const core::UnitRoots<double> roots(length);
  Signal data(static_cast<std::size_t>(length));
  for (Extent i = 0; auto& value : data) value = roots(i++ * bin % length);
  Plan(Problem::parse(core::concat("c2c:f64:", length, ":inverse:inplace")), {.threads = 2})
      .execute(data);
  data[bin] -= 1;
  double error = 0;
  for (const auto& value : data) error += std::norm(value);
  EXPECT_LT(std::sqrt(error), 1e-15);
}

// Likewise the twiddles of a long four-step line's groups of columns.
TEST(Cpu, VeryLongFourStepLineFindsATone) {
  const Extent length = Extent{4096} * 2025;
  const Extent bin = 1234567;
  const core::UnitRoots<double> roots(length);
  Signal input(static_cast<std::size_t>(length));
  Signal output(input.size());
  for (Extent i = 0; auto& value : input) value = roots(i++ * bin % length);
  const std::string narrowest = cpu::usable_instruction_sets().back();
  const std::string hint = core::concat("line", length, "=split4096/", narrowest);
  const auto engine = cpu::make_engine(narrowest);
  const core::Layout layout =
      core::lay_out(Problem::parse(core::concat("c2c:f64:", length, ":inverse")));
  const auto program = engine->plan(layout.geometry, {{.threads = 2}, hint});
  ASSERT_TRUE(program->recipe().choice.starts_with(hint));
  engine->execute(
      *program,
      {.layout = layout, .input = {input.data()}, .output = {output.data()}, .stream = {}});
  output[bin] -= 1;
  double error = 0;
  for (const auto& value : output) error += std::norm(value);
  EXPECT_LT(std::sqrt(error), 1e-15);
}

TEST(Cpu, LengthBeyondAnyMemoryIsRefusedAtOnce) {
  for (const Extent length : {Extent{1} << 50, (Extent{1} << 52) - 47}) {
    EXPECT_THROW(Plan(Problem::c2c<float>({length})), OutOfMemory);
  }
}

TEST(Cpu, TablesOfALongLineAreASmallPartOfIt) {
  EXPECT_LT(Plan(Problem::r2c<double>({Extent{1} << 26})).table_bytes(), std::size_t{16} << 20);
  const core::Layout layout = core::lay_out(Problem::r2c<double>({Extent{1} << 26}));
  for (const std::string& name : cpu::usable_instruction_sets()) {
    EXPECT_LT(cpu::make_engine(name)->plan(layout.geometry, {})->table_bytes(),
              std::size_t{16} << 20)
        << name;
  }
}

TEST(Cpu, LongLineIsNotSplitIntoAFewHugeColumns) {
  for (const std::string& name : cpu::usable_instruction_sets()) {
    const auto engine = cpu::make_engine(name);
    for (const Extent length : {Extent{1} << 24, Extent{1} << 26, Extent{30'000'000}}) {
      const core::Layout layout = core::lay_out(Problem(Kind::c2c, Precision::f32, {length}));
      for (const int threads : {1, 4}) {
        const PlanOptions options{.threads = threads};
        const auto program = engine->plan(layout.geometry, {options, ""});
        EXPECT_LT(program->workspace_bytes() + program->table_bytes(),
                  static_cast<std::size_t>(length) * sizeof(std::complex<float>) / 4)
            << name << ", " << threads << " threads: " << program->recipe().choice;
      }
    }
  }
}

TEST(Cpu, MeasuredPlanIsRightAndItsChoiceReplays) {
  const PlanOptions measure{
      .effort = Effort::measure, .threads = 1, .time_limit = std::chrono::milliseconds(100)};
  Target target(measure);
  for (const char* problem : {"c2c:f32:720", "c2r:f64:30x42:inplace", "r2c:f32:1009:b3",
                              "c2c:f64:20x36:isplit:osplit:istrides=-36,1:ostrides=1,-20"}) {
    EXPECT_TRUE(check(target, problem));
    const std::string choice = choice_of(problem, {measure, {}});
    EXPECT_EQ(choice_of(problem, {{.threads = 1}, choice}), choice);
  }
}

TEST(Cpu, HintIsFollowed) {
  const std::string hint = "line720=split24/" + cpu::engine().info().architecture;
  HintedTarget target(cpu::engine(), hint);
  const std::string usual = choice_of("c2c:f64:720", {});
  ASSERT_FALSE(usual.starts_with(hint));
  EXPECT_TRUE(choice_of("c2c:f64:720", {{}, hint}).starts_with(hint));
  EXPECT_TRUE(check(target, "c2c:f64:720"));
}

TEST(Cpu, HintThatNamesNothingIsIgnored) {
  const std::string usual = choice_of("c2c:f32:720", {});
  for (const char* hint : {"=", ",,", "line720", "line720=", "line720=split7/avx512", "\xff=\n"}) {
    EXPECT_EQ(choice_of("c2c:f32:720", {{}, hint}), usual);
  }
}

}  // namespace
}  // namespace wingbeat::test
