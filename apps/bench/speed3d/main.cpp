// wingbeat-speed3d: heFFTe's benchmark, with its flags and its lines of output.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <numbers>

#include "bench/speed3d/bare_exchange.hpp"
#include "bench/speed3d/contender.hpp"
#include "system/standard_streams.hpp"

namespace wingbeat::speed3d {
namespace {

template <class... Printed>
void say(const char* format, Printed... printed) {
  if (world_rank != 0) return;
  std::printf(format, printed...);
  std::fflush(stdout);
}

double reduce(double value, MPI_Op operation) {
  // MPI's maximum may drop a NaN.
  if (std::isnan(value)) value = std::numeric_limits<double>::infinity();
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

/// The slowest rank's time.
template <class Work>
double seconds_of(const Work& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  return reduce(MPI_Wtime() - start, MPI_MAX);
}

/// The time of one transform, from a forward and a backward one.
double time_pair(Contender& contender) {
  const double seconds = seconds_of([&] {
    contender.forward();
    contender.backward();
  });
  contender.rescale();
  return seconds / 2;
}

/// Uniform in [0, 1), and exact as floats.
Values input_for(const Contender& contender, const Problem& problem) {
  std::uint64_t state = world_rank + 1;
  const auto next = [&] {
    state = state * 6364136223846793005 + 1442695040888963407;
    return static_cast<double>(state >> 40) * 0x1p-24;
  };
  Values values(contender.input_box.size() * problem.batch());
  for (auto& value : values) value = {next(), problem.kind() == Kind::c2c ? next() : 0};
  return values;
}

/// The error of one bin against its direct sum, since a round trip hides faults of sign and order.
/// It is scaled to the size of the input.
double error_of_a_bin(const Contender& contender, const Problem& problem, const Values& input,
                      const Values& spectrum) {
  const mpi::Box& from = contender.input_box;
  const mpi::Box& to = contender.output_box;
  std::array<Values, 3> roots;
  double points = 1;
  Extent offset = 0;
  bool holds = true;
  for (int axis = 0; axis < 3; ++axis) {
    const Extent length = problem.shape()[axis];
    const Extent bin = length / (3 + axis);
    for (Extent i = from.begin[axis]; i < from.end[axis]; ++i) {
      roots[axis].push_back(std::polar(1.0, -2 * std::numbers::pi * (i * bin % length) / length));
    }
    points *= static_cast<double>(length);
    holds = holds && to.begin[axis] <= bin && bin < to.end[axis];
    offset += (bin - to.begin[axis]) * to.strides()[axis];
  }
  std::complex<double> sum = 0;
  auto value = input.begin();
  for (const auto& slow : roots[0]) {
    for (const auto& middle : roots[1]) {
      std::complex<double> row = 0;
      for (const auto& fast : roots[2]) row += *value++ * fast;
      sum += row * slow * middle;
    }
  }
  sum = {reduce(sum.real(), MPI_SUM), reduce(sum.imag(), MPI_SUM)};
  return holds ? std::abs(spectrum[offset] * points - sum) / std::sqrt(points) : 0;
}

struct Errors {
  /// Of the round trip and of one bin.
  double largest = 0;
  /// Of the round trip.
  double relative = 0;
};

/// Also leaves the contender warm, and with data.
Errors check(Contender& contender, const Problem& problem) {
  const Values input = input_for(contender, problem);
  wait_for_tuned_kernels();
  contender.write(input);
  contender.forward();
  double largest = problem.kind() == Kind::r2r
                       ? 0
                       : error_of_a_bin(contender, problem, input, contender.read(true));
  contender.backward();
  contender.rescale();
  const Values again = contender.read(false);
  double wrong = 0;
  double all = 0;
  double most = 0;
  for (std::size_t i = 0; i < input.size(); ++i) {
    const double squared = std::norm(again[i] - input[i]);
    most = std::max(most, squared);
    wrong += squared;
    all += std::norm(input[i]);
  }
  if (!std::isnan(largest))
    largest = std::isnan(wrong) ? wrong : std::max(largest, std::sqrt(most));
  return {reduce(largest, MPI_MAX), std::sqrt(reduce(wrong, MPI_SUM) / reduce(all, MPI_SUM))};
}

/// heFFTe's, unless the plans were asked for less; the largest error is many times the typical one.
double tolerance_of(const Arguments& arguments) {
  return std::max(arguments.problem.precision() == Precision::f32 ? 5e-4 : 1e-11,
                  20 * arguments.options.tolerance);
}

template <class TimeRival>
void time_in_turns(Contender& ours, const TimeRival& time_rival, const char* name, int runs) {
  std::array<std::vector<double>, 2> times;
  for (int run = 0; run < runs; ++run) {
    times[0].push_back(time_pair(ours));
    times[1].push_back(time_rival());
  }
  for (auto& each : times) std::sort(each.begin(), each.end());
  const std::size_t middle = times[0].size() / 2;
  say("%-24s %9.3f ms against %9.3f ms: %.2f times as long (medians; best times: %.2f)\n", name,
      times[1][middle] * 1e3, times[0][middle] * 1e3, times[1][middle] / times[0][middle],
      times[1][0] / times[0][0]);
}

/// False if the rival's result is wrong.
bool race(Contender& ours, Contender& rival, const char* name, const Arguments& arguments) {
  const bool right = check(rival, arguments.problem).largest <= tolerance_of(arguments);
  time_in_turns(
      ours, [&] { return time_pair(rival); }, name, arguments.runs);
  if (!right) say("%-24s ERROR: wrong result\n", name);
  return right;
}

bool sweep(Contender& ours, const Arguments& arguments) {
  bool right = true;
  Arguments fixed = arguments;
  fixed.options.effort = Effort::estimate;
  for (std::size_t index = 0; index < exchange_flags.size(); ++index) {
    std::string last;
    for (const bool slabs : {true, false}) {
      fixed.options.exchange = static_cast<mpi::Exchange>(index + 1);
      fixed.options.decomposition = slabs ? mpi::Decomposition::slabs : mpi::Decomposition::pencils;
      const std::string name =
          std::string(exchange_flags[index]) + (slabs ? " -slabs:" : " -pencils:");
      std::unique_ptr<Contender> rival;
      try {
        rival = make_wingbeat(fixed);
      } catch (const Error& error) {
        say("%-24s %s\n", name.c_str(), error.what());
        continue;
      }
      if (reduce(rival->explanation != last, MPI_MAX) == 0) continue;
      last = rival->explanation;
      right = race(ours, *rival, name.c_str(), arguments) && right;
    }
  }
  return right;
}

/// The bandwidths of a plain copy and of a bare `MPI_Alltoall`, on data of the problem's size.
mpi::Cluster measure_cluster(const Arguments& arguments, bool windows) {
  const Problem& problem = arguments.problem;
  const int ranks = arguments.cluster.ranks;
  const Extent bytes = mpi::grid_box(problem.shape(), arguments.input_grid, 0).size() *
                       bytes_of(problem.input_type());
  const auto message = static_cast<int>(std::clamp<Extent>(bytes / ranks, 1, Extent{1} << 30));
  std::vector<char> sent(static_cast<std::size_t>(message) * ranks);
  std::vector<char> received(sent.size());
  const auto alltoall_seconds = [&](int count) {
    double least = std::numeric_limits<double>::infinity();
    for (int run = 0; run < 3; ++run) {
      least = std::min(least, seconds_of([&] {
                         MPI_Alltoall(sent.data(), count, MPI_CHAR, received.data(), count,
                                      MPI_CHAR, MPI_COMM_WORLD);
                       }));
    }
    return least;
  };
  // On one node, the link is whatever carries messages there.
  const std::vector<int> nodes = nodes_of_ranks(world_rank, ranks);
  const auto neighbours = static_cast<int>(std::ranges::count(nodes, 0));
  const int ranks_per_node = neighbours < ranks || windows ? neighbours : 1;
  const double peers = std::max(1, ranks - (neighbours < ranks ? neighbours : 1));
  return {
      .ranks = ranks,
      .memory_bandwidth = 2 * static_cast<double>(bytes) / reduce(copy_seconds(arguments), MPI_MAX),
      .link_bandwidth = peers * message / alltoall_seconds(message),
      .latency = alltoall_seconds(1) / peers,
      .ranks_per_node = ranks_per_node};
}

mpi::Prediction predict(const Arguments& arguments, const mpi::Cluster& cluster) {
  return mpi::predict(arguments.problem, arguments.input_grid, arguments.output_grid, cluster,
                      arguments.options);
}

double gigaflops(const Problem& problem, double seconds) {
  const auto points =
      static_cast<double>(problem.shape()[0] * problem.shape()[1] * problem.shape()[2]);
  return 5 * static_cast<double>(problem.batch()) * points * std::log2(points) / seconds / 1e9;
}

void print_heading(const Arguments& arguments) {
  const std::string rule(77, '-');
  const std::vector<Extent>& shape = arguments.problem.shape();
  say("\n%s\nheFFTe performance test\n%s\n", rule.c_str(), rule.c_str());
  say("Backend:   %s\n", arguments.backend.c_str());
  say("Size:      %ldx%ldx%ld\n", long{shape[2]}, long{shape[1]}, long{shape[0]});
  say("MPI ranks: %4d\n", arguments.cluster.ranks);
}

/// Five entries, with a dash for each stage that the plan does without.
void print_grids(std::vector<std::vector<int>> grids) {
  grids.insert(grids.end() - (grids.size() > 1 ? 1 : 0), 5 - grids.size(), {});
  say("%s", "Grids: ");
  for (const std::vector<int>& grid : grids) {
    grid.empty() ? say("%s", "-  ") : say("(%d, %d, %d)  ", grid[2], grid[1], grid[0]);
  }
  say("%s", "\n");
}

int run_model(const Arguments& arguments) {
  const mpi::Prediction model = predict(arguments, arguments.cluster);
  print_heading(arguments);
  say("Model, not a measurement: %g (s): memory %g, link %g, latency %g\n", model.seconds(),
      model.memory, model.link, model.latency);
  say("Performance:  %g GFlops/s\n", gigaflops(arguments.problem, model.seconds()));
  return 0;
}

int run(const Arguments& arguments) {
  if (arguments.engine == "model") return run_model(arguments);
  const std::unique_ptr<Contender> ours =
      arguments.engine == "fftw-mpi" ? make_fftw_mpi(arguments) : make_wingbeat(arguments);
  const Errors errors = check(*ours, arguments.problem);
  if (arguments.trace) mpi::start_trace(MPI_COMM_WORLD);
  double seconds = 0;
  for (int run = 0; run < arguments.runs; ++run) seconds += time_pair(*ours) / arguments.runs;
  if (arguments.trace) mpi::save_trace(*arguments.trace, MPI_COMM_WORLD);

  print_heading(arguments);
  print_grids(ours->grids);
  say("Num runs:     %d\n", arguments.runs);
  say("Time per run: %g (s)\n", seconds);
  say("Performance:  %g GFlops/s\n", gigaflops(arguments.problem, seconds));
  say("Memory usage: %zuMB/rank\n", ours->memory_bytes >> 20);
  bool right = !arguments.checks || errors.largest <= tolerance_of(arguments);
  if (arguments.checks) {
    say("Tolerance:    %g\nMax error:    %g\n", tolerance_of(arguments), errors.largest);
    say("L2 error:     %g\n", errors.relative);
  } else {
    say("%s", "(no error checking)\n");
  }
  if (!right) say("%s", "ERROR: the result is wrong\n");

  const mpi::Cluster cluster =
      measure_cluster(arguments, ours->explanation.find("shared_window") != std::string::npos);
  const mpi::Prediction model = predict(arguments, cluster);
  say("Roofline:     %.0f%% of %g (s); memory %.1f GB/s, link %.2f GB/s, latency %.1f us\n",
      100 * model.seconds() / seconds, model.seconds(), cluster.memory_bandwidth / 1e9,
      cluster.link_bandwidth / 1e9, cluster.latency * 1e6);
  if (arguments.explains) say("%s", ours->explanation.c_str());
  if (arguments.races_peer)
    right = race(*ours, *make_fftw_mpi(arguments), "fftw-mpi:", arguments) && right;
  if (arguments.races_bare) {
    BareExchange bare(arguments.problem, world_rank, cluster.ranks);
    const auto time_bare = [&] {
      return std::min(seconds_of([&] { bare.run(false); }), seconds_of([&] { bare.run(true); }));
    };
    time_bare();
    time_in_turns(*ours, time_bare, "bare exchange:", arguments.runs);
  }
  if (arguments.races_exact) {
    Arguments exact = arguments;
    exact.options.tolerance = 0;
    right = race(*ours, *make_wingbeat(exact), "exact messages:", exact) && right;
  }
  if (arguments.sweeps) right = sweep(*ours, arguments) && right;
  return right ? 0 : 1;
}

}  // namespace
}  // namespace wingbeat::speed3d

int main(int argc, char** argv) {
  using namespace wingbeat::speed3d;
  wingbeat::system::reserve_standard_descriptors();
  const std::vector<std::string_view> words(argv + 1, argv + argc);
  if (std::find(words.begin(), words.end(), "--help") != words.end()) {
    std::fputs(usage, stdout);
    return 0;
  }
  MPI_Init(&argc, &argv);
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int status = 2;
  try {
    status = run(parse_arguments(words, ranks));
    wingbeat::system::flush_standard_output();
  } catch (const std::exception& error) {
    // Memory for the arrays may run out on one rank alone. Other errors reach every rank.
    const bool alone = dynamic_cast<const wingbeat::Error*>(&error) == nullptr ||
                       dynamic_cast<const wingbeat::OutOfMemory*>(&error) != nullptr;
    if (alone || world_rank == 0) std::fprintf(stderr, "wingbeat-speed3d: %s\n", error.what());
    if (alone) MPI_Abort(MPI_COMM_WORLD, status);
  }
  MPI_Finalize();
  return status;
}
