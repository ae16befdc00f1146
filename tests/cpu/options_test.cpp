// The conformance suite meets only the plans that the model picks on this machine. Other caches, a
// measurement or old wisdom can pick any option, so here each of them runs.

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/text.hpp"
#include "cpu/planner/planner.hpp"
#include "hinted.hpp"
#include "support/check.hpp"

namespace wingbeat::test {
namespace {

using core::concat;

class Options : public testing::TestWithParam<std::string> {
 protected:
  /// Checks the plans that differ from the hinted one in one decision, and for an axis, those that
  /// differ from these in one more. Only options that start with `method` count.
  void check_options(const std::string& spelling, int threads = 1, const std::string& hint = {},
                     std::string_view method = {}) {
    const core::Geometry geometry = core::lay_out(Problem::parse(spelling)).geometry;
    cpu::Choices choices(hint);
    cpu::plan_steps(geometry, {cpu::kernels_of(GetParam(), geometry.precision), {threads}},
                    choices);
    check_hint(spelling, threads, hint);
    for (const cpu::Choices::Decision& decision : choices.decisions()) {
      if (hint.starts_with(decision.subject + "=")) continue;
      for (std::size_t i = 1; i < decision.options.size(); ++i) {
        if (!decision.options[i].starts_with(method)) continue;
        const std::string forced = concat(decision.subject, "=", decision.options[i], ",", hint);
        if (hint.empty() && decision.subject.starts_with("axis") && geometry.axes.size() == 1) {
          check_options(spelling, threads, forced);
        } else {
          check_hint(spelling, threads, forced);
        }
      }
    }
  }

  void check_hint(const std::string& spelling, int threads, const std::string& hint) {
    HintedTarget target(*engine_, hint, {.threads = threads});
    EXPECT_TRUE(check(target, spelling, {.guard_bytes = 0}));
  }

  /// Each kind, direction and placement comes up, and most have a scale.
  static std::vector<std::string> variants(const std::string& shape) {
    std::vector<std::string> all;
    for (const char* precision : {":f32:", ":f64:"}) {
      all.push_back(concat("c2c", precision, shape));
      all.push_back(concat("c2c", precision, shape, ":inverse:inplace"));
      all.push_back(concat("r2c", precision, shape, ":norm=ortho:inplace"));
      all.push_back(concat("r2c", precision, shape, ":inverse"));
      all.push_back(concat("c2r", precision, shape, ":inplace"));
      all.push_back(concat("c2r", precision, shape, ":forward"));
    }
    return all;
  }

 private:
  std::unique_ptr<const core::Engine> engine_ = cpu::make_engine(GetParam());
};

TEST_P(Options, AllAreRightForShortLines) {
  for (int length = 1; length <= 130; ++length) {
    for (const std::string& problem : variants(concat(length))) check_options(problem);
  }
}

TEST_P(Options, EveryRadixIsRightInEveryPlace) {
  for (int radix = 2; radix <= cpu::max_radix; ++radix) {
    for (const char* precision : {"c2c:f32:", "c2c:f64:"}) {
      for (const char* rest : {"", ":inverse:inplace"}) {
        for (const std::string& name : cpu::usable_instruction_sets()) {
          check_hint(concat(precision, radix * 19, rest), 1,
                     concat("line", radix * 19, "=fused", radix, "/", name));
        }
        check_options(concat(precision, radix, "x11:axes=0", rest));
        check_options(concat(precision, radix * 3, "x9:axes=0", rest));
      }
    }
  }
}

TEST_P(Options, EveryPassIsRightWithinALeafAndAboveIt) {
  for (const int radix : {3, 4, 5, 6, 7, 8, 9, 10, 16}) {
    for (const int factor : {48, 16 * radix * radix, 2048}) {
      check_options(concat("c2c:f32:", factor * radix, ":inverse"), 1, {}, "passes");
      check_options(concat("c2c:f64:", factor * radix, ":inplace"), 1, {}, "passes");
    }
  }
}

// Squares in long cycles and in pairs, tiles with columns left over, and a c2r in its output.
TEST_P(Options, PassesAreRightForLongLines) {
  for (const char* problem :
       {"c2c:f32:241920:inplace:inverse", "c2c:f64:131072:inplace", "c2r:f32:393216"}) {
    check_options(problem, 1, {}, "passes");
  }
  check_options("c2c:f32:226800:norm=ortho", 3, {}, "passes");
}

// With rows and columns left over, in tiles, and in squares.
TEST_P(Options, PassesAreRightInBands) {
  check_options("c2c:f32:184320:inverse", 1, "band184320=4", "passes");
  check_hint("c2c:f64:153600", 3, "band153600=4");
  check_hint("c2c:f64:147456:inplace", 1, "band147456=4");
}

TEST_P(Options, AllAreRightForRaggedBatches) {
  for (int length = 1; length <= 37; ++length) {
    for (const std::string& problem : variants(concat(length, ":b35"))) check_options(problem);
  }
}

TEST_P(Options, AllAreRightForLongerLines) {
  for (const char* length :
       {"160", "192", "224", "256", "512", "693", "1013", "1021", "1517", "4374", "8219"}) {
    for (const std::string& problem : variants(length)) check_options(problem);
  }
}

TEST_P(Options, AllAreRightForSeveralAxes) {
  for (const char* shape : {"5x6:b301", "47x18", "9x16x10"}) {
    for (const std::string& problem : variants(shape)) check_options(problem);
  }
}

TEST_P(Options, AllAreRightForLayoutsThatTranspose) {
  for (const char* problem :
       {"c2c:f64:12:b35:istrides=35:idist=1", "c2c:f32:48:b35:inverse:istrides=35:idist=1",
        "c2c:f32:37:b19:ostrides=19:odist=1", "c2r:f32:70x6x10:istrides=1,420,70",
        "c2r:f64:12x10x8:istrides=1,60,12", "r2c:f32:76:b13:ostrides=13:odist=1"}) {
    check_options(problem);
  }
}

TEST_P(Options, EveryRadixGathersAndScatters) {
  for (int radix = 2; radix <= cpu::max_radix; ++radix) {
    for (const char* layout :
         {":b7:istrides=7:idist=1", ":b7:ostrides=7:odist=1", ":b7:ostrides=7:odist=1:inverse",
          ":b7:istrides=2:ostrides=3", ":b7:inplace:istrides=2:ostrides=2:inverse"}) {
      check_options(concat("c2c:f64:", radix, layout));
    }
    check_options(concat("c2c:f64:", 3 * radix, ":b7:inplace:inverse"));
  }
}

TEST_P(Options, AllAreRightOnThreads) {
  for (const char* problem :
       {"c2c:f64:40320:inverse", "r2c:f64:59049", "c2c:f64:30011:inplace", "c2r:f64:250x300"}) {
    check_options(problem, 3);
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, Options, testing::ValuesIn(cpu::usable_instruction_sets()),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace wingbeat::test
