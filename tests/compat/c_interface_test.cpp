#include <gtest/gtest.h>

#include <array>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "compat/c_status.hpp"

namespace wingbeat::test {
namespace {

using Doubles = std::vector<double>;

class CInterface : public testing::Test {
 protected:
  void TearDown() override {
    wingbeat_plan_destroy(plan);
    wingbeat_problem_destroy(problem);
  }

  wingbeat_problem* problem = nullptr;
  wingbeat_plan* plan = nullptr;
};

TEST_F(CInterface, SetsEveryFieldOfAProblem) {
  const std::array<int64_t, 2> shape{3, 4};
  const std::array<int64_t, 2> strides{1, 3};
  const int axis = 1;
  ASSERT_TRUE(
      is_ok(wingbeat_problem_create(&problem, WINGBEAT_R2C, WINGBEAT_F64, 2, shape.data())));
  EXPECT_TRUE(is_ok(wingbeat_problem_set_batch(problem, 2)));
  EXPECT_TRUE(is_ok(wingbeat_problem_set_axes(problem, 1, &axis)));
  EXPECT_TRUE(is_ok(wingbeat_problem_set_direction(problem, WINGBEAT_INVERSE)));
  EXPECT_TRUE(is_ok(wingbeat_problem_set_norm(problem, WINGBEAT_NORM_ORTHO)));
  EXPECT_TRUE(is_ok(wingbeat_problem_set_in_place(problem, 1)));
  EXPECT_TRUE(is_ok(wingbeat_problem_set_strides(problem, WINGBEAT_INPUT, strides.data())));
  EXPECT_TRUE(is_ok(wingbeat_problem_set_distance(problem, WINGBEAT_OUTPUT, 20)));
  EXPECT_TRUE(is_ok(wingbeat_problem_set_layout(problem, WINGBEAT_OUTPUT, WINGBEAT_SPLIT)));
  int64_t size = 0;
  EXPECT_TRUE(is_ok(wingbeat_problem_size(problem, WINGBEAT_OUTPUT, &size)));
  EXPECT_EQ(size, 29);

  const char* text = nullptr;
  ASSERT_TRUE(is_ok(wingbeat_plan_create(&plan, problem, nullptr)));
  ASSERT_TRUE(is_ok(wingbeat_plan_explain(plan, &text)));
  EXPECT_TRUE(std::string_view(text).starts_with(
      "problem: r2c:f64:3x4:b2:axes=1:inverse:norm=ortho:inplace:istrides=1,3:odist=20:osplit\n"))
      << text;
}

TEST_F(CInterface, TransformsHostMemory) {
  const wingbeat_plan_options options = WINGBEAT_PLAN_OPTIONS_INIT;
  ASSERT_TRUE(is_ok(wingbeat_problem_parse(&problem, "r2c:f64:4")));
  ASSERT_TRUE(is_ok(wingbeat_plan_create(&plan, problem, &options)));
  const Doubles input{1, 2, 3, 4};
  Doubles output(6);
  EXPECT_TRUE(fails(wingbeat_execute(plan, input.data(), 4, output.data(), 2), "too short"));
  EXPECT_TRUE(is_ok(wingbeat_execute(plan, input.data(), 4, output.data(), 3)));
  EXPECT_EQ(output, (Doubles{10, 0, -2, 2, -2, 0}));
}

TEST_F(CInterface, SetsTheFieldsOfARealToRealProblem) {
  const std::array<int64_t, 2> shape{3, 4};
  const std::array<int, 2> kinds{WINGBEAT_DST3, WINGBEAT_HARTLEY + 1};
  ASSERT_TRUE(
      is_ok(wingbeat_problem_create(&problem, WINGBEAT_R2R, WINGBEAT_F32, 2, shape.data())));
  EXPECT_TRUE(fails(wingbeat_problem_set_real_kinds(problem, 2, kinds.data()), "kind is 11"));
  EXPECT_TRUE(is_ok(wingbeat_problem_set_real_kinds(problem, 1, kinds.data())));
  EXPECT_TRUE(is_ok(wingbeat_problem_set_orthogonalize(problem, 1)));
  EXPECT_TRUE(is_ok(wingbeat_problem_set_stored_type(problem, WINGBEAT_STORED_BF16)));
  const char* text = nullptr;
  ASSERT_TRUE(is_ok(wingbeat_plan_create(&plan, problem, nullptr)));
  ASSERT_TRUE(is_ok(wingbeat_plan_explain(plan, &text)));
  EXPECT_TRUE(
      std::string_view(text).starts_with("problem: dst3:f32:3x4:stored=bf16:orthogonalize=1\n"))
      << text;
}

TEST_F(CInterface, TransformsSplitViewsWithTheCallersWorkspace) {
  ASSERT_TRUE(
      is_ok(wingbeat_problem_parse(&problem, "c2c:f64:2:inplace:isplit:osplit:ostrides=-1")));
  ASSERT_TRUE(is_ok(wingbeat_plan_create(&plan, problem, nullptr)));
  size_t bytes = 0;
  ASSERT_TRUE(is_ok(wingbeat_plan_workspace_bytes(plan, &bytes)));
  std::vector<char> workspace(bytes);
  Doubles real{3, 1};
  Doubles imaginary{10, 20};
  const wingbeat_view view{real.data(), imaginary.data(), 2, WINGBEAT_HOST};
  EXPECT_TRUE(fails(wingbeat_execute_views(plan, &view, &view, nullptr, workspace.data(), 1),
                    "the workspace holds 1 bytes"));
  EXPECT_TRUE(is_ok(wingbeat_execute_views(plan, &view, &view, nullptr, workspace.data(), bytes)));
  EXPECT_EQ(real, (Doubles{2, 4}));
  EXPECT_EQ(imaginary, (Doubles{-10, 30}));
}

TEST_F(CInterface, TurnsErrorsIntoCodesAndKeepsTheMessage) {
  const int64_t length = 8;
  EXPECT_TRUE(fails(wingbeat_problem_parse(&problem, "c2c:f32:8:fast"), "'fast' is not a field"));
  EXPECT_TRUE(fails(wingbeat_problem_parse(&problem, nullptr), "spelling is NULL"));
  EXPECT_TRUE(fails(wingbeat_problem_create(&problem, 9, WINGBEAT_F32, 1, &length), "kind is 9"));
  EXPECT_TRUE(fails(wingbeat_problem_create(&problem, 0, 0, -1, &length), "length of shape is -1"));
  EXPECT_EQ(problem, nullptr);
  EXPECT_TRUE(fails(wingbeat_plan_create(&plan, problem, nullptr), "problem is NULL"));
  EXPECT_TRUE(fails(wingbeat_execute(plan, nullptr, 0, nullptr, 0), "plan is NULL"));
  EXPECT_TRUE(fails(wingbeat_load_wisdom("no such file"), "no such file", WINGBEAT_IO_ERROR));

  ASSERT_TRUE(is_ok(wingbeat_problem_parse(&problem, "c2c:f32:4x8:inplace:ostrides=1,4")));
  EXPECT_TRUE(fails(wingbeat_problem_set_distance(problem, 2, 0), "side is 2"));
  wingbeat_plan_options options = WINGBEAT_PLAN_OPTIONS_INIT;
  options.max_workspace_bytes = 0;
  EXPECT_TRUE(fails(wingbeat_plan_create(&plan, problem, &options), "max_workspace_bytes",
                    WINGBEAT_OUT_OF_MEMORY));
  options.device = "cuda:99";
  EXPECT_TRUE(fails(wingbeat_plan_create(&plan, problem, &options), "", WINGBEAT_DEVICE_ERROR));
  options = {};
  EXPECT_TRUE(fails(wingbeat_plan_create(&plan, problem, &options), "WINGBEAT_PLAN_OPTIONS_INIT"));
}

TEST_F(CInterface, KeepsAMessageForEachThread) {
  ASSERT_NE(wingbeat_problem_parse(&problem, ""), WINGBEAT_OK);
  std::jthread([] { EXPECT_STREQ(wingbeat_last_error(), ""); }).join();
  EXPECT_STRNE(wingbeat_last_error(), "");
}

}  // namespace
}  // namespace wingbeat::test
