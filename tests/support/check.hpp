#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/oracle.hpp"
#include "support/target.hpp"

namespace wingbeat::test {

struct CheckOptions {
  /// Of the random input.
  std::uint64_t seed = 1;
  /// How many real numbers past an aligned address each side starts.
  int input_offset = 0;
  int output_offset = 0;
  bool may_overwrite_input = false;
  /// On each side of every array. With none, a sanitizer sees the reads that stray too.
  std::size_t guard_bytes = 256;
  /// Runs the plan again with pooled workspace, which must give the same bits.
  bool runs_twice = true;
};

/// Runs a problem on `input`, and returns its output.
///
/// The plan runs twice, with the caller's workspace and with the pool's. Workspace, outputs, gaps
/// and guards hold NaN beforehand. Throws std::runtime_error unless both runs give the same bits
/// and change nothing but the output's elements.
Values run(Target& target, const Problem& problem, Values input, const CheckOptions& options = {});

/// Runs a problem as above on random input, and holds the result to the accuracy bound.
///
///     EXPECT_TRUE(check(target, "r2c:f32:1080x1920:b2"));
testing::AssertionResult check(Target& target, const Problem& problem,
                               const CheckOptions& options = {});
testing::AssertionResult check(Target& target, std::string_view spelling,
                               const CheckOptions& options = {});

/// Whether the relative L2 error is at most `bound`. A failure names the worst element.
testing::AssertionResult is_close(std::span<const Value> actual, std::span<const Value> expected,
                                  double bound);

}  // namespace wingbeat::test
