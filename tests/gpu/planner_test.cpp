// The GPU planner's choices, which are plain data and need no device.

#include <gtest/gtest.h>

#include <random>
#include <string>

#include <wingbeat/error.hpp>

#include "core/text.hpp"
#include "emulator/architectures.hpp"
#include "gpu/planner/configure/bank_layout.hpp"
#include "gpu/planner/configure/config_search.hpp"
#include "gpu/planner/configure/general_layout.hpp"
#include "gpu/planner/configure/kernel_layout.hpp"
#include "gpu/planner/cost/cost.hpp"
#include "gpu/planner/recipe.hpp"
#include "support/random.hpp"
#include "wingbeat/kernel/detail/tile_layout.hpp"

namespace wingbeat::gpu {
namespace {

struct Planned : KernelRecipe {
  Planned(const Problem& problem, int architecture, const PlanOptions& options = {},
          const std::string& wisdom = {})
      : limits(emulator::limits_of(architecture)) {
    Chooser chooser(wisdom);
    KernelRecipe::operator=(
        plan_recipe(core::lay_out(problem).geometry, {}, options, limits, chooser));
    name = core::join(chooser.chosen(), ";");
  }
  explicit Planned(const std::string& spelling, const PlanOptions& options = {},
                   const std::string& wisdom = {})
      : Planned(Problem::parse(spelling), 90, options, wisdom) {}

  std::size_t trips() const {
    std::size_t count = 0;
    for (const Solution& solution : solutions) count += solution.configs.size();
    return count;
  }

  Limits limits;
  std::string name;
};

testing::AssertionResult fits_the_device(const Planned& planned) {
  const Limits& limits = planned.limits;
  for (const Solution& solution : planned.solutions) {
    for (std::size_t i = 0; i < solution.configs.size(); ++i) {
      const KernelLayout drawn =
          lay_out_kernel(solution.decomposition.trips[i], solution.configs[i], limits);
      const auto& tile = drawn.constants.tile;
      if (drawn.shared_bytes > limits.shared_bytes_per_block ||
          drawn.resident * (drawn.shared_bytes + limits.reserved_shared_bytes) >
              limits.shared_bytes_per_multiprocessor ||
          drawn.resident * tile.threads > limits.threads_per_multiprocessor ||
          tile.threads > limits.threads_per_block || tile.blocks > limits.blocks_per_cluster) {
        return testing::AssertionFailure() << planned.name << " has " << drawn.resident
                                           << " blocks of " << drawn.shared_bytes << " bytes";
      }
    }
  }
  return testing::AssertionSuccess();
}

TEST(Planner, ARadixThatTheGeneralKernelsLackWaitsForATunedOne) {
  const Planned planned("r2c:f32:1080:b9");
  const TripProblem& trip = planned.solutions.at(0).decomposition.trips.at(0);
  KernelLayout layout = lay_out_kernel(trip, planned.solutions[0].configs.at(0), planned.limits);
  auto& tile = layout.constants.tile;
  tile.stages = 2;
  for (const int first : {36, 30}) {
    tile.digits[0].radix = first;
    tile.digits[1].radix = 1080 / first;
    EXPECT_EQ(lay_out_general(trip, layout, planned.limits).has_value(), first == 36);
  }
}

TEST(Planner, EveryLayoutHasARecipeThatFitsOnEveryArchitecture) {
  const int architectures[] = {75, 86, 90, 120};
  for (unsigned seed = 0; seed < 600; ++seed) {
    const test::Case drawn = test::random_case(seed, Extent{1} << (8 + seed % 19));
    const core::Layout layout = core::lay_out(drawn.problem);
    if (layout.empty || layout.geometry.placement == core::Placement::overlapping) continue;
    EXPECT_TRUE(
        fits_the_device(Planned(drawn.problem, architectures[seed % 4],
                                {.may_overwrite_input = drawn.options.may_overwrite_input})))
        << drawn.problem.to_string();
  }
}

TEST(Planner, TheBoundThatPrunesTheSearchIsBelowEveryPrediction) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Problem problem = test::random_case(seed, Extent{1} << (8 + seed % 19)).problem;
    if (problem.is_in_place()) continue;
    const Planned planned(problem, seed % 2 == 0 ? 90 : 86);
    const TripProblem& trip = planned.solutions.front().decomposition.trips.front();
    // With room for them all, the search prunes nothing.
    for (const KernelConfig& config :
         ConfigSearch(planned.limits, trip.precision).configs(trip, 1 << 20)) {
      ASSERT_LE(least_seconds(trip, config, planned.limits), config.seconds)
          << problem.to_string() << " " << name_of(config);
    }
  }
}

TEST(Planner, EveryLengthHasARecipeThatFits) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 600; ++i) {
    const Extent length = 1 + static_cast<Extent>(random() >> (30 + i % 31));
    const Problem problem(static_cast<Kind>(i % 3), i % 5 < 3 ? Precision::f32 : Precision::f64,
                          {length});
    const Extent batch = i % 4 < 2 ? 1 : 1 + (Extent{1} << 26) / length;
    EXPECT_TRUE(fits_the_device(Planned(problem.batch(batch), i % 2 == 0 ? 75 : 90)))
        << problem.batch(batch).to_string();
  }
}

TEST(Planner, WhatFitsABlockOrAClusterTakesOneTrip) {
  for (const char* spelling :
       {"c2c:f32:24x24x24:b5000", "r2c:f32:96x96:b9000", "c2r:f64:1215:b50000",
        "c2c:f32:1021:b50000", "r2c:f32:2027:b50000", "c2c:f64:1006:b30000", "c2c:f32:40000:b2000",
        "c2c:f32:192x192:b2000"}) {
    const Planned planned(spelling);
    EXPECT_EQ(planned.trips(), 1) << spelling;
    EXPECT_EQ(planned.workspace_bytes, 0) << spelling;
  }
}

