#include "bench/lifecycle/lifecycle.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>

#include "bench/common/files.hpp"
#include "bench/common/machine.hpp"
#include "bench/compare/table.hpp"
#include "bench/harness/progress.hpp"
#include "bench/harness/worker.hpp"
#include "bench/lifecycle/benchmarks.hpp"
#include "bench/lifecycle/csv.hpp"

namespace wingbeat::bench {
namespace {

namespace fs = std::filesystem;

constexpr int csv_version = 1;

std::vector<Transform> all_benchmarks(const LifecycleOptions& options) {
  std::vector<Shape> shapes;
  for (const auto& file : options.extents_files) {
    for_each_entry(file, [&](std::string_view entry) { shapes.push_back(parse_extents(entry)); });
  }
  for (const auto& text : options.extents) shapes.push_back(parse_extents(text));
  if (options.extents.empty() && options.extents_files.empty()) {
    shapes = {{32}, {32, 32}, {32, 32, 32}};
  }
  return benchmarks_for(shapes);
}

/// A library, and the benchmarks that the filter selects for it.
struct Suite {
  Library library;
  std::string name;
  std::vector<Transform> benchmarks;
  bool is_available = true;
};

std::vector<Suite> choose_suites(const LifecycleOptions& options) {
  const auto benchmarks = all_benchmarks(options);
  const std::string device = options.libraries.defaults.text("device");
  const std::string backend = backend_named(device);
  std::vector<Suite> suites;
  for (const auto& library : parse_libraries(options.libraries)) {
    const Fields description = probe(library);
    const bool is_available = !description.has("error");
    const bool is_elsewhere =
        !backend.empty()
            ? description.text("backend") != backend
            : !device.empty() && (description.text("device_type") == "cpu") != (device == "cpu");
    if (options.libraries.names.empty() && (!is_available || is_elsewhere)) continue;
    if (!is_available) {
      std::fprintf(stderr, "wingbeat-bench: %s is not available: %s\n", library.label.c_str(),
                   description.text("error").c_str());
    }
    Suite suite{library, description.text("library"), {}, is_available};
    for (const auto& transform : benchmarks) {
      if (suite.is_available &&
          is_selected(benchmark_name(suite.name, transform), options.filters)) {
        suite.benchmarks.push_back(transform);
      }
    }
    if (!suite.benchmarks.empty() || !suite.is_available) suites.push_back(suite);
  }
  if (std::ranges::none_of(suites, &Suite::is_available)) {
    throw std::invalid_argument(
        "there is no benchmark to run; -l lists the libraries, and -b the names that -r selects");
  }
  return suites;
}

/// gearshifft's viewer knows three first lines: by `CUDA`, by `ClFFT` and by `PlanRigor`.
std::vector<std::string> device_cells(const Fields& client) {
  std::vector<std::string> cells;
  const auto add = [&](const std::string& key, const std::string& value) {
    cells.push_back(csv_text(key));
    cells.push_back(parse_number(value) ? value : csv_text(value));
  };
  if (client.text("backend") == "cuda") {
    cells.push_back(csv_text(client.text("device")));
    add("CC", client.text("compute_capability"));
    add("PCI Bus ID", client.text("pci_bus"));
    add("PCI Device ID", client.text("pci_device"));
    add("Multiprocessors", client.text("multiprocessors"));
    add("Memory [MiB]", client.text("memory_mib"));
    add("MemoryFree [MiB]", client.text("free_memory_mib"));
    add("HostMemory [MiB]", std::to_string(system::physical_memory_bytes() >> 20U));
    add("ECC enabled", client.text("ecc"));
    add("MemClock [MHz]", client.text("memory_clock_mhz"));
    add("GPUClock [MHz]", client.text("clock_mhz"));
    add("CUDA Runtime", client.text("cuda_runtime"));
    add(client.text("library") == "CuFFT" ? "cufft" : "LibraryVersion", client.text("version"));
    if (client.has("rigor")) add("Effort", client.text("rigor"));
    return cells;
  }
  add("SupportedThreads", std::to_string(system::count_cores()));
  add("UsedThreads", client.text("threads", "1"));
  add("TotalMemory", std::to_string(system::physical_memory_bytes()));
  add("PlanRigor", client.text("rigor", "none"));
  add("PlanTimeLimit [s]", client.text("time_limit", "None"));
  add("Device", client.text("device"));
  add("DeviceType", client.text("device_type"));
  add("LibraryVersion", client.text("version"));
  return cells;
}

std::string context_line(const Fields& client, const std::string& label,
                         const LifecycleOptions& options) {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> local{};
  ctime_r(&now, local.data());
  auto cells = device_cells(client);
  const auto add = [&](const char* key, const std::string& cell) {
    cells.insert(cells.end(), {csv_text(key), cell});
  };
  add("Label", csv_text(label));
  add("LibraryFile", csv_text(client.text("file")));
  add("InstructionSet", csv_text(client.text("instruction_set")));
  add("FormatVersion", std::to_string(csv_version));
  add("NumberWarmups", std::to_string(options.warmups));
  add("NumberWarmRuns", std::to_string(options.runs));
  add("NumberTotalRuns", std::to_string(options.warmups + options.runs));
  add("ErrorBound", csv_number(options.error_bound));
  add("CurrentTime", std::to_string(now));
  add("CurrentTimeLocal", csv_text(std::string(trim(local.data()))));
  add("Hostname", csv_text(describe_machine().text("hostname")));
  add("gearshifft", csv_text("wingbeat-bench " WINGBEAT_BENCH_VERSION));
  add("tag", csv_text(options.tag));
  return join(cells, ",");
}

/// One library's benchmarks. Rows go to `OUTPUT~` as they finish, and are sorted at the end.
class SuiteRun {
 public:
  SuiteRun(const Suite& suite, const LifecycleOptions& options, const fs::path& output)
      : suite_(suite),
        options_(options),
        worker_(suite.library),
        output_(output),
        journal_(output.string() + "~") {
    if (!worker_.is_available()) throw std::runtime_error(worker_.description().text("error"));
    file_.context = context_line(worker_.description(), suite.library.label, options);
    file_.create_ms = worker_.description().number("context_seconds") * 1e3;
    if (options.resume) resume(fs::exists(journal_) ? journal_ : output_);
    replace_file(journal_, to_csv(file_));
  }

