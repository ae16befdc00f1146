// The C interface to distributed plans. It runs on 3 ranks.

#include <gtest/gtest.h>
#include <mpi.h>

#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "compat/c_status.hpp"

namespace wingbeat::test {
namespace {

class CDistributed : public testing::Test {
 protected:
  void SetUp() override {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    std::array<int, 3> grid{};
    ASSERT_TRUE(is_ok(wingbeat_problem_parse(&problem, "dct2:f64:6x5x4")));
    ASSERT_TRUE(is_ok(wingbeat_mpi_slab_grid(grid.data(), 3, shape.data(), 0, ranks)));
    ASSERT_TRUE(is_ok(wingbeat_mpi_grid_box(&slab, 3, shape.data(), grid.data(), rank)));
  }

  void TearDown() override {
    wingbeat_mpi_plan_destroy(plan);
    wingbeat_problem_destroy(problem);
  }

  wingbeat_status create(const wingbeat_mpi_box* input, const wingbeat_mpi_box* output) {
    return wingbeat_mpi_plan_create(&plan, problem, input, output, MPI_Comm_c2f(MPI_COMM_WORLD),
                                    &options);
  }

  const std::array<int64_t, 3> shape{6, 5, 4};
  int rank = 0;
  int ranks = 0;
  wingbeat_mpi_box slab{};
  wingbeat_mpi_options options = WINGBEAT_MPI_OPTIONS_INIT;
  wingbeat_problem* problem = nullptr;
  wingbeat_mpi_plan* plan = nullptr;
};

TEST_F(CDistributed, GathersATransformInFortranOrderWithTheCallersWorkspace) {
  const wingbeat_mpi_box whole{3, {0, 0, 0}, {6, 5, 4}, {2, 1, 0}};
  const wingbeat_mpi_box empty{};
  options.exchange = WINGBEAT_MPI_ALLTOALLV;
  options.decomposition = WINGBEAT_MPI_PENCILS;
  ASSERT_TRUE(is_ok(create(&slab, rank == 1 ? &whole : &empty)));
  const char* text = nullptr;
  ASSERT_TRUE(is_ok(wingbeat_mpi_plan_explain(plan, &text)));
  EXPECT_NE(std::string_view(text).find(" alltoallv"), std::string_view::npos) << text;

  std::vector<double> grid(120);
  std::iota(grid.begin(), grid.end(), 0);
  for (double& value : grid) value = std::sin(value * value);
  std::vector<double> expected(120);
  wingbeat_plan* serial = nullptr;
  ASSERT_TRUE(is_ok(wingbeat_plan_create(&serial, problem, nullptr)));
  EXPECT_TRUE(is_ok(wingbeat_execute(serial, grid.data(), 120, expected.data(), 120)));
  wingbeat_plan_destroy(serial);

  std::vector<double> result(120, NAN);
  wingbeat_view input{grid.data() + slab.begin[0] * 20, nullptr, 0, WINGBEAT_HOST};
  wingbeat_view output{result.data(), nullptr, 0, WINGBEAT_HOST};
  size_t bytes = 0;
  EXPECT_TRUE(is_ok(wingbeat_mpi_plan_size(plan, WINGBEAT_INPUT, &input.size)));
  EXPECT_TRUE(is_ok(wingbeat_mpi_plan_size(plan, WINGBEAT_OUTPUT, &output.size)));
  EXPECT_TRUE(is_ok(wingbeat_mpi_plan_workspace_bytes(plan, &bytes)));
  EXPECT_EQ(output.size, rank == 1 ? 120 : 0);
  std::vector<char> workspace(bytes);
  EXPECT_TRUE(
      is_ok(wingbeat_mpi_execute_views(plan, &input, &output, nullptr, workspace.data(), bytes)));
  for (int64_t i = 0; i < output.size; ++i) {
    EXPECT_NEAR(result[i], expected[i % 6 * 20 + i / 6 % 5 * 4 + i / 30], 1e-12) << i;
  }
}

TEST_F(CDistributed, GivesEveryRankTheErrorOfOne) {
  EXPECT_TRUE(fails(create(rank == 2 ? nullptr : &slab, &slab), "on rank 2: input is NULL"));
  wingbeat_mpi_box odd = slab;
  if (rank == 1) odd.axes = 9;
  EXPECT_TRUE(fails(create(&slab, &odd), "on rank 1: a box has 9 axes"));
  if (rank == 0) options.exchange = 99;
  EXPECT_TRUE(fails(create(&slab, &slab), "on rank 0: exchange is 99"));
  EXPECT_EQ(plan, nullptr);

  options.exchange = WINGBEAT_MPI_AUTOMATIC;
  ASSERT_TRUE(is_ok(create(&slab, &slab)));
  std::vector<double> input(40);
  std::vector<double> output(40);
  EXPECT_TRUE(fails(wingbeat_mpi_execute(plan, input.data(), 40, output.data(), 40 - rank / 2),
                    "on rank 2"));
  const wingbeat_view source{input.data(), nullptr, 40, rank == 1 ? 7 : WINGBEAT_HOST};
  const wingbeat_view target{output.data(), nullptr, 40, WINGBEAT_HOST};
  EXPECT_TRUE(fails(wingbeat_mpi_execute_views(plan, &source, &target, nullptr, nullptr, 0),
                    "on rank 1: space is 7"));
  EXPECT_TRUE(is_ok(wingbeat_mpi_execute(plan, input.data(), 40, output.data(), 40)));
}

TEST_F(CDistributed, RefusesWhatIsNoCommunicator) {
  EXPECT_TRUE(fails(
      wingbeat_mpi_plan_create(&plan, problem, &slab, &slab, MPI_Comm_c2f(MPI_COMM_NULL), nullptr),
      "MPI_COMM_NULL"));
#ifdef OPEN_MPI
  EXPECT_TRUE(fails(wingbeat_mpi_plan_create(&plan, problem, &slab, &slab, 12345, nullptr),
                    "MPI_Comm_c2f"));
#endif
}

TEST_F(CDistributed, MakesGridsAndBoxes) {
  using Grid = std::array<int, 3>;
  Grid grid{};
  EXPECT_TRUE(is_ok(wingbeat_mpi_brick_grid(grid.data(), 3, shape.data(), 8)));
  EXPECT_EQ(grid, (Grid{2, 2, 2}));
  EXPECT_TRUE(is_ok(wingbeat_mpi_pencil_grid(grid.data(), 3, shape.data(), 1, 4)));
  EXPECT_EQ(grid, (Grid{2, 1, 2}));
  EXPECT_TRUE(fails(wingbeat_mpi_slab_grid(grid.data(), 3, shape.data(), 3, 4), "axis is 3"));

  wingbeat_mpi_box space;
  wingbeat_mpi_box spectrum;
  ASSERT_TRUE(is_ok(wingbeat_mpi_transposed_boxes(&space, &spectrum, problem, rank, ranks)));
  EXPECT_EQ(spectrum.order[0], 1);
  EXPECT_TRUE(is_ok(create(&space, &spectrum)));
}

}  // namespace
}  // namespace wingbeat::test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
