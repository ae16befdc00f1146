// wingbeat-tune: a developer's tool, which times a sample of the configurations that the GPU
// planner could choose. tools/fit_gpu_cost.py fits the cost model to its output.
//
//   wingbeat-tune DECOMPOSITIONS CONFIGS SEED < PROBLEMS     one line of CSV for each kernel
//   wingbeat-tune --dry DECOMPOSITIONS CONFIGS < PROBLEMS    the model's ranking for an H100, with
//   no GPU

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "emulator/architectures.hpp"
#include "gpu/gpu.hpp"
#include "gpu/planner/cost/cost.hpp"
#include "gpu/planner/decompose/subproblems.hpp"
#include "gpu/runtime/loaded_trip.hpp"
#include "system/stopwatch.hpp"

namespace wingbeat::gpu {
namespace {

std::vector<Subproblem> subproblems_of(const std::string& spelling, const Limits& limits) {
  return split_problem(core::lay_out(Problem::parse(spelling)).geometry, {}, limits);
}

void print_ranking(const std::string& spelling, Breadth breadth) {
  const Limits limits = emulator::limits_of(90);
  const system::Stopwatch stopwatch;
  std::vector<Candidate> candidates;
  for (const Subproblem& subproblem : subproblems_of(spelling, limits)) {
    for (Candidate& found : search_decompositions(subproblem, limits, breadth))
      candidates.push_back(std::move(found));
  }
  const double spent = 1e6 * stopwatch.seconds();
  for (const Candidate& candidate : candidates) {
    std::cout << spelling << ' ' << static_cast<int>(spent) << "us "
              << candidate.decomposition.name;
    for (const std::vector<KernelConfig>& configs : candidate.configs) {
      std::cout << " |";
      for (const KernelConfig& config : configs) {
        std::cout << ' ' << name_of(config) << '*' << config.resident << '='
                  << static_cast<int>(config.seconds * 1e6);
      }
    }
    std::cout << '\n';
  }
}

std::ostream& operator<<(std::ostream& out, const Access& access) {
  return out << access.bytes << ',' << access.warp_bytes << ',' << access.warp_run << ','
             << access.tile_run << ',' << access.warp_alignment << ',' << access.reach;
}

template <class... Fields>
void print_row(const std::string& label, const Fields&... fields) {
  std::cout << label;
  ((std::cout << ',' << fields), ...) << std::endl;
}

class Tuner {
 public:
  Tuner(Breadth breadth, unsigned seed) : breadth_(breadth), random_(seed) {
    std::cout
        << "problem,decomposition,trip,rank,config,seconds,multiprocessors,clock,bandwidth,"
           "slowdown,"
           "threads,cluster,resident,true_registers,local_bytes,blocks,registers,shared_bytes,"
           "arithmetic,other_instructions,longest_thread,shared_traffic,table_traffic,barriers,"
           "convolves,fetches_from_cluster,large_radices,last_radix,real,in_place,l2_bytes";
    for (const char* side : {"input", "output"}) {
      for (const char* field :
           {"bytes", "warp_bytes", "warp_run", "tile_run", "warp_alignment", "reach"}) {
        std::cout << ',' << side << '_' << field;
      }
    }
    std::cout << '\n';
  }

  void add(const std::string& spelling) {
    const Limits& limits = gpu_->limits();
    for (const Subproblem& subproblem : subproblems_of(spelling, limits)) {
      for (const Candidate& candidate :
           search_decompositions(subproblem, limits, {breadth_.decompositions, 1500})) {
        for (std::size_t trip = 0; trip < candidate.configs.size(); ++trip) {
          int rank = 0;
          for (const KernelConfig& config : sample(candidate.configs[trip])) {
            trips_.push_back({twice(candidate.decomposition.trips[trip]), config});
            labels_.push_back(core::concat("\"", spelling, "\",", candidate.decomposition.name, ",",
                                           trip, ",", rank++));
          }
        }
      }
    }
    if (trips_.size() >= 6) flush();
  }

  void flush() {
    Handover handover(gpu_, Effort::tuned);
    const DeviceMemory tables = load_trips(handover, trips_);
    // NVRTC parses one kernel at a time, so many copies of this tool run at once and take turns.
    flock(lock_, LOCK_EX);
    for (std::size_t i = 0; i < trips_.size(); ++i) {
      // A kernel serves any batch, so it is timed on several, in L2 and past it.
      long long& size = trips_[i].problem.loops.back().size;
      const Extent own = size / 2;
      const double bytes = extent_bytes(trips_[i].problem) / 2;
      for (int step = own >= 64 ? -1 : 0;; ++step) {
        const double times = std::pow(growth, step);
        if (times * bytes >= std::max(3e8, 2 * bytes) ||
            std::max(1.0, std::round(times)) * bytes > array_bytes)
          break;
        size = times < 1 ? static_cast<Extent>(own * times) : own * std::lround(times);
        time(handover, trips_[i], labels_[i]);
      }
    }
    flock(lock_, LOCK_UN);
    trips_.clear();
    labels_.clear();
  }

 private:
  static constexpr double growth = 2.4;
  static constexpr std::size_t array_bytes = std::size_t{1100} << 20U;

