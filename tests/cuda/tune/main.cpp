// wingbeat-tune: a developer's tool, which times a sample of the designs that the CUDA planner
// could choose. tools/fit_gpu_cost.py fits the cost model to its output.
//
//   wingbeat-tune ROUTES DESIGNS SEED < PROBLEMS     one line of CSV for each kernel
//   wingbeat-tune --dry ROUTES DESIGNS < PROBLEMS    the model's ranking for an H100, with no GPU

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "cuda/measure.hpp"
#include "cuda/planner/cost.hpp"
#include "cuda/planner/legs.hpp"
#include "cuda/registry.hpp"
#include "emulator/architectures.hpp"

namespace wingbeat::cuda {
namespace {

std::vector<Leg> legs_of(const std::string& spelling, const Limits& limits) {
  return cut_into_legs(core::lay_out(Problem::parse(spelling)).geometry, {}, limits);
}

void print_ranking(const std::string& spelling, Breadth breadth) {
  const Limits limits = emulator::limits_of(90);
  const auto start = std::chrono::steady_clock::now();
  std::vector<Candidate> candidates;
  for (const Leg& leg : legs_of(spelling, limits)) {
    for (Candidate& found : search_routes(leg, limits, breadth))
      candidates.push_back(std::move(found));
  }
  const std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
  for (const Candidate& candidate : candidates) {
    std::cout << spelling << ' ' << static_cast<int>(spent.count()) << "us "
              << candidate.route.name;
    for (const std::vector<Design>& designs : candidate.designs) {
      std::cout << " |";
      for (const Design& design : designs) {
        std::cout << ' ' << name_of(design) << '*' << design.resident << '='
                  << static_cast<int>(design.seconds * 1e6);
      }
    }
    std::cout << '\n';
  }
}

std::ostream& operator<<(std::ostream& out, const Access& access) {
  return out << access.bytes << ',' << access.warp_bytes << ',' << access.warp_run << ','
             << access.tile_run << ',' << access.warp_alignment << ',' << access.tile_alignment
             << ',' << access.reach;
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
        << "problem,route,job,rank,design,seconds,multiprocessors,clock,bandwidth,slowdown,"
           "threads,cluster,resident,true_registers,local_bytes,blocks,registers,shared_bytes,"
           "arithmetic,other_instructions,longest_thread,shared_traffic,table_traffic,barriers,"
           "fetches_from_cluster,real";
    for (const char* side : {"input", "output"}) {
      for (const char* field : {"bytes", "warp_bytes", "warp_run", "tile_run", "warp_alignment",
                                "tile_alignment", "reach"}) {
        std::cout << ',' << side << '_' << field;
      }
    }
    std::cout << '\n';
  }

  void add(const std::string& spelling) {
    for (const Leg& leg : legs_of(spelling, gpu_->limits())) {
      for (const Candidate& candidate :
           search_routes(leg, gpu_->limits(), {breadth_.routes, 1500})) {
        for (std::size_t job = 0; job < candidate.designs.size(); ++job) {
          int rank = 0;
          for (const Design& design : sample(candidate.designs[job])) {
            trips_.push_back({candidate.route.jobs[job], design});
            labels_.push_back(
                core::concat("\"", spelling, "\",", candidate.route.name, ",", job, ",", rank++));
          }
        }
      }
    }
    if (trips_.size() >= 6) flush();
  }

  void flush() {
    const DeviceMemory tables = compile_trips(*gpu_, trips_);
    // NVRTC parses one kernel at a time, so many copies of this tool run at once and take turns.
    flock(lock_, LOCK_EX);
    for (std::size_t i = 0; i < trips_.size(); ++i) {
      const Job& job = trips_[i].job;
      const Design& design = trips_[i].design;
      const Demand demand =
          demand_of(job, design, access_of(job, design, false), access_of(job, design, true));
      const Limits& limits = gpu_->limits();
      print_row(labels_[i], name_of(design), stopwatch_.seconds(trips_[i]), limits.multiprocessors,
                limits.cycles_per_second, limits.bytes_per_second,
                job.precision == Precision::f64 ? limits.double_slowdown : 1, design.tile.threads,
                design.tile.blocks, design.resident, trips_[i].kernel->registers(),
                trips_[i].kernel->local_bytes(), demand.blocks, demand.registers,
                demand.shared_bytes, demand.arithmetic, demand.other_instructions,
                demand.longest_thread, demand.shared_traffic, demand.table_traffic, demand.barriers,
                demand.fetches_from_cluster, design.tile.real, demand.input, demand.output);
    }
    flock(lock_, LOCK_UN);
    trips_.clear();
    labels_.clear();
  }

 private:
  /// The model's choice, and then others at random. Shapes of tile are drawn first, so that the
  /// many variants of one do not crowd out the rest.
  std::vector<Design> sample(const std::vector<Design>& designs) {
    std::map<std::pair<int, int>, std::vector<Design>> by_shape;
    for (const Design& design : designs) {
      if (&design == designs.data() || design.seconds > 1.3 * designs.front().seconds) continue;
      const int kind = design.tile.blocks > 1 ? 0 : design.tile.stages;
      by_shape[{kind, design.tile.lines()}].push_back(design);
    }
    std::vector<Design> chosen{designs.front()};
    while (chosen.size() < breadth_.designs && !by_shape.empty()) {
      const auto shape = std::next(by_shape.begin(), static_cast<int>(random_() % by_shape.size()));
      std::vector<Design>& left = shape->second;
      const double draw = std::uniform_real_distribution<>()(random_);
      const auto drawn = left.begin() + static_cast<int>(draw * draw * draw * left.size());
      chosen.push_back(*drawn);
      left.erase(drawn);
      if (left.empty()) by_shape.erase(shape);
    }
    return chosen;
  }

  std::shared_ptr<Gpu> gpu_ = gpu_engine(0).gpu();
  ContextScope scope_{gpu_->context()};
  Stopwatch stopwatch_{*gpu_};
  int lock_ = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  Breadth breadth_;
  std::mt19937 random_;
  std::vector<CompiledTrip> trips_;
  std::vector<std::string> labels_;
};

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 3) {
    std::cerr << "usage: wingbeat-tune ROUTES DESIGNS SEED, or --dry ROUTES DESIGNS\n";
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
}  // namespace wingbeat::cuda

int main(int count, char** arguments) {
  try {
    return wingbeat::cuda::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::cerr << "wingbeat-tune: " << error.what() << '\n';
    return 1;
  }
}
