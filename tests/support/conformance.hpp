#pragma once

// The suite that every engine passes. A program links wingbeat_conformance (or, for the problems
// over 4 GiB, wingbeat_conformance_huge), and defines `conformance_setup`.

#include <memory>
#include <string>

#include "support/check.hpp"

namespace wingbeat::test {

/// The target, and how much of the suite it has time for. The defaults suit a native CPU.
struct ConformanceSetup {
  std::shared_ptr<Target> target;
  /// Why every test is skipped, if `target` is null.
  std::string skip_reason = {};
  /// Every length to here runs in each kind and each precision.
  Extent every_length_to = 4096;
  /// To here each kind runs in both precisions. Past it, the kinds of a length alternate in them.
  Extent both_precisions_to = every_length_to;
  /// Without this, the second run of a plan is left to the other sweeps.
  bool runs_every_length_twice = true;
  /// A seeded sample of lengths from there to `longest_length`, each in one kind and precision.
  int sampled_lengths = 48;
  Extent longest_length = Extent{1} << 22;
  /// Seeded problems of any rank and layout, and the most elements of each.
  int random_problems = 2000;
  Extent random_elements = Extent{1} << 16;
  /// A known case of more elements is skipped.
  Extent largest_case = Extent{1} << 26;
};

/// Called once, before the first test.
ConformanceSetup conformance_setup();

class Conformance : public testing::Test {
 protected:
  static const ConformanceSetup& setup() {
    static const ConformanceSetup once = conformance_setup();
    return once;
  }
  static Target& target() { return *setup().target; }

  void SetUp() override {
    if (!setup().target) GTEST_SKIP() << setup().skip_reason;
  }
};

}  // namespace wingbeat::test
