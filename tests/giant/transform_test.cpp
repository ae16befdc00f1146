// Budgets of kilobytes take small problems through every path that terabytes would.

#include <cstdlib>
#include <deque>
#include <limits>
#include <numbers>

#include "core/element.hpp"
#include "core/factor.hpp"
#include "core/roots.hpp"
#include "core/text.hpp"
#include "emulator/emulator.hpp"
#include "giant/arrays.hpp"
#include "giant/files/endpoint.hpp"
#include "giant/planner/schedule.hpp"
#include "gpu/gpu.hpp"
#include "npy/header.hpp"
#include "support/errors.hpp"
#include "support/random.hpp"

namespace wingbeat::test {
namespace {

constexpr std::size_t kib = 1024;

enum class Place { memory, pinned, raw, npy };

/// An array in one of the places where a giant transform finds them.
class Placed {
 public:
  Placed(Place place, const std::string& name, ElementType type, const std::vector<Extent>& shape,
         const Values& values)
      : place_(place), name_(name), type_(type), bytes_(encode(values, type)) {
    if (place == Place::npy) header_ = npy::format_header(type, shape, 4096);
    if (place == Place::raw && name != "output") header_ = "8 bytes.";
    if (is_file()) folder_.write(name, header_ + bytes_);
    if (place != Place::pinned) return;
    pinned_ = gpu::open(Device::cuda())->pin(bytes_.data(), bytes_.size());
    EXPECT_TRUE(pinned_);
  }
  Placed(const Placed&) = delete;
  Placed& operator=(const Placed&) = delete;
  ~Placed() { EXPECT_EQ(folder_.names(), is_file() ? name_ : ""); }

  GiantArray array() {
    if (!is_file()) return view_of(bytes_, type_);
    return place_ == Place::npy ? GiantArray::npy(folder_.path(name_))
                                : GiantArray::raw(folder_.path(name_), type_, std::ssize(header_));
  }
  Values values() const {
    return decode(is_file() ? folder_.read(name_).substr(header_.size()) : bytes_, type_);
  }

 private:
  bool is_file() const { return place_ == Place::raw || place_ == Place::npy; }

