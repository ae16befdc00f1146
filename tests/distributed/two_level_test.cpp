// Exchanges on several nodes, with a window on each.

#include <wingbeat/wisdom.hpp>

#include "distributed/ranks.hpp"

namespace wingbeat::test {
namespace {

using mpi::Exchange;

/// The targets of `MPI_Isend`, while this is set.
std::vector<int>* targets_of_sends = nullptr;

TEST(TwoLevels, RandomBoxesEqualTheSerialTransform) {
  for (const int nodes : {2, 3}) {
    pretended_nodes = nodes;
    on_teams({7, 3, 2}, [](const Ranks& ranks) {
      expect_random_trials(ranks, {Exchange::shared_window}, 8);
      const Problem problem = Problem::parse("r2c:f64:12x9x10:b2");
      expect_convolution(problem, brick(problem.shape(), ranks), ranks, {});
    });
  }
  pretended_nodes = 0;
}

TEST(TwoLevels, SendOnlyWhatCrossesNodesAndMergeShortMessages) {
  pretended_nodes = 2;
  on_teams({4}, [](const Ranks& ranks) {
    // For each pair of nodes, or of ranks that are apart, in each direction.
    for (const auto& [spelling, pairs] :
         {std::pair("c2c:f64:16x16x16", 2), {"c2c:f64:32x32x40", 8}}) {
      std::vector<int> targets;
      targets_of_sends = &targets;
      expect_right(on_slabs(spelling, ranks, {.chunks = 2}), ranks);
      targets_of_sends = nullptr;
      for (const int target : targets) EXPECT_NE(target % 2, ranks.rank % 2);
      // Two calls, of two exchanges, of two chunks.
      EXPECT_EQ(ranks.sum(static_cast<double>(targets.size())), 8 * pairs);
    }
  });
  pretended_nodes = 0;
}

TEST(TwoLevels, AreTheDefaultWhereRanksShareANodeAndCanBeTuned) {
  on_teams({4}, [](const Ranks& ranks) {
    Trial trial = on_bricks("r2c:f32:16x16x16", ranks);
    pretended_nodes = 4;
    EXPECT_TRUE(mentions(expect_right(trial, ranks), "pipelined"));
    pretended_nodes = 2;
    EXPECT_TRUE(mentions(expect_right(trial, ranks), "to other nodes"));
    trial.options = {.effort = Effort::measure, .time_limit = std::chrono::milliseconds(200)};
    const std::string measured = expect_right(trial, ranks);
    trial.options.effort = Effort::estimate;
    EXPECT_EQ(expect_right(trial, ranks), measured);
    forget_wisdom();
  });
  pretended_nodes = 0;
}

// It runs under hosts.sh, on two hosts of two ranks.
TEST(Hosts, ShareAWindowOnEachAndSendTheRest) {
  on_teams({4}, [](const Ranks& ranks) {
    const std::string explained = expect_right(on_slabs("c2c:f64:32x32x64", ranks), ranks);
    EXPECT_TRUE(mentions(explained, "shared_window, 1 chunk, 128 KiB to other nodes, exact\n"));
    EXPECT_TRUE(mentions(expect_right(on_bricks("r2c:f32:21x20x19", ranks), ranks), "merged"));
    expect_right(
        on_slabs("c2c:f32:48x48x48", ranks, {.exchange = Exchange::pipelined, .chunks = 3}), ranks);
    expect_random_trials(ranks, {Exchange::shared_window, Exchange::alltoallv}, 2);
  });
}

}  // namespace
}  // namespace wingbeat::test

extern "C" int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                         MPI_Comm comm, MPI_Request* request) {
  if (auto* const targets = wingbeat::test::targets_of_sends) targets->push_back(dest);
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
