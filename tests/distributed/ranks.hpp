#pragma once

// What the tests on several ranks share. A failed check never returns early, since the other ranks
// would wait for it; so the tests use EXPECT, and never ASSERT.

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <wingbeat/mpi.hpp>

#include "core/element.hpp"
#include "distributed/boxes.hpp"
#include "gpu/gpu.hpp"
#include "plan/bridge.hpp"
#include "support/oracle.hpp"
#include "support/random.hpp"

namespace wingbeat::test {

/// With more than 0, MPI is made to say that the ranks take turns on this many nodes.
inline int pretended_nodes = 0;
inline bool real_gpu = false;

struct Ranks {
  explicit Ranks(MPI_Comm communicator) : handle(communicator) {
    MPI_Comm_rank(handle, &rank);
    MPI_Comm_size(handle, &size);
  }

  double sum(double value) const {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, handle);
    return value;
  }
  bool all_have(const std::string& text) const {
    const auto hash = static_cast<double>(std::hash<std::string>()(text) % 1000000007);
    return sum(sum(hash) == hash * size ? 0 : 1) == 0;
  }

  MPI_Comm handle;
  int rank = 0;
  int size = 0;
};

/// Runs `body` on teams of these sizes, side by side. Teams for which no ranks are left are
/// dropped.
inline void on_teams(const std::vector<int>& sizes, const std::function<void(const Ranks&)>& body) {
  const Ranks world(MPI_COMM_WORLD);
  int colour = MPI_UNDEFINED;
  int first = 0;
  for (const int size : sizes) {
    if (first + size > world.size) continue;
    if (world.rank >= first && world.rank < first + size) colour = first;
    first += size;
  }
  MPI_Comm team = MPI_COMM_NULL;
  MPI_Comm_split(world.handle, colour, world.rank, &team);
  if (team == MPI_COMM_NULL) return;
  body(Ranks(team));
  MPI_Comm_free(&team);
}

/// A rank's elements of a row-major grid, in the order of its box.
inline Values part_of(const Values& grid, const std::vector<Extent>& shape, const mpi::Box& box) {
  Extent array = 1;
  for (const Extent length : shape) array *= length;
  const Extent size = box.size();
  const std::vector<Extent> strides = box.strides();
  Values part(std::ssize(grid) / array * size);
  for (Extent i = 0; i < std::ssize(part); ++i) {
    Extent index = i / size;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      index = index * shape[axis] + box.begin[axis] +
              i % size / strides[axis] % (box.end[axis] - box.begin[axis]);
    }
    part[i] = grid[index];
  }
  return part;
}

/// Elements of any type, in host memory or a GPU's. They start as NaN, and lie between guards.
class Array {
 public:
  explicit Array(Extent bytes, gpu::Gpu* gpu = nullptr)
      : bytes_(bytes), host_(bytes + 2 * guard, std::byte{0xff}), gpu_(gpu) {
    if (gpu != nullptr) device_ = gpu->allocate(host_.size()).owner;
    upload();
  }

  std::byte* data() { return (gpu_ != nullptr ? device_.get() : host_.data()) + guard; }
  View view(ElementType type) {
    return {static_cast<void*>(data()), type, bytes_ / core::bytes_of(type),
            gpu_ != nullptr ? MemorySpace::device : MemorySpace::host};
  }

  void write(const Values& values, ElementType type) {
    for_each_part(type, std::ssize(values), [&](auto& part, Extent i, bool imaginary) {
      part = static_cast<std::remove_reference_t<decltype(part)>>(imaginary ? values[i].imag()
                                                                            : values[i].real());
    });
    upload();
  }

  Values read(ElementType type, Extent count) {
    if (gpu_ != nullptr) {
      gpu_->copy_to_host(host_.data(), device_.get(), host_.size(), {});
      gpu_->synchronize({});
    }
    for (Extent i = 0; i < guard; ++i) {
      EXPECT_TRUE(host_[i] == std::byte{0xff} && host_[guard + bytes_ + i] == std::byte{0xff});
    }
    Values values(count);
    for_each_part(type, count, [&](auto& part, Extent i, bool imaginary) {
      imaginary ? values[i].imag(part) : values[i].real(part);
    });
    return values;
  }

 private:
  /// It also takes the data off the alignment of vectors.
  static constexpr Extent guard = 24;

  template <class Visit>
  void for_each_part(ElementType type, Extent count, const Visit& visit) {
    const Extent parts = core::is_complex(type) ? 2 : 1;
    std::byte* const first = host_.data() + guard;
    for (Extent i = 0; i < count * parts; ++i) {
      if (core::bytes_of(type) / parts == 4) {
        visit(reinterpret_cast<float*>(first)[i], i / parts, i % parts == 1);
      } else {
        visit(reinterpret_cast<double*>(first)[i], i / parts, i % parts == 1);
      }
    }
  }

  void upload() {
    if (gpu_ == nullptr) return;
    gpu_->copy_to_device(device_.get(), host_.data(), host_.size(), {});
    gpu_->synchronize({});
  }