  bool run(Progress& progress) {
    for (const auto& transform : suite_.benchmarks) {
      const std::string name = benchmark_name(suite_.name, transform);
      const bool done = std::ranges::any_of(file_.runs, [&](const CsvRow& run) {
        return benchmark_name(run.library, run.transform) == name;
      });
      if (done) {
        progress.skip_step();
        continue;
      }
      const auto runs = run_benchmark(transform);
      std::string rows;
      for (const auto& run : runs) rows += csv_row(run);
      append_to_file(journal_, rows);
      file_.runs.insert(file_.runs.end(), runs.begin(), runs.end());
      progress.finish_step(name + outcome_text(runs));
    }
    file_.destroy_ms = worker_.close() * 1e3;
    sort_runs(file_.runs);
    replace_file(output_, to_csv(file_));
    fs::remove(journal_);
    std::printf("Wrote %s\n", output_.c_str());
    return std::ranges::none_of(file_.runs, [](const CsvRow& run) {
      return run.has_failed() && !run.outcome.starts_with(unsupported);
    });
  }

 private:
  static constexpr std::string_view unsupported = "Unsupported: ";

  int total_runs() const { return options_.warmups + options_.runs; }

  /// Keeps each benchmark whose rows are all there.
  void resume(const fs::path& path) {
    if (!fs::exists(path)) return;
    std::string text = read_file(path);
    text.erase(text.rfind('\n') + 1);
    const RunFile earlier = parse_csv(text, path.string());
    const Fields then = earlier.context_fields();
    const Fields now = file_.context_fields();
    for (const char* key : {"Label", "Device", "LibraryFile", "PlanRigor", "Effort", "UsedThreads",
                            "NumberWarmups", "NumberWarmRuns", "ErrorBound"}) {
      if (then.text(key) != now.text(key)) {
        throw std::runtime_error(path.string() + " has " + key + " " + then.text(key) + ", not " +
                                 now.text(key) + "; repeat its flags, or choose another --output");
      }
    }
    std::map<Index, int> rows;
    for (const auto& run : earlier.runs) ++rows[run.id];
    for (const auto& run : earlier.runs) {
      if (rows[run.id] != total_runs()) continue;
      file_.runs.push_back(run);
      next_id_ = std::max(next_id_, run.id + 1);
    }
  }

