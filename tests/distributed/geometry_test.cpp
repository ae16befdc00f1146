// Planning and wire formats. Nothing here starts MPI.

#include <gtest/gtest.h>

#include <cmath>
#include <ctime>
#include <limits>

#include "distributed/boxes.hpp"
#include "distributed/geometry/cost.hpp"
#include "distributed/piece.hpp"
#include "support/errors.hpp"

namespace wingbeat::distributed {
namespace {

using test::fails_with;
using test::Random;

std::vector<Placement> placed(const std::vector<mpi::Box>& boxes, const Point& shape,
                              const Job& job) {
  std::vector<Placement> placements;
  placements.reserve(boxes.size());
  for (const mpi::Box& box : boxes) placements.push_back(place(box, shape, job.dimensions, "a"));
  return placements;
}

Leg on_grid(const char* spelling, const Point& grid) {
  const Job job = transform_job(Problem::parse(spelling));
  Ends ends;
  for (Extent rank = 0; rank < whole(grid).count(); ++rank) {
    ends.input.push_back({grid_region(job.input_shape, grid, rank)});
    ends.output.push_back({grid_region(job.output_shape, grid, rank)});
  }
  return legs_of(job, ends).front();
}

TEST(Box, HelpersCutEvenly) {
  EXPECT_EQ(mpi::grid_box({10, 10}, {4, 2}, 3).to_string(), "[3:6, 5:10]");
  EXPECT_EQ(mpi::grid_box({2, 3}, {3, 1}, 2).size(), 0);
  EXPECT_EQ(mpi::brick_grid({64, 64, 64}, 12), (std::vector{3, 2, 2}));
  EXPECT_EQ(mpi::brick_grid({8, 8, 512}, 4), (std::vector{1, 1, 4}));
  EXPECT_EQ(mpi::pencil_grid({8, 8, 8}, 1, 6), (std::vector{3, 1, 2}));
  EXPECT_EQ((mpi::Box{{0, 1, 0}, {2, 4, 5}, {2, 0, 1}}.strides()), (std::vector<Extent>{3, 1, 6}));
  EXPECT_TRUE(fails_with("the grid is 2x0", [] { mpi::grid_box({4, 4}, {2, 0}, 0); }));
  EXPECT_TRUE(fails_with("ranks is 0", [] { mpi::brick_grid({4, 4}, 0); }));
}

void expect_sound_exchange(const Stage& from, const Stage& to) {
  const std::vector<Extent> groups = groups_of(from, to);
  for (int rank = 0; rank < std::ssize(groups); ++rank) {
    Extent sent = 0;
    Extent received = 0;
    for (const Round& round : plan_rounds(from, to, rank, 3)) {
      for (const Message& message : round.receives) received += message.region.count();
      for (const Message& message : round.sends) {
        sent += message.region.count();
        ASSERT_EQ(groups[message.peer], groups[rank]);
      }
    }
    ASSERT_EQ(sent, from.stored(from.regions[rank]).count());
    ASSERT_EQ(received, to.regions[rank].count());
  }
}

TEST(Route, TransformsEachAxisOnceAndSendsEachElementOnce) {
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    Random random(seed);
    const Problem problem = test::random_grid_problem(random);
    SCOPED_TRACE(problem.to_string() + ", seed " + std::to_string(seed));
    const auto ranks = static_cast<int>(random.between(1, 30));
    const Job job = transform_job(problem);
    const Ends ends{
        placed(test::random_boxes(problem.input_shape(), ranks, random), job.input_shape, job),
        placed(test::random_boxes(problem.output_shape(), ranks, random), job.output_shape, job)};
    for (const Leg& leg : legs_of(job, ends)) {
      Middle middle =
          middles_on(leg, static_cast<mpi::Decomposition>(random.between(1, 2)), ranks)[0];
      middle.balanced = random.one_in(2);
      const std::vector<Stage> stages = plan_route(leg.job, leg.ends, middle);
      Axes done;
      for (const Stage& stage : stages) {
        done.insert(done.end(), stage.axes.begin(), stage.axes.end());
        for (const Region& region : stage.regions) {
          for (const int axis : stage.axes) {
            ASSERT_TRUE(region.empty() ||
                        stage.stored(region).size(axis) == stage.output_shape[axis]);
          }
        }
        if (&stage != &stages.back()) expect_sound_exchange(stage, (&stage)[1]);
      }
      ASSERT_TRUE(
          std::is_permutation(done.begin(), done.end(), leg.job.axes.begin(), leg.job.axes.end()));
    }
  }
}

TEST(Route, PencilsExchangeWithinTheirRow) {
  const Leg leg = on_grid("c2c:f64:64x64x64", {1, 4, 3, 1});
  const auto stages = plan_route(leg.job, leg.ends, pencils_for(leg.job, leg.ends, 12));
  ASSERT_EQ(stages.size(), 4);
  EXPECT_EQ(groups_of(stages[0], stages[1]),
            (std::vector<Extent>{0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3}));
}

TEST(Route, ASmallProblemUsesFewerRanks) {
  EXPECT_EQ(middle_ranks_for(on_grid("c2c:f32:16x16x16", {1, 4, 4, 4}), {}), 4);
}

// Its time is printed and not judged; docs/distributed.md has the figure.
TEST(Route, PlansOneRankOfAHundredThousand) {
  const int rank = 54321;
  const Leg leg = on_grid("c2c:f64:4096x4096x4096", {1, 50, 50, 40});
  const std::clock_t start = std::clock();
  for (const auto* side : {&leg.ends.input, &leg.ends.output}) {
    check_disjoint(*side, rank, 3, "a");
    check_cover(*side, leg.job.input_shape, 3, "a");
  }
  const Middle middle = cheapest_middle(leg, {}, {100000, 1e10, 1e9, 1e-6});
  const auto stages = plan_route(leg.job, leg.ends, middle);
  for (std::size_t index = 0; index + 1 < stages.size(); ++index) {
    const auto rounds = plan_rounds(stages[index], stages[index + 1], rank, 4);
    EXPECT_EQ(groups_of(stages[index], stages[index + 1]).size(), 100000);
    EXPECT_GT(lay_out_mail(rounds, row_major, {}, rank).layout.receive_bytes, 0);
  }
  std::printf("planned in %.3f s\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  EXPECT_EQ(middle, (Middle{400, 250}));
}

TEST(Mail, CountsPastTwoToThe31) {
  const auto mail_of = [](const char* spelling) {
    const Leg leg = on_grid(spelling, {1, 2, 1, 1});
    const auto stages = plan_route(leg.job, leg.ends, {.rows = 2});
    return lay_out_mail(plan_rounds(stages[0], stages[1], 0, 1), row_major,
                        {ElementType::complex64}, 0);
  };
  const Mail mail = mail_of("c2c:f32:4096x4096x1024");
  EXPECT_EQ(mail.layout.loads[0].region.count(), Extent{1} << 32);
  EXPECT_EQ(mail.chunks[0].sends[0].lines * line_bytes, Extent{8} << 32);
  EXPECT_TRUE(fails_with("past the 128 GiB", [&] { mail_of("c2c:f32:4096x4096x8192"); }));
}

TEST(Model, CountsTripsBytesAndMessages) {
  const Problem problem = Problem::c2c<double>({64, 64, 64});
  const mpi::Cluster cluster{
      .ranks = 4, .memory_bandwidth = 1e9, .link_bandwidth = 1e8, .latency = 1e-6};
  const double box = 64 * 64 * 16 * 16;
  const mpi::Prediction exact = mpi::predict(problem, {4, 1, 1}, {1, 4, 1}, cluster);
  EXPECT_DOUBLE_EQ(exact.memory, 4 * box / 1e9);
  EXPECT_DOUBLE_EQ(exact.link, 0.75 * box / 1e8);
  EXPECT_DOUBLE_EQ(exact.seconds(), exact.link + 3e-6);
  EXPECT_DOUBLE_EQ(mpi::predict(problem, {4, 1, 1}, {1, 4, 1}, cluster, {.tolerance = 6e-7}).link,
                   exact.link / 2);
  EXPECT_TRUE(fails_with("leave out", [&] {
    mpi::predict(problem, {8, 1, 1}, {4, 1, 1}, cluster);
  }));
  EXPECT_TRUE(fails_with("a cluster needs", [&] {
    mpi::predict(problem, {1, 1, 1}, {1, 1, 1}, {});
  }));
}

template <int Parts>
std::array<double, 2> through_wire(std::array<double, 2> value, int bits) {
  alignas(8) std::array<unsigned char, 16> wire{};
  auto* bytes = reinterpret_cast<unsigned char*>(value.data());
  move_element<double, Parts>(bytes, 0, wire.data(), bits);
  move_element<double, Parts>(wire.data(), bits, bytes, 0);
  return value;
}

TEST(Wire, EveryFormatKeepsItsBoundAtEveryExponent) {
  using Limits = std::numeric_limits<double>;
  Random random(1);
  for (int bits = 16; bits <= 48; bits += 8) {
    for (int exponent = -1074; exponent <= 1023; ++exponent) {
      const double almost_two = 2 - Limits::epsilon();
      for (const double mantissa : {1.0, almost_two, -almost_two, 1 + random.fraction()}) {
        const double re = std::ldexp(mantissa, exponent);
        const double im = re * (2 * random.fraction() - 1);
        const auto both = through_wire<2>({re, im}, bits);
        ASSERT_LE(std::hypot((both[0] - re) / re, (both[1] - im) / re) / std::hypot(1, im / re),
                  (Wire{ElementType::complex128, bits}.error()))
            << bits << " " << re;
        ASSERT_LE(std::abs((through_wire<1>({re, 0}, bits)[0] - re) / re),
                  (Wire{ElementType::float64, bits}.error()))
            << bits << " " << re;
      }
    }
    EXPECT_EQ(through_wire<2>({0, 0}, bits), (std::array{0.0, 0.0}));
    EXPECT_FALSE(std::isfinite(through_wire<2>({1, Limits::infinity()}, bits)[1]));
    EXPECT_FALSE(std::isfinite(through_wire<1>({Limits::quiet_NaN(), 0}, bits)[0]));
  }
}

}  // namespace
}  // namespace wingbeat::distributed
