// What the planning calls mean: as cuFFT documents them, and as its best-known callers use them.

#include <array>
#include <optional>
#include <vector>

#include "compat/cufft/emulated.hpp"
#include "support/random.hpp"

namespace wingbeat::cufft {
namespace {

using Basic = Emulated;
using Advanced = Emulated;
using Callers = Emulated;

/// The arguments of a `Many` call, and the problems that they must then compute.
struct Many {
  Type type;
  std::vector<int> n;
  std::vector<int> inembed;
  int istride;
  int idist;
  std::vector<int> onembed;
  int ostride;
  int odist;
  int batch;
  std::vector<std::string> problems;
};

template <class Integer>
Integer* or_null(std::vector<Integer>& list) {
  return list.empty() ? nullptr : list.data();
}

void expect_to_compute(Handle handle, const std::vector<std::string>& problems) {
  for (const std::string& problem : problems) EXPECT_TRUE(computes_in_given_area(handle, problem));
}

void replay(std::vector<Many> calls) {
  for (Many& c : calls) {
    const Created handle(false);
    std::size_t bytes = 0;
    ASSERT_EQ(cufftMakePlanMany(handle, static_cast<int>(c.n.size()), c.n.data(),
                                or_null(c.inembed), c.istride, c.idist, or_null(c.onembed),
                                c.ostride, c.odist, c.type, c.batch, &bytes),
              Result::success)
        << c.problems[0];
    expect_to_compute(handle, c.problems);
  }
}

TEST_F(Basic, OnePlanServesEachDirectionAndPlacement) {
  use_effort("");
  Handle handle = null_handle;
  ASSERT_EQ(cufftPlan1d(&handle, 12, Type::c2c, 3), Result::success);
  for (const char* variant : {"", ":inverse", ":inplace", ":inverse:inplace"}) {
    EXPECT_TRUE(computes(handle, std::string("c2c:f32:12:b3") + variant));
  }
  EXPECT_EQ(cufftDestroy(handle), Result::success);
}

TEST_F(Basic, RealDataIsPaddedOnlyInPlace) {
  const std::pair<Type, std::string> types[] = {{Type::c2c, "c2c:f32:"}, {Type::r2c, "r2c:f32:"},
                                                {Type::c2r, "c2r:f32:"}, {Type::z2z, "c2c:f64:"},
                                                {Type::d2z, "r2c:f64:"}, {Type::z2d, "c2r:f64:"}};
  for (const auto& [type, name] : types) {
    std::array<Handle, 4> handles{};
    int n[] = {4, 7};
    require(cufftPlan1d(&handles[0], 10, type, 3));
    require(cufftPlan2d(&handles[1], 3, 8, type));
    require(cufftPlan3d(&handles[2], 2, 3, 5, type));
    require(cufftPlanMany(&handles[3], 2, n, nullptr, 1, 0, nullptr, 1, 0, type, 2));
    const char* shapes[] = {"10:b3", "3x8", "2x3x5", "4x7:b2"};
    for (std::size_t i = 0; i < handles.size(); ++i) {
      EXPECT_TRUE(computes(handles[i], name + shapes[i]));
      EXPECT_TRUE(computes(handles[i], name + shapes[i] + ":inplace"));
      require(cufftDestroy(handles[i]));
    }
  }
}

TEST_F(Basic, MakePlanTakesTheSlowestAxisFirst) {
  const Created plane;
  const Created volume;
  require(cufftMakePlan2d(plane, 3, 8, Type::r2c, nullptr));
  require(cufftMakePlan3d(volume, 2, 3, 5, Type::c2r, nullptr));
  EXPECT_TRUE(computes(plane, "r2c:f32:3x8"));
  EXPECT_TRUE(computes(volume, "c2r:f32:2x3x5"));
}

TEST_F(Basic, TakesALengthOfOne) {
  replay(
      {{Type::c2c, {1}, {}, 1, 1, {}, 1, 1, 1, {"c2c:f32:1", "c2c:f32:1:inverse:inplace"}},
       {Type::r2c, {1}, {}, 1, 1, {}, 1, 1, 5, {"r2c:f32:1:b5", "r2c:f32:1:b5:inplace"}},
       {Type::c2r, {4, 1}, {}, 1, 1, {}, 1, 1, 2, {"c2r:f32:4x1:b2", "c2r:f32:4x1:b2:inplace"}}});
}

TEST_F(Advanced, IsIgnoredWhereAnEmbeddingIsNull) {
  replay(
      {{Type::r2c, {4, 6}, {}, 7, -3, {}, 0, 99, 2, {"r2c:f32:4x6:b2", "r2c:f32:4x6:b2:inplace"}},
       {Type::c2c, {6}, {6}, 2, 20, {}, 3, 30, 2, {"c2c:f32:6:b2"}},
       {Type::c2c, {6}, {}, 2, 20, {6}, 3, 30, 2, {"c2c:f32:6:b2"}}});
}

TEST_F(Advanced, IgnoresTheFirstEmbeddingAndTheDistanceOfALoneArray) {
  replay({{Type::c2c, {6}, {0}, 2, 0, {0}, 3, -1, 1, {"c2c:f32:6:istrides=2:ostrides=3"}},
          {Type::d2z,
           {3, 4},
           {-1, 5},
           1,
           0,
           {0, 4},
           2,
           0,
           1,
           {"r2c:f64:3x4:istrides=5,1:ostrides=8,2"}}});
}

TEST_F(Advanced, FollowsTheDocumentedAddresses) {
  replay({{Type::z2z,
           {2, 3, 4},
           {2, 4, 5},
           2,
           100,
           {9, 3, 6},
           3,
           120,
           2,
           {"c2c:f64:2x3x4:b2:istrides=40,10,2:idist=100:ostrides=54,18,3:odist=120:inverse"}},
          {Type::c2c, {8}, {8}, 1, 0, {8}, 1, 8, 3, {"c2c:f32:8:b3:idist=0"}}});
}

TEST_F(Advanced, WorksInPlace) {
  replay(
      {// Rows with more padding than they need.
       {Type::r2c,
        {3, 6},
        {3, 12},
        1,
        40,
        {3, 6},
        1,
        20,
        2,
        {"r2c:f32:3x6:b2:istrides=12,1:idist=40:ostrides=6,1:odist=20:inplace"}},
       {Type::c2r,
        {3, 6},
        {3, 6},
        1,
        20,
        {3, 12},
        1,
        40,
        2,
        {"c2r:f32:3x6:b2:istrides=6,1:idist=20:ostrides=12,1:odist=40:inplace"}},
       // The rest have two sides that lie differently: columns, rows with no padding, a transpose.
       {Type::r2c,
        {8},
        {8},
        3,
        1,
        {5},
        3,
        1,
        3,
        {"r2c:f32:8:b3:istrides=3:idist=1:ostrides=3:odist=1:inplace"}},
       {Type::c2r, {8}, {5}, 1, 5, {8}, 1, 8, 3, {"c2r:f32:8:b3:odist=8:inplace"}},
       {Type::c2c,
        {8},
        {8},
        3,
        1,
        {8},
        1,
        8,
        3,
        {"c2c:f32:8:b3:istrides=3:idist=1:inplace",
         "c2c:f32:8:b3:istrides=3:idist=1:inplace:inverse"}}});
}

TEST_F(Callers, CupyAlongOneAxis) {
  const Created handle(false);
  std::size_t bytes = 1;
  ASSERT_EQ(cufftMakePlan1d(handle, 30, Type::z2z, 4, &bytes), Result::success);
  EXPECT_EQ(cufftSetStream(handle, nullptr), Result::success);
  expect_to_compute(handle, {"c2c:f64:30:b4", "c2c:f64:30:b4:inverse:inplace"});
}

// It always gives embeddings, and a distance of 1 for a lone array.
TEST_F(Callers, CupyOverSeveralAxes) {
  replay({{Type::c2c,
           {3, 4, 5},
           {3, 4, 5},
           1,
           1,
           {3, 4, 5},
           1,
           1,
           1,
           {"c2c:f32:3x4x5", "c2c:f32:3x4x5:inverse:inplace"}},
          {Type::r2c, {4, 5}, {4, 5}, 1, 20, {4, 3}, 1, 12, 3, {"r2c:f32:4x5:b3"}},
          // irfftn of (3, 4, 3) over its last axes, and then with s=(4, 5).
          {Type::z2d, {4, 4}, {4, 3}, 1, 12, {4, 4}, 1, 16, 3, {"c2r:f64:4x4:b3"}},
          {Type::z2d, {4, 5}, {4, 3}, 1, 12, {4, 5}, 1, 20, 3, {"c2r:f64:4x5:b3"}},
          // The first two axes of (3, 4, 5), whose last is then the batch.
          {Type::c2c,
           {3, 4},
           {3, 4},
           5,
           1,
           {3, 4},
           5,
           1,
           5,
           {"c2c:f32:3x4x5:axes=0,1", "c2c:f32:3x4x5:axes=0,1:inplace"}},
          {Type::r2c, {3, 4}, {3, 4}, 5, 1, {3, 3}, 5, 1, 5, {"r2c:f32:3x4x5:axes=0,1"}},
          {Type::c2r, {3, 4}, {3, 3}, 5, 1, {3, 4}, 5, 1, 5, {"c2r:f32:3x4x5:axes=0,1"}}});
}

// XLA, under JAX and TensorFlow, gives whole arrays through the 64-bit call.
TEST_F(Callers, Xla) {
  const Created handle(false);
  Long n[] = {4, 6};
  Long bins[] = {4, 4};
  std::size_t bytes = 0;
  ASSERT_EQ(cufftMakePlanMany64(handle, 2, n, bins, 1, 16, n, 1, 24, Type::c2r, 3, &bytes),
            Result::success);
  expect_to_compute(handle, {"c2r:f32:4x6:b3"});
}

struct TorchSide {
  std::vector<Long> embed;
  Long stride;
  Long distance;
};

/// The embedding that PyTorch derives from a tensor's strides: 1 after an axis of length 1, else
/// the ratio of two strides, which may be less than the axis. Without one, it copies the tensor.
std::optional<TorchSide> torch_side(const std::vector<Extent>& shape,
                                    const std::vector<Extent>& strides, Extent batch,
                                    Extent distance) {
  Long elements = 1;
  for (const Extent length : shape) elements *= length;
  TorchSide side{std::vector<Long>(shape.size(), 1), strides.back(),
                 batch == 1 ? elements : distance};
  side.embed[0] = shape[0];
  Extent inner = strides.back();
  for (std::size_t axis = shape.size() - 1; axis-- > 0;) {
    if (shape[axis] == 1) continue;
    if (strides[axis] % inner != 0) return std::nullopt;
    side.embed[axis + 1] = strides[axis] / std::exchange(inner, strides[axis]);
  }
  return side;
}

/// Makes PyTorch's calls for a problem whose output is contiguous. False where it would copy.
bool replay_torch(const Problem& problem) {
  auto in = torch_side(problem.input_shape(), problem.input_strides(), problem.batch(),
                       problem.input_distance());
  auto out = torch_side(problem.output_shape(), problem.output_strides(), problem.batch(),
                        problem.output_distance());
  if (!in) return false;
  const Problem dense = Problem(problem.kind(), problem.precision(), problem.shape());
  if (problem.input_strides() == dense.input_strides() && in->distance == dense.input_size()) {
    in = out = TorchSide{{}, 1, 1};
  }
  const bool single = problem.precision() == Precision::f32;
  const DataType real = single ? DataType::real_f32 : DataType::real_f64;
  const DataType complex = single ? DataType::complex_f32 : DataType::complex_f64;
  std::vector<Long> n(problem.shape().begin(), problem.shape().end());
  const Created handle(false);
  std::size_t bytes = 0;
  EXPECT_EQ(cufftXtMakePlanMany(
                handle, static_cast<int>(n.size()), n.data(), or_null(in->embed), in->stride,
                in->distance, problem.kind() == Kind::r2c ? real : complex, or_null(out->embed),
                out->stride, out->distance, problem.kind() == Kind::c2r ? real : complex,
                problem.batch(), &bytes, complex),
            Result::success)
      << problem.to_string();
  HandleTarget target(handle, true);
  target.is_generic = true;
  EXPECT_TRUE(computes(target, problem));
  return true;
}

TEST_F(Callers, TorchOnItsUsualViews) {
  for (const char* spelling :
       {"c2c:f32:16:b5:inverse", "c2r:f64:4x6:b2",
        "c2c:f32:8:b5:istrides=5:idist=1",              // dim=0 of a matrix
        "r2c:f32:16:b9:idist=4",                        // the overlapping frames of an STFT
        "r2c:f32:4x6:istrides=2,1",                     // unfold: an embedding of 2 for 6
        "c2c:f64:4x2x4:b2:istrides=80,10,1:idist=480",  // a slice
        "r2c:f32:4x1x8:b2:istrides=32,999,2:idist=128", "c2c:f32:1x8:b3:istrides=8,3:idist=1"}) {
    EXPECT_TRUE(replay_torch(Problem::parse(spelling))) << spelling;
  }
}

TEST_F(Callers, TorchOnSeededViews) {
  test::Random random(11);
  for (int replayed = 0; replayed < 60;) {
    std::vector<Extent> shape(static_cast<std::size_t>(random.between(1, 3)));
    for (Extent& length : shape) length = random.one_in(6) ? 1 : random.between(2, 9);
    const Kind kind = std::array{Kind::c2c, Kind::r2c, Kind::c2r}[random.bits() % 3];
    Problem problem = Problem(kind, random.one_in(3) ? Precision::f64 : Precision::f32, shape)
                          .batch(random.between(1, 4));
    if (kind == Kind::c2c && random.one_in(2)) problem = problem.inverse();

    // A slice of a larger tensor, with the batch before or after the signal.
    const bool batch_is_last = random.one_in(3);
    const std::vector<Extent> sizes = problem.input_shape();
    std::vector<Extent> strides(sizes.size());
    Extent step = batch_is_last ? problem.batch() : 1;
    for (std::size_t axis = sizes.size(); axis-- > 0;) {
      const Extent skip = random.one_in(4) ? 2 : 1;
      strides[axis] = step * skip;
      step *= sizes[axis] * skip + random.between(0, 2);
    }
    if (replay_torch(problem.input_strides(strides).input_distance(batch_is_last ? 1 : step)))
      ++replayed;
  }
}

}  // namespace
}  // namespace wingbeat::cufft