  std::vector<CsvRow> run_benchmark(const Transform& transform) {
    std::vector<CsvRow> runs;
    bool failed = false;
    for (int i = 0; i < total_runs(); ++i) {
      CsvRow run{suite_.name, transform.is_double ? "double" : "float",
                 transform,   i,
                 next_id_,    failed ? "Skipped" : i < options_.warmups ? "Warmup" : "Success"};
      if (!failed) measure(run);
      failed = failed || run.has_failed();
      runs.push_back(run);
    }
    ++next_id_;
    return runs;
  }

  void measure(CsvRow& run) {
    const double by_precision = run.transform.is_double ? 1e-15 : 1e-6;
    const double bound = options_.error_bound < 0 ? by_precision : options_.error_bound;
    try {
      const Fields answer =
          worker_.call("round_trip", request_for(run.transform).set_number("error_bound", bound));
      for (std::size_t column = 0; column < column_count; ++column) {
        run.values[column] = answer.number(column_names[column]);
      }
      if (!(run.values[error_deviation] <= bound)) {
        run.outcome = "mismatches=" + csv_number(run.values[error_mismatches]) +
                      " deviation=" + csv_number(run.values[error_deviation]) +
                      " errorbound=" + csv_number(bound);
      }
    } catch (const WorkerError& error) {
      run.outcome = std::string(error.is_unsupported() ? unsupported : "Failed: ") + error.what();
    }
  }

  std::string outcome_text(const std::vector<CsvRow>& runs) const {
    const auto failure = std::ranges::find_if(runs, &CsvRow::has_failed);
    if (failure != runs.end()) return ": " + failure->outcome;
    std::array<double, column_count> means{};
    for (const auto& run : runs) {
      for (std::size_t column = 0; column < column_count && run.outcome == "Success"; ++column) {
        means[column] += run.values[column] / options_.runs;
      }
    }
    std::string text = ": " + duration_text(means[time_forward] * 1e-3) + " forward, " +
                       duration_text(means[time_total] * 1e-3) + " in all";
    for (std::size_t column = 0; column < column_count && options_.verbose; ++column) {
      text += std::string("\n    ") + column_names[column] + ": " + csv_number(means[column]);
    }
    return text;
  }

  const Suite& suite_;
  const LifecycleOptions& options_;
  WorkerProcess worker_;
  fs::path output_;
  fs::path journal_;
  RunFile file_;
  Index next_id_ = 0;
};

}  // namespace

bool run_lifecycle(const LifecycleOptions& options) {
  const auto suites = choose_suites(options);
  std::size_t steps = 0;
  for (const auto& suite : suites) steps += suite.benchmarks.size();
  Progress progress(steps);
  bool passed = true;
  for (const auto& suite : suites) {
    // The first line of a CSV describes one library on one device.
    fs::path output = options.output;
    if (suites.size() > 1) {
      output.replace_extension(join(split(suite.library.label, "/"), "-") +
                               output.extension().string());
      if (!fs::path(options.output).has_extension()) output += ".csv";
    }
    passed = suite.is_available && SuiteRun(suite, options, output).run(progress) && passed;
  }
  return passed;
}

void list_benchmarks(const LifecycleOptions& options) {
  for (const auto& suite : choose_suites(options)) {
    for (const auto& transform : suite.benchmarks) {
      std::puts(benchmark_name(suite.name, transform).c_str());
    }
  }
}

void list_devices(const LifecycleOptions& options) {
  for (const auto& library : parse_libraries(options.libraries)) {
    WorkerProcess worker(library);
    const Fields& client = worker.description();
    if (!worker.is_available()) {
      std::printf("%s: not available: %s\n", library.label.c_str(), client.text("error").c_str());
      continue;
    }
    std::printf("%s: version %s, %s\n", library.label.c_str(), client.text("version").c_str(),
                client.text("file").c_str());
    for (const auto& line : split(trim(worker.call("devices").text("devices")), "\n")) {
      std::printf("    %s\n", line.c_str());
    }
  }
}

}  // namespace wingbeat::bench