  Place place_;
  std::string name_;
  ElementType type_;
  std::string bytes_;
  gpu::Gpu::Handle pinned_;
  std::string header_;
  TestFolder folder_;
};

Values poison(Extent count) {
  const long double nan = std::numeric_limits<long double>::quiet_NaN();
  return Values(static_cast<std::size_t>(count), {nan, nan});
}

/// Holds a transform to the bound of one in memory, and returns its `explain`.
std::string check_giant(const Problem& problem, const GiantOptions& options,
                        Place from = Place::memory, Place to = Place::memory) {
  const Values values = random_input(problem, 1);
  Placed input(from, "input", problem.input_type(), giant::batched(problem, problem.input_shape()),
               values);
  Placed output(to, "output", problem.output_type(),
                giant::batched(problem, problem.output_shape()), poison(output_count(problem)));
  const GiantTransform transform(problem, input.array(), output.array(), options);
  transform.run();
  EXPECT_TRUE(is_close(output.values(), reference(problem, values), error_bound(problem)))
      << transform.explain();
  EXPECT_TRUE(input.values() == values);
  return transform.explain();
}

int trips_of(const std::string& explained) { return occurrences(explained, "\ntrip "); }

/// Compares with the reference's circular convolution, at the output's lengths.
std::string check_convolution(const std::vector<Extent>& first, ElementType first_type,
                              const std::vector<Extent>& second, ElementType second_type,
                              const GiantOptions& options, Place place) {
  const Precision precision = core::precision_of(first_type);
  std::vector<Extent> shape = first;
  for (std::size_t i = 0; i < shape.size(); ++i) shape[i] += second[i] - 1;
  const Problem whole(Kind::c2c, precision, shape);
  Values product(static_cast<std::size_t>(whole.input_size()), 1);
  std::deque<Placed> inputs;
  for (const auto& [own, type] : {std::pair(first, first_type), std::pair(second, second_type)}) {
    const Kind kind = core::is_complex(type) ? Kind::c2c : Kind::r2c;
    const Values values = random_input({kind, precision, own}, inputs.size());
    inputs.emplace_back(place, "input", type, own, values);
    Values padded(product.size());
    for (Extent i = 0; i < std::ssize(values); ++i) {
      Extent at = 0;
      Extent rest = i;
      for (std::size_t axis = own.size(); axis-- > 0; rest /= own[axis]) {
        at += rest % own[axis] * whole.input_strides()[axis];
      }
      padded[at] = values[i];
    }
    padded = reference(whole, padded);
    for (std::size_t i = 0; i < product.size(); ++i) product[i] *= padded[i];
  }
  const bool real = !core::is_complex(first_type) && !core::is_complex(second_type);
  Placed output(place, "output", core::element_type(precision, !real), shape,
                poison(whole.input_size()));
  const auto transform = GiantTransform::convolution(first, inputs[0].array(), second,
                                                     inputs[1].array(), output.array(), options);
  transform.run();
  EXPECT_TRUE(is_close(output.values(), reference(whole.inverse(), product), error_bound(whole)))
      << transform.explain();
  return transform.explain();
}

TEST(Giant, SmallerBudgetsTakeMoreTrips) {
  const Problem problem = Problem::parse("c2c:f32:65536");
  EXPECT_EQ(trips_of(check_giant(problem, {})), 1);
  EXPECT_EQ(trips_of(check_giant(problem, {.host_memory = 512 * kib})), 2);
  EXPECT_EQ(trips_of(check_giant(problem, {.host_memory = 16 * kib}, Place::npy, Place::npy)), 3);
}

TEST(Giant, TakesEveryKindAndLength) {
  for (const char* spelling :
       {"c2c:f64:30030:inverse:norm=ortho", "r2c:f32:20000", "r2c:f64:6561", "c2r:f32:20000",
        "c2r:f64:6561:norm=forward", "c2c:f32:10007", "r2c:f64:10007:norm=ortho", "c2r:f32:10006",
        "c2c:f32:150x210", "r2c:f32:9x5000", "c2r:f64:3000x7", "c2c:f64:30x31x33",
        "r2c:f32:20x30x41", "c2r:f32:20x30x40:axes=2,0", "c2r:f32:3x1009x6", "c2c:f32:700:b51",
        "c2c:f32:5000:axes=", "r2c:f32:1", "c2c:f32:8:b0"}) {
    SCOPED_TRACE(spelling);
    check_giant(Problem::parse(spelling), {.host_memory = 48 * kib});
  }
}

TEST(Giant, EvenRealLengthsNeedNoScratchInMemory) {
  for (const char* spelling : {"r2c:f32:20000:b3", "r2c:f64:13122:inverse", "c2r:f32:20000:b3",
                               "c2r:f64:13122:forward:norm=ortho"}) {
    const std::string explained = check_giant(Problem::parse(spelling), {.host_memory = 96 * kib});
    EXPECT_EQ(occurrences(explained, "tangle"), 1) << explained;
    EXPECT_EQ(occurrences(explained, " 0 B of scratch"), 1) << explained;
  }
}

TEST(Giant, FloatsKeepTheirRange) {
  // The transform of a constant is one bin. Each size is as far out as its result can be held.
  for (const auto& [spelling, size] : {std::pair("c2r:f32:20000", 1e-37L),
                                       {"r2c:f32:20000:norm=forward", 3e37L},
                                       {"c2c:f32:10007:inverse", 3e37L},
                                       {"c2c:f32:10007:inverse", 1e-37L},
                                       {"c2c:f32:10007", 1e34L}}) {
    const Problem problem = Problem::parse(spelling);
    const Values values(static_cast<std::size_t>(problem.input_size()), static_cast<float>(size));
    std::string input = encode(values, problem.input_type());
    std::string output = encode(poison(output_count(problem)), problem.output_type());
    GiantTransform(problem, view_of(input, problem.input_type()),
                   view_of(output, problem.output_type()), {.host_memory = 96 * kib})
        .run();
    EXPECT_TRUE(is_close(decode(output, problem.output_type()), reference(problem, values),
                         error_bound(problem)))
        << spelling;
  }
}

TEST(Giant, RandomProblemsMatchTheReference) {
  Random random(GTEST_FLAG_GET(random_seed));
  for (int round = 0; round < 50; ++round) {
    std::vector<Extent> shape;
    for (Extent room = 20000, rank = random.between(1, 3); rank > 0; --rank, room /= shape.back()) {
      shape.push_back(random_length(random, rank == 1 ? room / 8 + 1 : 1, room));
    }
    Problem problem(static_cast<Kind>(random.between(0, 2)),
                    random.one_in(2) ? Precision::f32 : Precision::f64, shape);
    problem = problem.norm(static_cast<Norm>(random.between(0, 2)));
    if (random.one_in(3)) problem = problem.inverse();
    if (random.one_in(4)) problem = problem.axes({0}).batch(2);
    const auto place = [&] { return random.one_in(5) ? Place::raw : Place::memory; };
    const Place from = place();
    const Place to = place();
    const auto budget = static_cast<std::size_t>(random.between(40, 400)) * kib;
    check_giant(problem, {.host_memory = budget}, from, to);
  }
}

TEST(Giant, LongRequestsNeedNotBeAligned) {
  const GiantOptions options{.host_memory = 12000 * kib, .threads = 2};
  check_giant(Problem::parse("c2c:f64:16x16384:axes=0"), options, Place::raw, Place::npy);
  check_giant(Problem::parse("c2c:f64:16x15001:axes=0"), options, Place::npy, Place::raw);
}

TEST(Giant, ConvolvesWithOneTripForBothDirections) {
  using enum ElementType;
  const GiantOptions options{.host_memory = 96 * kib};
  const std::string explained =
      check_convolution({9000}, float32, {7001}, float32, options, Place::npy);
  EXPECT_EQ(occurrences(explained, "and back"), 1) << explained;
  check_convolution({100, 61}, complex128, {1, 70}, float64, options, Place::memory);
  check_convolution({3, 40, 20}, complex64, {20, 2, 9}, complex64, options, Place::raw);
  check_convolution({1}, float64, {1}, float64, options, Place::memory);
}

TEST(Giant, ConvolutionsKeepTheirRange) {
  using enum ElementType;
  constexpr Extent n = 6000;
  for (const auto& [type, first, second] : {std::tuple(float32, 0x1p126L, 0x1p-20L),
                                            {float32, 0x1p-125L, 0x1p126L},
                                            {float32, 0x1p57L, 0x1p57L},
                                            {float32, 0x1p-64L, 0x1p-72L},
                                            {float64, 0x1p-20L, 0x1p1022L}}) {
    Values triangle(2 * n - 1);
    for (Extent i = 0; i < n; ++i) triangle[i] = triangle[2 * n - 2 - i] = first * second * (i + 1);
    for (const Place place : {Place::memory, Place::npy}) {
      Placed one(place, "input", type, {n}, Values(n, first));
      Placed two(place, "input", type, {n}, Values(n, second));
      Placed output(place, "output", type, {2 * n - 1}, poison(2 * n - 1));
      GiantTransform::convolution({n}, one.array(), {n}, two.array(), output.array(),
                                  {.host_memory = 96 * kib})
          .run();
      EXPECT_TRUE(is_close(output.values(), triangle,
                           error_bound({Kind::c2c, core::precision_of(type), {2 * n}})))
          << first << " " << second;
    }
  }
}

TEST(Giant, PhasesAreAccurateAtAnyLength) {
  Random random(1);
  for (const Extent n : {Extent{3}, Extent{1} << 40, (Extent{1} << 48) - 59}) {
    for (int i = 0; i < 2000; ++i) {
      const Extent k = random.between(0, n - 1);
      const auto root = gpu::giant_root(k, n, -1);
      const auto chirp = gpu::giant_chirp(k, n, -1);
      ASSERT_LE(std::abs(Value(root.re, root.im) - core::unit_root(k, n)), 0x1p-52);
      ASSERT_LE(std::abs(Value(chirp.re, chirp.im) -
                         core::unit_root(core::multiply_mod(k, k, 2 * n), 2 * n)),
                0x1p-52);
    }
  }
}

TEST(Giant, CountsTheSizeOfRequests) {
  const auto trips = [](int points, int tile, bool on_disk) {
    return giant::schedule_transform(Problem::c2c<float>({Extent{1} << points}), false,
                                     {Extent{1} << tile, on_disk, on_disk})
        .trips.size();
  };
  EXPECT_EQ(trips(30, 24, false), 2);
  EXPECT_EQ(trips(30, 24, true), 3);
  EXPECT_EQ(trips(33, 30, true), 2);
  EXPECT_EQ(trips(40, 28, true), 3);
}

TEST(Giant, RefusesWhatCannotWork) {
  std::vector<std::complex<float>> data(4096);
  std::vector<std::complex<float>> other(4096);
  std::vector<double> wide(4096);
  const Problem problem = Problem::parse("c2c:f32:4096");
  const TestFolder folder;
  const auto npy = GiantArray::npy(folder.write(
      "a.npy", npy::format_header(ElementType::complex64, {4096}, 64) + std::string(32768, 0)));
  const auto text = GiantArray::npy(folder.write("b.npy", "not an array at all"));
  const auto raw = GiantArray::raw(folder.path("b.npy"), ElementType::complex64);
#define EXPECT_REFUSED(Error, words, ...) \
  EXPECT_TRUE(fails_with<Error>(words, [&] { GiantTransform(__VA_ARGS__).run(); }))
  EXPECT_REFUSED(InvalidArgument, "also an input", problem, data, data);
  EXPECT_REFUSED(InvalidArgument, "also an input", problem, npy, npy);
  EXPECT_REFUSED(InvalidArgument, "in_place", problem.in_place(), data, other);
  EXPECT_REFUSED(InvalidArgument, "c2c, r2c or c2r", Problem::parse("dct2:f64:8"), wide, other);
  EXPECT_REFUSED(InvalidArgument, "is of int16", problem,
                 GiantArray::raw(folder.path("a.npy"), ElementType::int16), other);
  EXPECT_REFUSED(InvalidArgument, "row-major", problem.input_strides({2}), data, other);
  for (const Problem& banded : {problem.padded_from({100}), problem.modes({16}), problem.centered(),
                                problem.real_input()}) {
    EXPECT_REFUSED(InvalidArgument, "no padding", banded, data, other);
    EXPECT_TRUE(
        fails_with<InvalidArgument>("no padding", [&] { GiantTransform::preview(banded); }));
  }
  EXPECT_REFUSED(InvalidArgument, "too short", problem.batch(2), data, other);
  EXPECT_REFUSED(InvalidArgument, "must be 2x4096", problem.batch(2), npy, other);
  EXPECT_REFUSED(InvalidArgument, "is of float64", problem, wide, other);
  EXPECT_REFUSED(InvalidArgument, "const", problem, data, std::as_const(other));
  EXPECT_REFUSED(InvalidArgument, "has 19 bytes", problem, raw, other);
  EXPECT_REFUSED(InvalidArgument, "devices is empty", problem, data, other, {.devices = {}});
  EXPECT_REFUSED(IoError, "not a .npy file", problem, text, other);
  EXPECT_REFUSED(IoError, "No such file", problem, data, GiantArray::npy(folder.path("no/c.npy")));
  EXPECT_REFUSED(OutOfMemory, "allow more", problem, data, other, {.host_memory = 100});
  data[4000] = std::numeric_limits<float>::infinity();
  EXPECT_REFUSED(InvalidArgument, "NaN", problem, data, npy, {.require_finite = true});
  data.assign(4096, 1e38F);
  EXPECT_REFUSED(InvalidArgument, "overflows", problem, data, other, {.require_finite = true});
  EXPECT_TRUE(fails_with("one rank", [&] {
    GiantTransform::convolution({2}, data, {2, 2}, data, other);
  }));
  EXPECT_EQ(folder.names(), "a.npy b.npy");
}

/// Four emulated GPUs. With WINGBEAT_TEST_NO_EMULATOR set, the workers share those of the machine.
class GiantOnGpus : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("WINGBEAT_TEST_NO_EMULATOR") == nullptr) {
      [[maybe_unused]] static auto* once =
          &emulator::install_emulator(std::vector(4, emulator::limits_of(90)));
    }
    try {
      gpu::engine(Device::cuda());
    } catch (const DeviceError& error) {
      if (std::getenv("WINGBEAT_TEST_GPU") != nullptr) throw;
      GTEST_SKIP() << error.what();
    }
  }

  /// Gives each worker the same room, wherever it is, so that they all use the same kernels.
  static GiantOptions on_gpus(int workers, std::size_t bytes) {
    const int count = gpu::device_count(Device::Type::cuda);
    GiantOptions options{.device_memory = bytes * core::ceil_div(workers, count), .devices = {}};
    for (int i = 0; i < workers; ++i) options.devices.push_back(Device::cuda(i % count));
    return options;
  }
};

