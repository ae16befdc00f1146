// Transforms, convolutions and errors on several ranks.

#include "distributed/ranks.hpp"

#include <unistd.h>

#include <cstdio>
#include <string_view>

#include <wingbeat/wisdom.hpp>

#include "distributed/local/worker.hpp"

#ifdef WINGBEAT_TEST_FFTW
#include <wingbeat/mpi/fftw.hpp>
#endif

namespace wingbeat::test {
namespace {

using mpi::Box;
using mpi::Exchange;

TEST(Transform, RandomBoxesEqualTheSerialTransformWithEveryExchange) {
  std::vector<Exchange> exchanges = message_exchanges;
  exchanges.push_back(Exchange::shared_window);
  for (const std::vector<int>& sizes : {std::vector{12}, {8, 4}, {7, 3, 2}, {6, 1}}) {
    on_teams(sizes, [&](const Ranks& ranks) { expect_random_trials(ranks, exchanges, 4); });
  }
}

TEST(Transform, KeepsRemaindersAndLetsRanksHoldNothing) {
  on_teams({8, 3}, [](const Ranks& ranks) {
    const Problem problem = Problem::parse(ranks.size == 8 ? "r2c:f64:10x10x10" : "r2c:f64:2x2x3");
    const std::vector<int> grid = ranks.size == 8 ? std::vector{4, 2, 1} : std::vector{3, 1, 1};
    for (const Exchange exchange : {Exchange::pipelined, Exchange::shared_window}) {
      expect_right({problem,
                    mpi::grid_box(problem.input_shape(), grid, ranks.rank),
                    mpi::grid_box(problem.output_shape(), grid, ranks.rank),
                    {.exchange = exchange, .middle_ranks = ranks.size}},
                   ranks);
    }
  });
}

TEST(Transform, GivesTheKnownSpectrumOfARamp) {
  on_teams({2, 1}, [](const Ranks& ranks) { expect_ramp(ranks, {}); });
}

TEST(Transform, CutsLargeBoxesIntoTiles) {
  on_teams({3, 2}, [](const Ranks& ranks) {
    expect_right(on_bricks("r2c:f64:40x48x70", ranks, {.exchange = Exchange::pipelined}), ranks);
    expect_right(on_slabs("c2c:f64:131072:inverse", ranks), ranks);
  });
}

TEST(Fused, RandomBoxesEqualTheSerialTransform) {
  on_teams({5, 3, 2, 2},
           [](const Ranks& ranks) { expect_random_trials(ranks, {Exchange::pipelined}, 30); });
}

TEST(Fused, JoinsLongRowsOfAnyLength) {
  on_teams({4, 3}, [](const Ranks& ranks) {
    const mpi::PlanOptions options{.exchange = Exchange::pipelined, .chunks = 6};
    for (const char* spelling :
         {"c2c:f64:9x8x256:inplace", "r2c:f64:10x9x270:b2", "c2r:f32:6x7x531:inplace",
          "c2c:f64:20x1100", "dct2:f32:9x8x700"}) {
      EXPECT_TRUE(mentions(expect_right(on_slabs(spelling, ranks, options), ranks), "fused"));
      expect_right(on_bricks(spelling, ranks, options), ranks);
    }
  });
}

TEST(Fused, NeedsNoWorkspaceButAFewChunks) {
  on_teams({4}, [](const Ranks& ranks) {
    const Problem problem = Problem::c2c<double>({64, 128, 96});
    const Box box = slab(problem.shape(), ranks);
    const mpi::PlanOptions options{.exchange = Exchange::pipelined, .chunks = 32};
    const Box transposed = mpi::transposed_boxes(problem, ranks.rank, ranks.size).spectrum;
    for (const mpi::Plan& plan : {mpi::Plan(problem.in_place(), box, box, ranks.handle, options),
                                  mpi::Plan(problem, box, transposed, ranks.handle, options)}) {
      EXPECT_LE(plan.workspace_bytes(), box.size() * 16 / 3) << plan.explain();
    }
  });
}

TEST(Transform, TransposedOutputTakesOneExchange) {
  on_teams({4}, [](const Ranks& ranks) {
    for (const char* spelling : {"r2c:f32:8x12x10", "c2r:f32:8x12x10", "c2c:f64:9x7"}) {
      const Problem problem = Problem::parse(spelling);
      auto [input, output] = mpi::transposed_boxes(problem, ranks.rank, ranks.size);
      if (problem.kind() == Kind::c2r) std::swap(input, output);
      expect_right({problem, input, output}, ranks);
      EXPECT_EQ(mpi::Plan(problem, input, output, ranks.handle).grids().size(), 2);
    }
  });
}

TEST(Reshape, MovesEveryBitToItsBox) {
  on_teams({7, 4}, [](const Ranks& ranks) {
    for (int seed = 0; seed < 8; ++seed) {
      Random random(seed);
      const Problem problem = random_grid_problem(random).batch(1).in_place(false);
      const std::vector<Extent> shape = problem.input_shape();
      const ElementType type = problem.input_type();
      const Box from = random_boxes(shape, ranks.size, random)[ranks.rank];
      const Box to = random_boxes(shape, ranks.size, random)[ranks.rank];
      Values grid = random_input(problem, seed);
      for (Value& value : grid) value = core::is_complex(type) ? value : value.real();
      Array input(from.size() * core::bytes_of(type));
      Array output(to.size() * core::bytes_of(type));
      input.write(part_of(grid, shape, from), type);
      mpi::Reshape(shape, type, from, to, ranks.handle, {.exchange = static_cast<Exchange>(seed)})
          .execute(input.view(type), output.view(type));
      EXPECT_TRUE(output.read(type, to.size()) == part_of(grid, shape, to)) << seed;
    }
  });
}

TEST(Convolution, EqualsTheProductOfTheSpectra) {
  on_teams({6, 3, 1}, [](const Ranks& ranks) {
    Random random(ranks.size);
    for (const char* spelling : {"r2c:f64:12x9x10:b2", "c2c:f32:17x30", "c2c:f64:4x3x5:axes=1,2"}) {
      const Problem problem = Problem::parse(spelling);
      for (const Exchange exchange : {Exchange::pipelined, Exchange::shared_window}) {
        expect_convolution(problem, random_boxes(problem.shape(), ranks.size, random)[ranks.rank],
                           ranks, {.exchange = exchange});
      }
    }
  });
}

TEST(Convolution, KeepsItsAccuracyAtBothEndsOfTheRange) {
  on_teams({3}, [](const Ranks& ranks) {
    for (const auto& [spelling, data, filter] : {std::tuple("r2c:f32:32x30:b2", 0x1p126L, 0x1p-20L),
                                                 {"c2c:f32:32x30", 0x1p-124L, 0x1p126L},
                                                 {"r2c:f32:12x9x10", 0x1p61L, 0x1p61L},
                                                 {"c2c:f32:32x30", 0x1p-62L, 0x1p-64L},
                                                 {"c2c:f64:2x300", 0x1p-1020L, 0x1p1022L}}) {
      const Problem problem = Problem::parse(spelling);
      expect_convolution(problem, slab(problem.shape(), ranks), ranks, {}, data, filter);
    }
  });
}

TEST(Wire, KeepsTheToleranceAtEveryMagnitude) {
  on_teams({4}, [](const Ranks& ranks) {
    Trial trial =
        on_bricks("c2c:f64:16x16x16", ranks,
                  {.exchange = Exchange::pipelined, .middle_ranks = 4, .tolerance = 6e-7});
    for (const long double scale : {0x1p-1030L, 0x1p-300L, 1.0L, 0x1p1000L}) {
      trial.scale = scale;
      EXPECT_TRUE(mentions(expect_right(trial, ranks), "32-bit wire"));
    }
  });
}

TEST(Transform, KeepsItsAccuracyAtBothEndsOfTheRangeOfFloat) {
  on_teams({4}, [](const Ranks& ranks) {
    // Each input times 1/N is subnormal; or the unscaled sums overflow.
    for (const auto& [spelling, scale] : {std::pair("c2c:f32:32x32x32:inverse", 0x1p-116L),
                                          {"c2r:f32:32x32x32", 0x1p-116L},
                                          {"c2c:f32:32768:inverse", 0x1p-116L},
                                          {"c2c:f32:32x32x32:inverse", 0x1p123L},
                                          {"r2c:f32:32x32x32:norm=forward", 0x1p123L}}) {
      for (const double tolerance : {0.0, 1e-3}) {
        Trial trial = on_bricks(spelling, ranks, {.tolerance = tolerance});
        if (tolerance > 0) trial.options.exchange = Exchange::pipelined;
        trial.scale = scale;
        expect_right(trial, ranks);
      }
    }
  });
}

TEST(Errors, BadBoxesAreNamedOnEveryRank) {
  on_teams({2}, [](const Ranks& ranks) {
    const Problem problem = Problem::c2c<double>({6, 5, 4});
    const Box good = slab(problem.shape(), ranks);
    const auto refused = [&](std::string_view words, const Box& second) {
      const Box& box = ranks.rank == 1 ? second : good;
      expect_everywhere(ranks, words, [&] { mpi::Plan(problem, box, good, ranks.handle); });
      expect_everywhere(ranks, words, [&] { mpi::Plan(problem, good, box, ranks.handle); });
    };
    refused("[0:3, 0:5, 0:4] of rank 0 and [2:6, 0:5, 0:4] of rank 1 overlap",
            {{2, 0, 0}, {6, 5, 4}});
    refused("[0:3, 0:5, 0:4], [4:6, 0:5, 0:4] leave out 20 elements", {{4, 0, 0}, {6, 5, 4}});
    refused("[3:7, 0:5, 0:4] is not within", {{3, 0, 0}, {7, 5, 4}});
    refused("[3:6, 0:5] is not within", {{3, 0}, {6, 5}});
    refused("on rank 1: the box [6:3, 0:5, 0:4] needs", {{6, 0, 0}, {3, 5, 4}});
    refused("has the order 0,1,1", {{3, 0, 0}, {6, 5, 4}, {0, 1, 1}});
  });
}

TEST(Errors, ArgumentsThatDifferOrAreBadAreNamedOnEveryRank) {
  on_teams({3}, [](const Ranks& ranks) {
    const Problem problem = Problem::c2c<double>({6, 5, 4});
    const Box box = slab(problem.shape(), ranks);
    const auto refused = [&](std::string_view words, const Problem& last,
                             const mpi::PlanOptions& options) {
      expect_everywhere(ranks, words, [&] {
        ranks.rank == 2 ? mpi::Plan(last, box, box, ranks.handle, options)
                        : mpi::Plan(problem, box, box, ranks.handle);
      });
    };
    refused("on rank 2: the problem is c2c:f64:6x5x4:b2, but on rank 0", problem.batch(2), {});
    refused("the exchange is alltoall, but", problem, {.exchange = Exchange::alltoall});
    refused("the tolerance is 0.001, but", problem, {.tolerance = 1e-3});
    refused("the effort is measure, but", problem, {.effort = Effort::measure});
    refused("on rank 2: chunks is -1", problem, {.chunks = -1});
    refused("middle_ranks is 4", problem, {.middle_ranks = 4});
    refused("the tolerance is a relative error", problem, {.tolerance = std::nan("")});
    for (const auto& each : {std::pair("c2c:f64:6x5x4:isplit", "has no strides"),
                             {"c2c:f64:2x3x5x4", "is 4D"},
                             {"c2c:f64:6x5x4:from=3,5,4", "has no padding"},
                             {"c2c:f64:6x5x4:modes=1,1,1", "kept modes"},
                             {"c2c:f64:6x5x4:centered", "centring"},
                             {"c2c:f64:6x5x4:ireal", "real input"},
                             {"r2c:f64:120", "1D transform is c2c"}}) {
      expect_everywhere(ranks, each.second,
                        [&] { mpi::Plan(Problem::parse(each.first), box, box, ranks.handle); });
    }
    expect_everywhere(ranks, "MPI_COMM_NULL", [&] { mpi::Plan(problem, box, box, MPI_COMM_NULL); });
    expect_everywhere<DeviceError>(ranks, "on rank 1: cuda:99", [&] {
      mpi::Plan(problem, box, box, ranks.handle,
                {.device = ranks.rank == 1 ? Device::cuda(99) : Device::cpu()});
    });
  });
}

TEST(Errors, ABadViewOnOneRankIsRefusedOnAllAndThePlanGoesOn) {
  on_teams({3}, [](const Ranks& ranks) {
    const Box box = slab({6, 4}, ranks);
    mpi::Plan plan(Problem::c2c<double>({6, 4}), box, box, ranks.handle,
                   {.exchange = Exchange::pipelined});
    std::vector<std::complex<double>> input(8, 1);
    std::vector<std::complex<double>> output(8);
    std::vector<std::complex<float>> single(8);
    std::vector<std::byte> tiny(1);
    const auto refused = [&](std::string_view words, const View& bad,
                             const ExecuteOptions& options) {
      expect_everywhere(ranks, words, [&] {
        ranks.rank == 1 ? plan.execute(input, bad, options) : plan.execute(input, output);
      });
    };
    refused("on rank 1: c2c:f64:6x4: the output view is too short", host_view(output.data(), 7),
            {});
    refused("holds complex64", single, {});
    refused("overlap", input, {});
    refused("const", std::as_const(output), {});
    refused("device memory", device_view(output.data(), 8), {});
    refused("the workspace has 1 bytes", output, {.workspace = tiny});
    plan.execute(input, output);
    EXPECT_EQ(output[0], ranks.rank == 0 ? 24.0 : 0.0);
  });
}

/// Wingbeat's plans as a user's engine would wrap them; on some ranks it fails when it runs.
class WrappedEngine final : public mpi::LocalEngine {
 public:
  explicit WrappedEngine(bool fails) : fails_(fails) {}