  static double extent_bytes(const TripProblem& trip) {
    return static_cast<double>(std::max(trip.span(false) * trip.element_bytes(false),
                                        trip.span(true) * trip.element_bytes(true)));
  }

  /// The same trip on two copies of its arrays.
  static TripProblem twice(TripProblem trip) {
    Loop copies{.size = 2};
    copies.weights[input_offset] = trip.span(false);
    copies.weights[output_offset] = trip.span(true);
    order_loops(trip, copies);
    return trip;
  }

  void time(Handover& handover, LoadedTrip loaded, const std::string& label) {
    TripProblem& trip = loaded.problem;
    const bool in_place = trip.is_in_place();
    trip.input.place = {core::Buffer::input};
    trip.output.place = {core::Buffer::output};
    const Buffers buffers{{{arrays_[0].data()}}, {{arrays_[in_place ? 0 : 1].data()}}};
    // Any memory will do for a filter that the GPU would have computed.
    if (trip.pass == Pass::convolve) loaded.arguments.filter = arrays_[1].data();
    const int repeats = std::clamp(static_cast<int>(2e8 / trip.traffic(false)), 2, 12);
    const auto launch = [&](Stream stream, int times) {
      for (int i = 0; i < times; ++i) loaded.launch(handover, buffers, 0, 1, stream);
    };
    double seconds = 1;
    for (int round = 0; round < 2; ++round) {
      // While this runs, the host gets ahead with its launches.
      if (repeats > 4) gpu_->zero(arrays_[1].data(), array_bytes / 2, gpu_->planning_stream());
      launch(gpu_->planning_stream(), repeats > 4 ? 3 : 1);
      seconds = std::min(seconds, gpu_->seconds([&](Stream on) { launch(on, repeats); }) / repeats);
    }

    const KernelConfig& config = loaded.tuned->config();
    const ResourceUse use =
        resource_use(trip, config, access_of(trip, config, false), access_of(trip, config, true));
    const Limits& limits = gpu_->limits();
    print_row(label, name_of(config), seconds, limits.multiprocessors, limits.cycles_per_second,
              limits.bytes_per_second,
              trip.precision == Precision::f64 ? limits.double_slowdown : 1, config.tile.threads,
              config.tile.blocks, config.resident, loaded.tuned->get()->registers,
              loaded.tuned->get()->local_bytes, use.blocks, use.registers, use.shared_bytes,
              use.arithmetic, use.other_instructions, use.longest_thread, use.shared_traffic,
              use.table_traffic, use.barriers, use.convolves, use.fetches_from_cluster,
              use.large_radices, config.tile.digits[config.tile.stages - 1].radix, config.tile.real,
              in_place, limits.l2_bytes, use.input, use.output);
  }

  /// The model's choice, and then others at random. Shapes of tile are drawn first, so that the
  /// many variants of one do not crowd out the rest.
  std::vector<KernelConfig> sample(const std::vector<KernelConfig>& configs) {
    std::map<std::pair<int, int>, std::vector<KernelConfig>> by_shape;
    for (const KernelConfig& config : configs) {
      if (&config == configs.data() || config.seconds > 1.5 * configs.front().seconds) continue;
      const int kind = config.tile.blocks > 1 ? 0 : config.tile.stages;
      by_shape[{kind, config.tile.lines()}].push_back(config);
    }
    std::vector<KernelConfig> chosen{configs.front()};
    while (chosen.size() < breadth_.configs && !by_shape.empty()) {
      const auto shape = std::next(by_shape.begin(), static_cast<int>(random_() % by_shape.size()));
      std::vector<KernelConfig>& left = shape->second;
      const double draw = std::uniform_real_distribution<>()(random_);
      const auto drawn = left.begin() + static_cast<int>(draw * draw * draw * left.size());
      chosen.push_back(*drawn);
      left.erase(drawn);
      if (left.empty()) by_shape.erase(shape);
    }
    return chosen;
  }

  std::shared_ptr<Gpu> gpu_ = gpu::open(Device::cuda());
  DeviceMemory arrays_[2] = {gpu_->allocate(array_bytes), gpu_->allocate(array_bytes)};
  int lock_ = ::open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  Breadth breadth_;
  std::mt19937 random_;
  std::vector<LoadedTrip> trips_;
  std::vector<std::string> labels_;
};

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 3) {
    std::cerr
        << "usage: wingbeat-tune DECOMPOSITIONS CONFIGS SEED, or --dry DECOMPOSITIONS CONFIGS\n";
    return 2;
  }
  std::string spelling;
  if (arguments[0] == "--dry") {
    while (std::cin >> spelling) {
      print_ranking(spelling, {std::stoul(arguments[1]), std::stoul(arguments[2])});
    }
    return 0;
  }
  Tuner tuner({std::stoul(arguments[0]), std::stoul(arguments[1])}, std::stoul(arguments[2]));
  while (std::cin >> spelling) tuner.add(spelling);
  tuner.flush();
  return 0;
}

}  // namespace
}  // namespace wingbeat::gpu

int main(int count, char** arguments) {
  try {
    return wingbeat::gpu::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::cerr << "wingbeat-tune: " << error.what() << '\n';
    return 1;
  }
}
