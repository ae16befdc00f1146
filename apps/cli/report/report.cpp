#include "cli/report/report.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "cli/arguments/flags.hpp"
#include "cli/report/answer_tables.hpp"
#include "cli/report/console.hpp"
#include "cli/report/units.hpp"

namespace wingbeat::cli {

void print_report(const Arguments& arguments, const Input& input, const Outputs& outputs,
                  const Report& report) {
  const auto& sampling = input.description().sampling;
  const auto& [device, plan_seconds, run_seconds] = report.timing;
  const Questions questions(arguments);
  const bool has_file = !outputs.result_path().empty();
  // Standard output was closed by a caller who wants only the files.
  const bool is_closed = (::fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY;
  if (is_closed && (has_file || !outputs.plot_path().empty())) return;
  if (arguments.has(flag::json)) {
    Json json = report.details;
    json.set("input", input.to_json());
    json.set("device", device.to_string());
    json.set("plan_seconds", plan_seconds);
    json.set("run_seconds", run_seconds);
    json.set("shape", report.shape);
    json.set("type", report.type);
    json.set("output", Json::unless_empty(outputs.result_path()));
    json.set("plot", Json::unless_empty(outputs.plot_path()));
    if (report.answers) {
      json.set("frequency_unit", frequency_unit(sampling));
      add_answers(json, *report.answers, questions);
    }
    print(json.dump());
    return;
  }
  std::string out = text("{}\n{} on {}: planned in {}, run in {}\n", input.summary(), report.work,
                         device.to_string(), formats::seconds_text(plan_seconds),
                         formats::seconds_text(run_seconds));
  if (report.answers) out += answers_text(*report.answers, questions, sampling);
  if (report.picture && !has_file) out += '\n' + report.picture();
  const std::string contents =
      text("{} values of {}", formats::shape_text(report.shape), report.type);
  if (has_file) {
    out += text("\nWrote {}: {}\n", formats::printable(outputs.result_path()), contents);
  } else if (!report.answers) {
    out += text("\nThe result is {}; keep it with -o FILE\n", contents);
  }
  if (!outputs.plot_path().empty()) {
    out += text("{}Drew {}\n", has_file ? "" : "\n", formats::printable(outputs.plot_path()));
  }
  print(out);
}

}  // namespace wingbeat::cli
