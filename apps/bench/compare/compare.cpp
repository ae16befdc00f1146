#include "bench/compare/compare.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <ctime>

#include "bench/common/files.hpp"
#include "bench/common/machine.hpp"
#include "bench/common/tasks.hpp"
#include "bench/harness/progress.hpp"

namespace wingbeat::bench {
namespace {

namespace fs = std::filesystem;

void print(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

Library with_caches(Library library, const fs::path& directory) {
  const std::string own = fs::absolute(directory).string();
  library.options.set("cache", own);
  library.environment.emplace("WINGBEAT_CACHE_DIR", own + "/wingbeat");
  library.environment.emplace("CUDA_CACHE_PATH", own + "/cuda");
  library.environment.emplace("POCL_CACHE_DIR", own + "/pocl");
  return library;
}

Library without_wisdom(Library library) {
  Fields::Map options = library.options.entries();
  std::erase_if(options, [](const auto& option) { return option.first.starts_with("wisdom"); });
  library.options = Fields(options);
  return library;
}

class Comparison {
 public:
  explicit Comparison(const CompareOptions& options)
      : options_(options), problems_(select_problems(options.selection)) {
    for (auto& problem : problems_) {
      problem.transform.may_overwrite_input = options.may_overwrite_input;
    }
    start_workers();
    describe_run();
    if (options.resume && fs::exists(options.output)) resume();
    // A wrong label or path should cost nothing but this moment.
    summary_tables(results_, options.summary);
    if (!options.markdown.empty()) append_to_file(options.markdown, "");
    replace_file(options.output, to_json(results_));
  }

  bool run() {
    for (const auto& worker : workers_) preplan(*worker);
    Progress progress(problems_.size());
    for (std::size_t i = 0; i < problems_.size(); ++i) {
      if (is_over_budget()) {
        print("Stopped at the budget, with " + std::to_string(problems_.size() - i) +
              " problems left; --resume continues.\n");
        break;
      }
      Row row = run_contest(problems_[i], workers_, options_.timing);
      sort_out_plan_times(row, options_.cold_every > 0 && i % options_.cold_every == 0);
      results_.rows.push_back(row);
      replace_file(options_.output, to_json(results_));
      progress.finish_step(row_text(row, results_.libraries));
      if (options_.verbose) print_details(row);
    }

    const auto tables = summary_tables(results_, options_.summary);
    print(to_text(tables));
    if (!options_.markdown.empty()) replace_file(options_.markdown, to_markdown(tables));
    for (const auto& worker : workers_) worker->close();
    return std::ranges::none_of(results_.rows, [](const Row& row) {
      return std::ranges::any_of(row.measurements, [](const Measurement& measurement) {
        return measurement.status == Status::wrong || measurement.status == Status::failed;
      });
    });
  }

 private:
  bool is_over_budget() const {
    return options_.budget_seconds && clock_.seconds() > *options_.budget_seconds;
  }

  /// OpenCL on a CPU is left for those who ask: it is slow, and compiles for each problem.
  bool runs_on_device(const Library& library) const {
    const Fields description = probe(library);
    const std::string device = options_.libraries.defaults.text("device", "cpu");
    const std::string backend = backend_named(device);
    if (!backend.empty()) return description.text("backend") == backend;
    return device == "cpu" ? description.text("backend") == "host"
                           : description.text("device_type") == "gpu";
  }

  void start_workers() {
    for (const auto& library : parse_libraries(options_.libraries)) {
      if (options_.libraries.names.empty() && !runs_on_device(library)) continue;
      // Apart, or the first plans of one library would warm those of another.
      const fs::path caches = options_.cache_directory.empty()
                                  ? scratch_.path() / std::to_string(workers_.size())
                                  : fs::path(options_.cache_directory);
      workers_.push_back(std::make_unique<WorkerProcess>(with_caches(library, caches)));
      workers_.back()->launch();
    }
    for (const auto& worker : workers_) {
      if (worker->is_available()) continue;
      print(worker->library().label + " is not available: " + worker->description().text("error") +
            "\n");
    }
    if (std::ranges::none_of(workers_, [](const auto& worker) { return worker->is_available(); })) {
      throw std::runtime_error("no library can run here; wingbeat-bench -l says why");
    }
  }

  void describe_run() {
    results_.machine = describe_machine();
    results_.settings.set("benchmark_version", WINGBEAT_BENCH_VERSION)
        .set("unix_time", std::to_string(std::time(nullptr)))
        .set_number("launch", options_.timing.launch ? 1 : 0)
        .set_number("may_overwrite_input", options_.may_overwrite_input ? 1 : 0)
        .set_number("spread_target", options_.timing.spread);
    for (const auto& worker : workers_) {
      results_.libraries.push_back(
          Fields(worker->description()).set("label", worker->library().label));
    }
  }

  /// Keeps the rows of the output file, which must come from the same contest.
  void resume() {
    Results earlier = results_from_json(read_file(options_.output), options_.output);
    const auto identity = [](const Results& results) {
      std::vector<std::string> parts{results.settings.text("launch"),
                                     results.settings.text("may_overwrite_input")};
      for (const auto& library : results.libraries) {
        for (const char* key :
             {"label", "version", "device", "instruction_set", "rigor", "threads"}) {
          parts.push_back(library.text(key));
        }
      }
      return parts;
    };
    if (identity(earlier) != identity(results_)) {
      throw std::runtime_error(options_.output + " is of other libraries, devices or settings; " +
                               "repeat its flags, or choose another --output");
    }
    results_.rows = std::move(earlier.rows);
    std::erase_if(problems_, [&](const ListedProblem& problem) {
      return std::ranges::any_of(results_.rows, [&](const Row& row) {
        return row.problem.group == problem.group &&
               row.problem.transform.to_string() == problem.transform.to_string();
      });
    });
  }

  /// A planner that measures must have the device to itself.
  bool is_preplanned(WorkerProcess& worker) const {
    return options_.preplan > 0 && worker.description().has("disk_cache") &&
           worker.description().text("rigor") != "measure";
  }

  void preplan(WorkerProcess& timed) {
    if (!is_preplanned(timed)) return;
    const system::Stopwatch clock;
    std::atomic<std::size_t> next = 0;
    const Index processes = std::min<Index>(options_.preplan, std::ssize(problems_));
    run_tasks(processes, processes, [&](Index) {
      WorkerProcess worker(timed.library());
      for (std::size_t i = next++; i < problems_.size() && !is_over_budget(); i = next++) {
        try {
          worker.call("plan", request_for(problems_[i].transform));
        } catch (const std::exception&) {
          // The timed worker will meet the same fault, and it is recorded then.
        }
      }
    });
    print("Planned ahead for " + timed.library().label + " in " + duration_text(clock.seconds()) +
          ".\n");
  }

  /// A first plan that had help from the disk was not cold.
  void sort_out_plan_times(Row& row, bool plan_cold) {
    cold_workers_.resize(workers_.size());
    for (std::size_t i = 0; i < workers_.size(); ++i) {
      WorkerProcess& worker = *workers_[i];
      const bool kept = !options_.cache_directory.empty() && worker.description().has("disk_cache");
      if (!kept && !is_preplanned(worker) && !worker.description().has("wisdom")) continue;
      Measurement& measurement = row.measurements[i];
      std::swap(measurement.cold_plan_seconds, measurement.cached_plan_seconds);
      if (!plan_cold || measurement.status != Status::ok) continue;

      if (!cold_workers_[i]) {
        Library library = without_wisdom(worker.library());
        for (const char* name : {"WINGBEAT_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"}) {
          library.environment.erase(name);
        }
        cold_workers_[i] = std::make_unique<WorkerProcess>(
            with_caches(library, scratch_.path() / ("cold" + std::to_string(i))));
      }
      try {
        measurement.cold_plan_seconds =
            cold_workers_[i]->call("plan", request_for(row.problem.transform)).number("seconds");
      } catch (const WorkerError& error) {
        measurement.message = std::string("no cold plan: ") + error.what();
      }
    }
  }

  void print_details(const Row& row) const {
    for (std::size_t i = 0; i < workers_.size(); ++i) {
      const Measurement& measurement = row.measurements[i];
      for (const auto& line : split(measurement.message + "\n" + measurement.explain, "\n")) {
        if (!line.empty()) print("    " + workers_[i]->library().label + ": " + line + "\n");
      }
    }
  }

  const CompareOptions& options_;
  system::Stopwatch clock_;
  ProblemList problems_;
  TemporaryDirectory scratch_;
  Workers workers_;
  Workers cold_workers_;
  Results results_;
};

}  // namespace

bool compare(const CompareOptions& options) { return Comparison(options).run(); }

}  // namespace wingbeat::bench
