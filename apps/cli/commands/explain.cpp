#include "cli/arguments/flags.hpp"
#include "cli/compute/giant.hpp"
#include "cli/report/console.hpp"
#include "cli/report/json.hpp"

namespace wingbeat::cli {
namespace {

void explain_giant(const Arguments& arguments) {
  const Problem problem = parse_problem(arguments.operands.front());
  const GiantOptions options = giant_options(plan_options(arguments), arguments.bytes(flag::memory),
                                             arguments.bytes(flag::device_memory));
  const std::string schedule = GiantTransform::preview(problem, options);
  print(!arguments.has(flag::json) ? schedule
                                   : Json::object({{"problem", problem.to_string()},
                                                   {"device", options.devices[0].to_string()},
                                                   {"schedule", schedule}})
                                         .dump());
}

void run_explain(const Arguments& arguments) {
  if (arguments.has(flag::memory) || arguments.has(flag::device_memory)) {
    explain_giant(arguments);
    return;
  }
  const Plan plan(parse_problem(arguments.operands.front()), plan_options(arguments));
  std::string recipe = plan.explain();
  if (!recipe.ends_with('\n')) recipe += '\n';
  print(!arguments.has(flag::json)
            ? recipe
            : Json::object({{"problem", plan.problem().to_string()},
                            {"device", plan.device().to_string()},
                            {"workspace_bytes", static_cast<Extent>(plan.workspace_bytes())},
                            {"table_bytes", static_cast<Extent>(plan.table_bytes())},
                            {"recipe", recipe}})
                  .dump());
}

}  // namespace

Command explain_command() {
  return {
      .name = "explain",
      .summary = "How a problem would be computed",
      .operands = "PROBLEM",
      .details =
          "Plans a problem, and prints its trips to memory. With --memory or --device-memory, it "
          "prints the trips from one file to another within those budgets. A PROBLEM is "
          "KIND:PRECISION:SHAPE, "
          "with a kind of c2c, r2c or c2r, a precision of f32 or f64, and a shape such as "
          "1080x1920. Further fields follow in any order, each after a colon: bCOUNT for a "
          "batch, axes=0,1, inverse, norm=ortho, inplace, istrides=1,3, ostrides=1,3, idist=N, "
          "odist=N, isplit and osplit.",
      .groups = {{"Flags",
                  {&flag::device, &flag::threads, &flag::memory, &flag::device_memory,
                   &flag::json}}},
      .examples = {{"wingbeat explain r2c:f32:1080x1920:b64", "See the plan for 64 real frames."},
                   {"wingbeat explain c2c:f64:10007 --device cuda",
                    "See how the GPU takes a prime length."}},
      .run = run_explain};
}

}  // namespace wingbeat::cli