  Extent bytes_;
  std::vector<std::byte> host_;
  gpu::Gpu* gpu_;
  std::shared_ptr<std::byte> device_;
};

/// The relative L2 error over all ranks.
inline double error_of(const Values& actual, const Values& expected, const Ranks& ranks,
                       long double scale = 1) {
  long double wrong = 0;
  long double all = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    wrong += std::norm((actual[i] - expected[i]) / scale);
    all += std::norm(expected[i] / scale);
  }
  const double total_wrong = ranks.sum(static_cast<double>(wrong));
  const double total = ranks.sum(static_cast<double>(all));
  return total_wrong == 0 ? 0 : std::sqrt(total_wrong / total);
}

/// The oracle's result; or for r2r, which the oracle lacks, that of a serial plan in double.
inline Values expected_of(const Problem& problem, const Values& grid) {
  if (problem.kind() != Kind::r2r) return reference(problem, grid);
  std::string spelling = problem.in_place().to_string();
  if (problem.precision() == Precision::f32) spelling.replace(spelling.find("f32"), 3, "f64");
  Array data(std::ssize(grid) * 8);
  data.write(grid, ElementType::float64);
  Plan(Problem::parse(spelling), {.threads = 1}).execute(data.view(ElementType::float64));
  return data.read(ElementType::float64, std::ssize(grid));
}

struct Trial {
  Problem problem;
  mpi::Box input;
  mpi::Box output;
  mpi::PlanOptions options = {};
  /// Where the arrays lie; null for the host.
  gpu::Gpu* gpu = nullptr;
  /// A power of two that multiplies the random input.
  long double scale = 1;
};

inline bool mentions(const std::string& text, std::string_view words) {
  return text.find(words) != std::string::npos;
}

inline mpi::Box brick(const std::vector<Extent>& shape, const Ranks& ranks) {
  return mpi::grid_box(shape, mpi::brick_grid(shape, ranks.size), ranks.rank);
}

inline mpi::Box slab(const std::vector<Extent>& shape, const Ranks& ranks) {
  return mpi::grid_box(shape, mpi::slab_grid(shape, 0, ranks.size), ranks.rank);
}

inline Trial on_bricks(const char* spelling, const Ranks& ranks,
                       const mpi::PlanOptions& options = {}) {
  const Problem problem = Problem::parse(spelling);
  return {problem, brick(problem.input_shape(), ranks), brick(problem.output_shape(), ranks),
          options};
}

inline Trial on_slabs(const char* spelling, const Ranks& ranks,
                      const mpi::PlanOptions& options = {}) {
  const Problem problem = Problem::parse(spelling);
  return {problem, slab(problem.input_shape(), ranks), slab(problem.output_shape(), ranks),
          options};
}

/// Expects one type and one message on every rank.
template <class Expected = InvalidArgument>
void expect_everywhere(const Ranks& ranks, std::string_view words,
                       const std::function<void()>& action) {
  std::string message = "nothing was thrown";
  try {
    action();
  } catch (const Expected& error) {
    message = error.what();
  }
  EXPECT_TRUE(mentions(message, words)) << message;
  EXPECT_TRUE(ranks.all_have(message)) << message;
}

/// Compares a plan with the reference: once in its own workspace, and once in the caller's, which
/// is dirty. Returns the plan's explanation.
inline std::string expect_right(const Trial& trial, const Ranks& ranks, std::uint64_t seed = 1) {
  const Problem& problem = trial.problem;
  const Problem serial = problem.in_place(false);
  Values grid = random_input(serial, seed);
  for (Value& value : grid) value *= trial.scale;
  const Values input = part_of(grid, problem.input_shape(), trial.input);
  const Values expected = part_of(expected_of(serial, grid), problem.output_shape(), trial.output);

  mpi::Plan plan(problem, trial.input, trial.output, ranks.handle, trial.options);
  SCOPED_TRACE("seed " + std::to_string(seed) + ", from " + trial.input.to_string() + " to " +
               trial.output.to_string() + "\n" + plan.explain());
  EXPECT_EQ(plan.input_size(), std::ssize(input));
  EXPECT_EQ(plan.output_size(), std::ssize(expected));
  const ElementType from = problem.input_type();
  const ElementType to = problem.output_type();
  const Extent input_bytes = std::ssize(input) * core::bytes_of(from);
  const Extent output_bytes = std::ssize(expected) * core::bytes_of(to);
  const bool host_workspace =
      trial.options.device == Device::cpu() || trial.options.device_memory > 0;
  Values first;
  for (const bool own_workspace : {true, false}) {
    const bool in_place = problem.is_in_place();
    // In place, the view is of the input's type, and must have whole elements of both.
    Array source(in_place ? (std::max(input_bytes, output_bytes) + 15) / 16 * 16 : input_bytes,
                 trial.gpu);
    Array target(output_bytes, trial.gpu);
    Array workspace(static_cast<Extent>(plan.workspace_bytes()), trial.gpu);
    ExecuteOptions options;
    if (!own_workspace && (host_workspace || trial.gpu != nullptr)) {
      options.workspace = {workspace.data(), plan.workspace_bytes()};
    }
    source.write(input, from);
    if (in_place) {
      plan.execute(source.view(from), options);
    } else {
      const Values before = source.read(from, std::ssize(input));
      plan.execute(source.view(from), target.view(to), options);
      EXPECT_TRUE(source.read(from, std::ssize(input)) == before);
    }
    workspace.read(to, 0);
    const Values actual = (in_place ? source : target).read(to, std::ssize(expected));
    if (own_workspace) {
      EXPECT_LE(error_of(actual, expected, ranks, trial.scale),
                std::max(error_bound(serial), trial.options.tolerance));
      first = actual;
    }
    EXPECT_TRUE(actual == first);
  }
  return plan.explain();
}

