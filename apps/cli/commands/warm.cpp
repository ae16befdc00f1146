#include <algorithm>

#include "cli/arguments/flags.hpp"
#include "cli/compute/workers.hpp"
#include "cli/report/console.hpp"
#include "cli/report/json.hpp"
#include "formats/table/lines.hpp"
#include "system/cores.hpp"

namespace wingbeat::cli {
namespace {

constexpr Flag gpu{flag::device.name, flag::device.value,
                   "cuda (the default), cuda:N, hip:N, opencl:N, auto or cpu."};
constexpr Flag jobs{"jobs", "N", "Plan this many at once. By default, one for each core, up to 8.",
                    "", 'j'};
constexpr Flag instant{
    "instant", "",
    "Compile general kernels, which serve every size: with no PROBLEM, all of them."};
/// Each process takes some of the GPU's memory for a context of its own.
constexpr int most_default_jobs = 8;

/// A problem for each general kernel of a transform, from the slowest to compile.
std::vector<std::string> instant_spellings() {
  return {"c2c:f32:17", "c2c:f64:17", "c2c:f32:2", "c2c:f64:2"};
}

std::vector<Problem> list_problems(const std::vector<std::string>& operands) {
  std::vector<Problem> list;
  const auto add = [&](const std::string& spelling) {
    const Problem problem = parse_problem(spelling);
    if (std::ranges::find(list, problem) == list.end()) list.push_back(problem);
  };
  for (const auto& operand : operands) {
    if (operand != "-") {
      add(operand);
      continue;
    }
    formats::Lines lines(formats::file_bytes("-"));
    while (const auto line = lines.next()) {
      const auto spelling = formats::trim(line->substr(0, line->find('#')));
      if (!spelling.empty()) add(std::string(spelling));
    }
  }
  if (list.empty()) throw UsageError("standard input lists no problem");
  return list;
}

void run_warm(const Arguments& arguments) {
  PlanOptions options = plan_options(arguments, Device::cuda());
  options.effort = arguments.has(instant) ? Effort::instant : Effort::tuned;
  if (!arguments.has(instant) && arguments.operands.empty()) {
    throw UsageError("warm needs a PROBLEM, or --instant");
  }
  const Extent workers = arguments.integer(jobs, 1, 1024)
                             .value_or(std::clamp(system::count_cores(), 1, most_default_jobs));
  const auto list =
      list_problems(arguments.operands.empty() ? instant_spellings() : arguments.operands);
  const Stopwatch watch;
  // NVRTC compiles one kernel at a time in a process, however many threads call it.
  const auto outcomes = run_in_processes("planning", list.size(), workers, [&](std::size_t i) {
    return Plan(list[i], options).device().to_string();
  });
  const auto has_failed = [](const Outcome& outcome) { return !outcome.succeeded; };
  const auto planned = std::ranges::find_if_not(outcomes, has_failed);
  // A missing device is one error, not one for each problem.
  if (planned == outcomes.end()) throw Error(outcomes.front().message);
  const std::string& device = planned->message;

  std::string out;
  Json problems = Json::array();
  for (std::size_t i = 0; i < list.size(); ++i) {
    const auto& [succeeded, message, seconds] = outcomes[i];
    if (succeeded) {
      out += text("{:>10}  {}\n", formats::seconds_text(seconds), list[i].to_string());
    } else {
      complain(text("{}: {}", list[i].to_string(), message));
    }
    problems.push(Json::object({{"problem", list[i].to_string()},
                                {"seconds", seconds},
                                {"error", succeeded ? Json() : Json(message)}}));
  }
  const auto failed = std::ranges::count_if(outcomes, has_failed);
  out += text("Planned {} on {} in {}\n", formats::count_text(std::ssize(list) - failed, "problem"),
              device, formats::seconds_text(watch.seconds()));
  print(arguments.has(flag::json)
            ? Json::object({{"device", device}, {"problems", problems}}).dump()
            : out);
  if (failed > 0) throw Error(text("{} of {} could not be planned", failed, list.size()));
}

}  // namespace

Command warm_command() {
  return {
      .name = "warm",
      .summary = "Compile the GPU kernels of some problems ahead of their use",
      .operands = "[PROBLEM]...",
      .details =
          "Plans the problems in parallel, which leaves their kernels in the cache on disk, so "
          "that a later program plans them without compiling. 'wingbeat explain --help' shows "
          "how a PROBLEM is spelled; - reads one from each line of standard input.",
      .groups = {{"Flags", {&gpu, &instant, &jobs, &flag::json}}},
      .examples = {{"wingbeat warm c2c:f32:4096:b1024 r2c:f32:1080x1920", "Prepare two problems."},
                   {"wingbeat warm - < problems.txt", "Prepare a list; # starts a comment."},
                   {"wingbeat warm --instant", "Prepare a build that lacks the general kernels."}},
      .run = run_warm};
}

}  // namespace wingbeat::cli