  std::string name() const override { return "wrapped"; }
  std::unique_ptr<mpi::LocalTransform> plan(const Problem& problem,
                                            const PlanOptions& options) const override {
    return std::make_unique<Transform>(Plan(problem, options), fails_);
  }

 private:
  struct Transform final : mpi::LocalTransform {
    Transform(Plan made, bool failing) : plan(std::move(made)), fails(failing) {}
    void execute(const View& input, const View& output, Stream stream) const override {
      if (fails) throw DeviceError("the engine broke");
      plan.execute(input, output, {.stream = stream});
    }

    Plan plan;
    bool fails;
  };

  bool fails_;
};

TEST(Errors, AFailureInTheMiddleOfACallReachesEveryRank) {
  on_teams({3}, [](const Ranks& ranks) {
    for (int exchange = 0; exchange <= static_cast<int>(Exchange::shared_window); ++exchange) {
      pretended_nodes = exchange == 0 ? 2 : 0;
      expect_everywhere<DeviceError>(ranks, "on rank 1: the engine broke", [&] {
        expect_right(on_slabs("c2c:f64:30x20x20", ranks,
                              {.exchange = static_cast<Exchange>(exchange),
                               .engine = std::make_shared<WrappedEngine>(ranks.rank == 1)}),
                     ranks);
      });
    }
  });
}

TEST(Engine, AUsersEngineGivesTheSameTransforms) {
  on_teams({4, 2, 1}, [](const Ranks& ranks) {
    const std::vector exchanges{Exchange::alltoallv, Exchange::pipelined, Exchange::shared_window};
    expect_random_trials(ranks, exchanges, 4, std::make_shared<WrappedEngine>(false));
#ifdef WINGBEAT_TEST_FFTW
    expect_random_trials(ranks, exchanges, 8, std::make_shared<mpi::FftwEngine>());
    for (const char* spelling : {"c2c:f64:6x10x9:b2", "c2c:f32:8x5x12:inverse"}) {
      expect_right(on_slabs(spelling, ranks,
                            {.exchange = Exchange::pipelined,
                             .engine = std::make_shared<mpi::FftwEngine>()}),
                   ranks);
    }
    if (ranks.size <= 2) expect_ramp(ranks, {.engine = std::make_shared<mpi::FftwEngine>()});
#endif
  });
}

TEST(Tuning, AllRanksKeepOneChoiceAsWisdom) {
  on_teams({4}, [](const Ranks& ranks) {
    forget_wisdom();
    Trial trial = on_bricks("c2c:f32:16x16x16", ranks,
                            {.effort = Effort::measure, .time_limit = std::chrono::seconds(1)});
    const std::string measured = expect_right(trial, ranks);
    const std::string wisdom = export_wisdom();
    EXPECT_TRUE(mentions(wisdom, " mpi/4/4/")) << wisdom;
    // Stored wisdom is found by this hash of the boxes and the options, so it must not change.
    EXPECT_TRUE(mentions(wisdom, "/0/13948692624603462597 ")) << wisdom;
    EXPECT_TRUE(ranks.all_have(wisdom));

    // Rank 0's wisdom holds for all.
    forget_wisdom();
    if (ranks.rank == 0) import_wisdom(wisdom);
    trial.options.effort = Effort::estimate;
    EXPECT_EQ(expect_right(trial, ranks), measured);

    const std::size_t key = wisdom.find("mpi/");
    const auto with_choice = [&](const char* choice) {
      bridge::remember(wisdom.substr(key, wisdom.rfind(' ') - key), choice);
      return expect_right(trial, ranks);
    };
    EXPECT_TRUE(mentions(with_choice("1,2,2,0,ialltoallv,3"), "ialltoallv, 3 chunks"));
    EXPECT_TRUE(mentions(with_choice("2,2,2,0,pipelined,3,1,0"), "exact, fused"));
    // Version 1 of a choice knows no fused stages.
    EXPECT_TRUE(mentions(with_choice("1,2,2,0,pipelined,3"), "to send, exact\n"));
    for (const char* unusable : {"2,2,2,0,alltoall,1,1,0", "2,2,2,0,pipelined,1,0,1",
                                 "1,9,9,0,alltoall,1", "1,2,2,0,alltoall,0", "2,2,2,0,alltoall,1",
                                 "1,-2,-2,0,alltoall,1", "1,2,2,0,pigeon,1", "x"}) {
      EXPECT_TRUE(mentions(with_choice(unusable), "shared_window")) << unusable;
    }
    forget_wisdom();
  });
}

TEST(Trace, RecordsEveryRankAndReportsABadPath) {
  on_teams({2}, [](const Ranks& ranks) {
    const std::string path = testing::TempDir() + "wingbeat-trace-" + std::to_string(getpid());
    expect_everywhere(ranks, "call start_trace", [&] { mpi::save_trace(path, ranks.handle); });
    mpi::start_trace(ranks.handle);
    expect_right(on_slabs("c2c:f32:8x8", ranks, {.exchange = Exchange::pipelined, .chunks = 2}),
                 ranks);
    expect_everywhere<IoError>(ranks, "cannot write the trace",
                               [&] { mpi::save_trace(path + "/no/folder", ranks.handle); });
    mpi::save_trace(path, ranks.handle);
    std::FILE* file = ranks.rank == 0 ? std::fopen(path.c_str(), "r") : nullptr;
    EXPECT_EQ(file != nullptr, ranks.rank == 0);
    if (file == nullptr) return;
    std::string text(1 << 16, ' ');
    text.resize(std::fread(text.data(), 1, text.size(), file));
    std::fclose(file);
    std::remove(path.c_str());
    EXPECT_TRUE(text.starts_with("{\"traceEvents\":[") && text.ends_with("]}\n"));
    EXPECT_TRUE(mentions(text, R"("name":"send","pid":1)") && mentions(text, R"("chunk":1})"));
  });
}

TEST(Network, EveryKindOfMessageArrives) {
  on_teams({3}, [](const Ranks& ranks) {
    expect_random_trials(ranks, message_exchanges, 1);
    // These are long enough to wait for their receiver.
    expect_right(on_slabs("c2c:f32:48x48x48", ranks, {.exchange = Exchange::pipelined}), ranks);
  });
}

// It takes 35 GiB of memory, and runs with --gtest_also_run_disabled_tests.
TEST(Reshape, DISABLED_SendsMoreThanTwoToThe31Elements) {
  on_teams({2}, [](const Ranks& ranks) {
    constexpr Extent count = (Extent{1} << 31) + 4097;
    const Box line{{0}, {count}};
    const distributed::Memory memory = distributed::allocate_host(count * 4);
    auto* const data = reinterpret_cast<float*>(memory.get());
    const View none = host_view(data, 0);
    const View all = host_view(data, count);
    for (const Exchange exchange : {Exchange::alltoallv, Exchange::alltoallw}) {
      for (Extent i = 0; i < count; i += 4096)
        data[i] = ranks.rank == 0 ? static_cast<float>(i) : -1;
      const bool sends = ranks.rank == 0;
      mpi::Reshape({count}, ElementType::float32, sends ? line : Box{}, sends ? Box{} : line,
                   ranks.handle, {.exchange = exchange})
          .execute(sends ? all : none, sends ? none : all);
      Extent wrong = 0;
      for (Extent i = 0; i < count; i += 4096) wrong += data[i] == static_cast<float>(i) ? 0 : 1;
      EXPECT_EQ(wrong, 0);
    }
  });
}

}  // namespace
}  // namespace wingbeat::test