inline const std::vector<mpi::Exchange> message_exchanges{
    mpi::Exchange::alltoall,  mpi::Exchange::alltoallv,      mpi::Exchange::ialltoallv,
    mpi::Exchange::alltoallw, mpi::Exchange::point_to_point, mpi::Exchange::pipelined};

/// A convolution of seeded data, against the product of the reference's spectra.
inline void expect_convolution(const Problem& problem, const mpi::Box& box, const Ranks& ranks,
                               const mpi::PlanOptions& options, long double data_scale = 1,
                               long double filter_scale = 1) {
  Values data = random_input(problem, 1);
  Values filter = random_input(problem.batch(1), 2);
  for (Value& value : data) value *= data_scale;
  for (Value& value : filter) value *= filter_scale;
  Values spectrum = reference(problem, data);
  const Values response = reference(problem.batch(1), filter);
  for (std::size_t i = 0; i < spectrum.size(); ++i) spectrum[i] *= response[i % response.size()];
  const Problem inverse =
      Problem(problem.kind() == Kind::r2c ? Kind::c2r : Kind::c2c, Precision::f64, problem.shape());
  const Values expected =
      part_of(reference(inverse.batch(problem.batch()).axes(problem.axes()).inverse(), spectrum),
              problem.shape(), box);

  const ElementType type = problem.input_type();
  Array kernel(box.size() * core::bytes_of(type));
  Array array(std::ssize(expected) * core::bytes_of(type));
  kernel.write(part_of(filter, problem.shape(), box), type);
  array.write(part_of(data, problem.shape(), box), type);
  mpi::Convolution convolution(problem, box, kernel.view(type), ranks.handle, options);
  convolution.execute(array.view(type), array.view(type));
  EXPECT_LE(error_of(array.read(type, std::ssize(expected)), expected, ranks),
            2 * error_bound(problem))
      << convolution.explain();
}

/// Random problems, boxes and options. WINGBEAT_TEST_SEEDS asks for more of them.
inline void expect_random_trials(const Ranks& ranks, const std::vector<mpi::Exchange>& exchanges,
                                 int seeds,
                                 const std::shared_ptr<const mpi::LocalEngine>& engine = nullptr) {
  if (const char* more = std::getenv("WINGBEAT_TEST_SEEDS")) seeds = std::atoi(more);
  for (int index = 0; index < seeds * std::ssize(exchanges); ++index) {
    const std::uint64_t seed = ranks.size * 1000000 + index;
    Random random(seed);
    Problem problem = random_grid_problem(random);
    if (engine && problem.kind() == Kind::r2r) problem = problem.orthogonalize(false);
    expect_right(
        {problem,
         random_boxes(problem.input_shape(), ranks.size, random)[ranks.rank],
         random_boxes(problem.output_shape(), ranks.size, random)[ranks.rank],
         {.decomposition = static_cast<mpi::Decomposition>(random.between(0, 2)),
          .exchange = exchanges[index % exchanges.size()],
          .chunks = static_cast<int>(random.between(0, 4)),
          .middle_ranks =
              random.one_in(2) ? ranks.size : static_cast<int>(random.between(0, ranks.size)),
          .tolerance = random.one_in(4) ? std::pow(10, -random.between(1, 11)) : 0,
          .engine = engine}},
        ranks, seed);
  }
}

inline void expect_ramp(const Ranks& ranks, const mpi::PlanOptions& options) {
  const std::vector<Extent> shape{2, 2, 2};
  const mpi::Box box = slab(shape, ranks);
  Array data(box.size() * 16);
  data.write(part_of({0, 1, 2, 3, 4, 5, 6, 7}, shape, box), ElementType::complex128);
  mpi::Plan(Problem::c2c<double>(shape).in_place(), box, box, ranks.handle, options)
      .execute(data.view(ElementType::complex128));
  EXPECT_EQ(data.read(ElementType::complex128, box.size()),
            part_of({28, -4, -8, 0, -16, 0, 0, 0}, shape, box));
}

}  // namespace wingbeat::test
