// wingbeat-bench: its command line.

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <system_error>

#include "bench/common/files.hpp"
#include "bench/common/machine.hpp"
#include "bench/compare/compare.hpp"
#include "bench/lifecycle/lifecycle.hpp"
#include "system/standard_streams.hpp"

namespace wingbeat::bench {
namespace {

constexpr int some_failed = 1;
constexpr int could_not_run = 2;

/// A flag that sets an option of every library.
CLI::Option* add_default(CLI::App& app, const std::string& flag, Fields& defaults,
                         const std::string& key, const std::string& help) {
  return app.add_option_function<std::string>(
      flag, [&defaults, key](const std::string& value) { defaults.set(key, value); }, help);
}

void add_library_flags(CLI::App& app, LibraryChoice& choice) {
  Fields& defaults = choice.defaults;
  app.add_option(
         "-L,--library", choice.names,
         "NAME[:KEY=VALUE]..., several with commas (default: all that run on the device).\n"
         "Names: " +
             join(installed_clients(), ", ") +
             ".\n"
             "Keys: label, path, env, device, threads, isa, effort, rigor, time_limit, wisdom")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_default(app, "-d,--device", defaults, "device",
              "cpu, gpu, acc, cuda:N, hip:N, opencl:N, or an ID that -l lists");
  app.add_option_function<int>(
         "-n,--ndevices,--threads",
         [&defaults](int threads) {
           defaults.set("threads", std::to_string(threads == 0 ? system::count_cores() : threads));
         },
         "CPU threads; 0 is every core (default: " + defaults.text("threads") + ")")
      ->check(CLI::Range(0, 65536));
  add_default(app, "--isa", defaults, "isa", "Hold the CPU libraries to this instruction set")
      ->check(CLI::IsMember({"avx2"}));
  add_default(app, "--effort", defaults, "effort", "Wingbeat's effort (default: estimate)")
      ->check(CLI::IsMember({"instant", "estimate", "measure"}));
  add_default(app, "--rigor", defaults, "rigor", "FFTW's rigor (default: measure)")
      ->check(CLI::IsMember({"estimate", "measure", "patient", "exhaustive", "wisdom"}));
  add_default(app, "--wisdom_sp", defaults, "wisdom_sp", "FFTW's wisdom for float")
      ->check(CLI::ExistingFile);
  add_default(app, "--wisdom_dp", defaults, "wisdom_dp", "FFTW's wisdom for double")
      ->check(CLI::ExistingFile);
  add_default(app, "--plan_timelimit", defaults, "time_limit",
              "Seconds that a measuring planner may take; -1 is its own default")
      ->check(CLI::Number);
  app.add_option("--timeout", choice.timeout_seconds,
                 "Seconds after which a silent worker counts as hung")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
}

void add_lifecycle_flags(CLI::App& app, LifecycleOptions& options) {
  options.libraries.defaults.set("threads", std::to_string(system::count_cores()));
  app.add_option("-e,--extent", options.extents, "Extents, such as 1024 or 64x64");
  app.add_option("-f,--file", options.extents_files, "Files of extents, one to a line");
  app.add_option("-r,--run-benchmarks", options.filters,
                 "A filter on Library/precision/extent/Variant, such as */float/*/Inplace_*");
  app.add_option("-o,--output", options.output, "The CSV; with several libraries, NAME.LABEL.csv")
      ->capture_default_str();
  app.add_option("-t,--add-tag", options.tag, "Text for the CSV's first line");
  app.add_option("--warmups", options.warmups, "Runs that do not count")
      ->check(CLI::Range(0, 1000000))
      ->capture_default_str();
  app.add_option("--runs", options.runs, "Runs that count")
      ->check(CLI::Range(1, 1000000))
      ->capture_default_str();
  app.add_option("--error-bound", options.error_bound,
                 "For the round trip (default: 1e-6 for float, 1e-15 for double)");
  app.add_flag("--resume", options.resume, "Continue an interrupted run");
  app.add_flag("-v,--verbose", options.verbose, "Also print each benchmark's means");
  add_library_flags(app, options.libraries);
}

void add_selection_flags(CLI::App& app, Selection& selection) {
  const auto add_list = [&](const char* flag, std::vector<std::string>& list, const char* help) {
    return app.add_option(flag, list, help)->allow_extra_args(false)->group("Problems");
  };
  app.add_option("problem", selection.problems, "Problems, such as r2c:f32:1080x1920:b64");
  add_list("-p,--problems", selection.files, "A file with lines of GROUP PROBLEM");
  app.add_option("--random", selection.random_seed, "Draw other sizes like these, from this seed")
      ->group("Problems");
  add_list("-g,--group", selection.groups, "Only these groups")->delimiter(',');
  add_list("-m,--match", selection.patterns, "Only what matches a pattern, such as 'r2c:*'")
      ->delimiter(',');
  add_list("--as", selection.variants, "Change each problem: inverse, c2r, inplace, single")
      ->delimiter(',');
  app.add_option("--batch-mib", selection.batch_mib, "Batch each problem to this much input")
      ->check(CLI::PositiveNumber)
      ->group("Problems");
  app.add_option("--max-mib", selection.most_mib, "Only problems with at most this much input")
      ->group("Problems");
  app.add_option("--skip", selection.skip, "Leave out the first few")->group("Problems");
  app.add_option("--every", selection.every, "Only every nth")
      ->check(CLI::PositiveNumber)
      ->group("Problems");
}

void add_summary_flags(CLI::App& app, SummaryOptions& options) {
  app.add_option("--best-of", options.best_of, "Labels of peers whose fastest makes one rival")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_flag("--best-round", options.best_round, "Compare best rounds in place of medians");
}

void add_timing_flags(CLI::App& app, TimingRules& rules) {
  const auto add = [&](const char* flag, auto& value, const char* help) {
    app.add_option(flag, value, help)->check(CLI::PositiveNumber)->group("Timing");
  };
  add("--turn-ms", rules.turn_ms, "Each library's turn (default: 4 on a CPU, 1 on a GPU)");
  add("--min-rounds", rules.min_rounds, "The fewest rounds (default: 5)");
  add("--max-rounds", rules.max_rounds, "The most rounds (default: 41)");
  add("--spread", rules.spread, "The interquartile range to reach (default: 0.03 of the median)");
  add("--seconds", rules.seconds, "The time to reach it in (default: 1 on a CPU, 0.2 on a GPU)");
  add("--energy", rules.energy_seconds, "Run each library for these seconds, and read its energy");
  app.add_flag("--launch", rules.launch, "Time each execution from the host, with its wait")
      ->group("Timing");
  app.add_flag("--overhead", rules.overhead, "Also time a bare loop, to measure the harness")
      ->group("Timing");
}

void add_compare_flags(CLI::App& app, CompareOptions& options) {
  options.libraries.defaults.set("threads", "1");
  add_library_flags(app, options.libraries);
  app.add_flag("--may-overwrite-input", options.may_overwrite_input,
               "Let out-of-place transforms use their input as workspace");
  app.add_option("--cache-dir", options.cache_directory, "Keep compiled kernels here across runs");
  app.add_option("--preplan", options.preplan, "Compile all kernels first, in this many processes")
      ->check(CLI::Range(0, 256));
  app.add_option("--cold-every", options.cold_every,
                 "With either of those or with wisdom, also plan every nth problem cold");
  app.add_option("--budget", options.budget_seconds, "Start no problem after these seconds");
  app.add_option("-o,--output", options.output, "The JSON results")->capture_default_str();
  app.add_option("--markdown", options.markdown, "Also write the tables to this file");
  app.add_flag("--resume", options.resume, "Keep the problems that the output already has");
  app.add_flag("-v,--verbose", options.verbose, "Also print each plan, and each failure's reason");
  add_summary_flags(app, options.summary);
  add_selection_flags(app, options.selection);
  add_timing_flags(app, options.timing);
}

struct TableOptions {
  std::vector<std::string> files;
  SummaryOptions summary;
  bool markdown = false;
  bool every_problem = false;
};

void print_tables(const TableOptions& options) {
  for (const auto& file : options.files) {
    const Results results = results_from_json(read_file(file), file);
    auto tables = summary_tables(results, options.summary);
    if (options.every_problem) tables.insert(tables.begin(), detail_table(results));
    std::puts((options.markdown ? to_markdown(tables) : to_text(tables)).c_str());
  }
}

void print_problems(const Selection& selection) {
  for (const auto& [group, transform] : select_problems(selection)) {
    std::printf("%-6s %s\n", group.c_str(), transform.to_string().c_str());
  }
}

struct ReportOptions {
  std::vector<std::string> files;
  std::string output = "report.html";
  std::string plots;
};

/// The report is a program of its own, so that measuring needs no Cairo.
[[noreturn]] void hand_over_to_report(const ReportOptions& options) {
  std::vector<std::string> words{(helper_directory() / "report").string(), options.output,
                                 options.plots};
  words.insert(words.end(), options.files.begin(), options.files.end());
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  execv(arguments[0], arguments.data());
  throw std::system_error(errno, std::generic_category(),
                          "cannot run " + words[0] + ", which is built where Cairo is found");
}

int run(int argc, char** argv) {
  CLI::App app{"Measures FFT libraries. With no command, it runs gearshifft's life cycle.",
               "wingbeat-bench"};
  app.set_version_flag("-V,--version", "wingbeat-bench " WINGBEAT_BENCH_VERSION);
  app.require_subcommand(0, 1);
  LifecycleOptions lifecycle;
  add_lifecycle_flags(app, lifecycle);
  const auto* devices =
      app.add_flag("-l,--list-devices")->description("List the libraries and their devices");
  const auto* benchmarks = app.add_flag("-b,--list-benchmarks")->description("List the benchmarks");

  CompareOptions comparison;
  auto* compare_command = app.add_subcommand(
      "compare", "Time steady-state execution, interleaved; the first library is the subject");
  add_compare_flags(*compare_command, comparison);

  Selection selection;
  auto* problems_command = app.add_subcommand("problems", "Print the problems that flags select");
  add_selection_flags(*problems_command, selection);

  TableOptions tables;
  auto* tables_command = app.add_subcommand("tables", "Print the tables of a comparison");
  tables_command->add_option("results", tables.files, "JSON files")->required();
  tables_command->add_flag("--markdown", tables.markdown, "As Markdown");
  tables_command->add_flag("--all", tables.every_problem, "With every problem");
  add_summary_flags(*tables_command, tables.summary);

  ReportOptions report;
  auto* report_command = app.add_subcommand("report", "Write one page of plots and tables");
  report_command->add_option("results", report.files, "JSON and CSV files")->required();
  report_command->add_option("-o,--output", report.output, "The page")->capture_default_str();
  report_command->add_option("--plots", report.plots, "Also save each plot here, as SVG and PNG");

  try {
    app.parse(argc, argv);
    // Before a command they would be taken, and have no effect.
    for (const auto* option : app.get_options()) {
      if (option->count() > 0 && !app.get_subcommands().empty()) {
        throw CLI::ValidationError(option->get_name(), "a command's flags come after its name");
      }
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : could_not_run;
  }

  if (*compare_command) return compare(comparison) ? 0 : some_failed;
  if (*report_command) hand_over_to_report(report);
  if (*problems_command) {
    print_problems(selection);
  } else if (*tables_command) {
    print_tables(tables);
  } else if (*devices) {
    list_devices(lifecycle);
  } else if (*benchmarks) {
    list_benchmarks(lifecycle);
  } else {
    return run_lifecycle(lifecycle) ? 0 : some_failed;
  }
  return 0;
}

}  // namespace
}  // namespace wingbeat::bench

int main(int argc, char** argv) {
  wingbeat::system::reserve_standard_descriptors();
  try {
    const int status = wingbeat::bench::run(argc, argv);
    wingbeat::system::flush_standard_output();
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "wingbeat-bench: %s\n", error.what());
    return wingbeat::bench::could_not_run;
  }
}