TEST(Planner, LongLinesAndVolumesTakeTwoTripsAndNoWorkspace) {
  for (const char* spelling :
       {"c2c:f32:3145728:b20", "c2c:f64:750000:b40", "c2c:f32:320x320x320:b2",
        "r2c:f32:192x192x192:b16", "c2c:f32:3000x4000:b5"}) {
    const Planned planned(spelling);
    EXPECT_EQ(planned.trips(), 2) << spelling;
    EXPECT_EQ(planned.workspace_bytes, 0) << spelling;
  }
}

TEST(Planner, FusesTheTripsOnlyOfALargeBatchOfItemsThatFitL2) {
  const auto is_fused = [](const char* spelling, const PlanOptions& options = {}) {
    return static_cast<bool>(Planned(spelling, options).solutions.front().fusion);
  };
  EXPECT_TRUE(is_fused("c2c:f32:600x700:b200"));
  EXPECT_TRUE(is_fused("r2c:f32:80x80x80:b300"));
  EXPECT_FALSE(is_fused("c2c:f32:600x700:b2"));
  EXPECT_FALSE(is_fused("c2c:f32:3000x4000:b5"));
  EXPECT_FALSE(is_fused("c2c:f32:600x700:b200", {.max_workspace_bytes = 0}));
}

TEST(Planner, ALargeBatchNeedsAtMostOneCopyOfItsData) {
  for (const char* spelling : {"r2c:f32:2000000:b60", "c2c:f32:999983:b60", "c2r:f64:700x900:b90",
                               "c2c:f64:3000000:b9:inplace", "c2r:f32:5000000:b20"}) {
    const Problem problem = Problem::parse(spelling);
    const Extent complex_side =
        problem.kind() == Kind::c2r ? problem.input_size() : problem.output_size();
    EXPECT_LE(Planned(spelling).workspace_bytes,
              complex_side * core::complex_bytes(problem.precision()))
        << spelling;
  }
}

TEST(Planner, KeepsToAWorkspaceLimitOrSaysWhatItNeeds) {
  constexpr std::size_t limit = std::size_t{40} << 20;
  EXPECT_LE(Planned("r2c:f32:2000000:b60", {.max_workspace_bytes = limit}).workspace_bytes, limit);
  EXPECT_EQ(Planned("c2r:f32:2000x2000", {.may_overwrite_input = true, .max_workspace_bytes = 0})
                .workspace_bytes,
            0);
  try {
    const Planned planned("c2c:f32:4194304:inplace", {.max_workspace_bytes = 1000});
    FAIL() << "it planned " << planned.name;
  } catch (const InvalidArgument& error) {
    EXPECT_NE(std::string(error.what()).find("allow 33554432 bytes"), std::string::npos)
        << error.what();
  }
}

TEST(Planner, FollowsWisdomAndIgnoresWhatNamesNoSolution) {
  // As version 1 of wisdom has them. None is the cost model's choice.
  for (const auto& [spelling, wisdom] :
       {std::pair{"r2c:f32:1000:b9000", "1000,50x20x-l3t96OT"},
        {"c2c:f32:600x700:b200", "700x8/75,8y28x25x-l1t352,5x15x-l64t480"},
        {"c2c:f32:65536:b1024", "256/256,16x16x-l8t128T,16x16x-l8t128,relay"},
        {"r2c:f32:131072:b1024", "512/256,32x16x-l16t256T,16x16x-l16t256,relay"},
        {"c2c:f32:1048576", "256/4096,32x8x-l16t256,16x16x16x-l16t256c8"}}) {
    const std::string estimate = Planned(spelling).name;
    const std::string name = wisdom;
    EXPECT_NE(estimate, name);
    EXPECT_EQ(Planned(spelling, {}, name).name, name);
    for (const std::string& other : {"x" + estimate, estimate + "x", std::string(",")}) {
      EXPECT_EQ(Planned(spelling, {}, other).name, estimate) << other;
    }
  }
}

TEST(TileLayout, PaddingFreesPowersOfTwoOfBankConflicts) {
  namespace wk = kernel::detail;
  wk::Tile tile{.stages = 3, .digits = {{16}, {16}, {16}}};
  wk::lay_out_tile(tile, {}, {}, 16, 4096 + 4096 / 8);
  int pitches[wk::max_stages + 1] = {};
  for (int d = 0; d < tile.stages; ++d) pitches[d] = tile.digits[d].pitch;
  for (int s = 0; s < tile.stages; ++s) EXPECT_EQ(wk::bank_conflicts(tile, s, pitches, 16), 0) << s;
  EXPECT_LE(tile.shared_elements(), 4096 + 16);
}

TEST(TileLayout, AClusterSendsAdjacentValuesAndABlockIsFreeOfConflicts) {
  namespace wk = kernel::detail;
  // Each block of the cluster holds an odd share of the first digit, which would do best innermost.
  wk::Tile tile{.stages = 3, .digits = {{64}, {32}, {32}}};
  tile.real = true;
  tile.blocks = 3;
  spread_over_banks(tile, {}, {}, 16, 12000);
  EXPECT_EQ(tile.digits[2].pitch, 1);

  tile = {.stages = 3, .digits = {{50}, {30}, {32}}};
  tile.real = true;
  spread_over_banks(tile, {}, {}, 16, 28000);
  int pitches[wk::max_stages + 1] = {};
  for (int d = 0; d < tile.stages; ++d) pitches[d] = tile.digits[d].pitch;
  for (int s = 0; s < tile.stages; ++s) EXPECT_EQ(wk::bank_conflicts(tile, s, pitches, 16), 0) << s;
}

}  // namespace
}  // namespace wingbeat::gpu