TEST_F(GiantOnGpus, AnyNumberShareTheTiles) {
  const Problem problem = Problem::parse("c2c:f32:12000");
  EXPECT_EQ(trips_of(check_giant(problem, on_gpus(1, 96 * kib), Place::pinned, Place::pinned)), 2);
  check_giant(problem, on_gpus(2, 96 * kib), Place::pinned, Place::memory);
  check_giant(problem, on_gpus(4, 96 * kib), Place::memory, Place::pinned);
}

TEST_F(GiantOnGpus, WorkBesideTheCpuOnFiles) {
  GiantOptions options = on_gpus(2, 24 * kib);
  options.devices.push_back(Device::cpu());
  EXPECT_EQ(trips_of(check_giant(Problem::parse("c2c:f32:13824"), options, Place::npy, Place::npy)),
            3);
}

TEST_F(GiantOnGpus, CheckWhatTheyResume) {
  const Problem problem = Problem::parse("c2c:f32:13824");
  const Values values = random_input(problem, 1);
  const TestFolder folder;
  const GiantTransform transform(
      problem,
      GiantArray::raw(folder.write("in", encode(values, problem.input_type())),
                      problem.input_type()),
      GiantArray::raw(folder.path("out"), problem.output_type()), on_gpus(2, 24 * kib));
  for (const bool damaged : {false, true}) {
    EXPECT_THROW(transform.run([](const GiantProgress& now) { return now.done < 0.4; }), Cancelled);
    if (damaged) folder.flip("out.wingbeat/output", 5003);
    if (damaged) folder.flip("out.wingbeat/scratch1", 5003);
    transform.run(
        [&](const GiantProgress& now) { return now.done < 1 || (now.resumed == 0) == damaged; });
    EXPECT_TRUE(is_close(decode(folder.read("out"), problem.output_type()),
                         reference(problem, values), error_bound(problem)));
  }
}

TEST_F(GiantOnGpus, ApplyEveryOperator) {
  const std::string explained = check_giant(Problem::parse("c2r:f64:2018"), on_gpus(2, 160 * kib),
                                            Place::pinned, Place::pinned);
  EXPECT_EQ(occurrences(explained, "scratch in memory"), 1) << explained;
  check_giant(Problem::parse("r2c:f32:8192"), on_gpus(1, 80 * kib), Place::pinned, Place::pinned);
  check_giant(Problem::parse("c2r:f32:8192"), on_gpus(1, 80 * kib), Place::pinned, Place::pinned);
  check_giant(Problem::parse("r2c:f32:25:b500"), on_gpus(1, 80 * kib), Place::pinned);
}

}  // namespace
}  // namespace wingbeat::test
