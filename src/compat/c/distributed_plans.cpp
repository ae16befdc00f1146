#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include <wingbeat/mpi.hpp>

#include "compat/c/boundary.hpp"
#include "distributed/ranks/communicator.hpp"

using namespace wingbeat;
using namespace wingbeat::c;

struct wingbeat_mpi_plan {  // NOLINT(readability-identifier-naming): the name is C's.
  /// A rank that returned early from a bad argument would leave the others waiting, so they agree
  /// on C's arguments before the plan sees them.
  distributed::OwnedCommunicator communicator;
  std::optional<mpi::Plan> value;
  ElementType input_type{};
  ElementType output_type{};
  std::string explanation;
};

namespace {

MPI_Comm communicator_of(int handle) {
  // Without MPI no handle can be looked up, and `duplicate` says that it is not running.
  if (!distributed::mpi_is_running()) return MPI_COMM_NULL;
  const MPI_Comm communicator = MPI_Comm_f2c(handle);  // NOLINT(misc-misplaced-const)
  if (communicator != MPI_Comm{}) return communicator;
  throw InvalidArgument(
      core::concat("the communicator ", handle, " does not exist; give MPI_Comm_c2f(comm)"));
}

mpi::Box box_of(const wingbeat_mpi_box& box) {
  if (box.axes < 0 || box.axes > WINGBEAT_MPI_BOX_AXES) {
    throw InvalidArgument(core::concat("a box has ", box.axes, " axes; give it the problem's"));
  }
  std::vector<int> order(box.order, box.order + box.axes);
  if (std::ranges::count(order, 0) == box.axes) order.clear();
  return {{box.begin, box.begin + box.axes}, {box.end, box.end + box.axes}, order};
}

mpi::PlanOptions options_of(const wingbeat_mpi_options* given) {
  if (given == nullptr) return {};
  check_struct_bytes(*given, "WINGBEAT_MPI_OPTIONS_INIT");
  return {
      .device = Device::parse(required(given->device, "device")),
      .effort = choice(given->effort, Effort::tuned, "effort"),
      .decomposition = choice(given->decomposition, mpi::Decomposition::pencils, "decomposition"),
      .exchange = choice(given->exchange, mpi::Exchange::shared_window, "exchange"),
      .chunks = given->chunks,
      .middle_ranks = given->middle_ranks,
      .tolerance = given->tolerance,
      .threads = given->threads,
      .time_limit = std::chrono::duration<double>(given->time_limit_seconds),
      .gpu_aware = given->gpu_aware != 0,
      .device_memory = given->device_memory};
}

}  // namespace

wingbeat_status wingbeat_mpi_plan_create(wingbeat_mpi_plan** plan, const wingbeat_problem* problem,
                                         const wingbeat_mpi_box* input,
                                         const wingbeat_mpi_box* output, int communicator,
                                         const wingbeat_mpi_options* options) {
  if (plan != nullptr) *plan = nullptr;
  return guarded([&] {
    distributed::OwnedCommunicator own = distributed::duplicate(communicator_of(communicator));
    const distributed::Communicator world(own.get());
    std::unique_ptr<wingbeat_mpi_plan> made;
    world.agree([&] {
      required(plan, "the address for the result");
      made = std::make_unique<wingbeat_mpi_plan>();
      made->input_type = required(problem, "problem")->value.input_type();
      made->output_type = problem->value.output_type();
      const mpi::Box input_box = box_of(*required(input, "input"));
      const mpi::Box output_box = box_of(*required(output, "output"));
      const mpi::PlanOptions chosen = options_of(options);
      world.vote();
      made->value.emplace(problem->value, input_box, output_box, world.handle(), chosen);
      made->explanation = made->value->explain();
    });
    made->communicator = std::move(own);
    *plan = made.release();
  });
}

void wingbeat_mpi_plan_destroy(wingbeat_mpi_plan* plan) { delete plan; }

wingbeat_status wingbeat_mpi_plan_size(const wingbeat_mpi_plan* plan, int side, int64_t* size) {
  return guarded([&] {
    const mpi::Plan& value = *required(plan, "plan")->value;
    *required(size, "size") = is_input(side) ? value.input_size() : value.output_size();
  });
}

wingbeat_status wingbeat_mpi_plan_workspace_bytes(const wingbeat_mpi_plan* plan, size_t* bytes) {
  return guarded(
      [&] { *required(bytes, "bytes") = required(plan, "plan")->value->workspace_bytes(); });
}

wingbeat_status wingbeat_mpi_plan_explain(const wingbeat_mpi_plan* plan, const char** text) {
  return guarded([&] { *required(text, "text") = required(plan, "plan")->explanation.c_str(); });
}

wingbeat_status wingbeat_mpi_execute(wingbeat_mpi_plan* plan, const void* input, int64_t input_size,
                                     void* output, int64_t output_size) {
  return guarded([&] {
    required(plan, "plan");
    plan->value->execute({input, plan->input_type, input_size, MemorySpace::host},
                         {output, plan->output_type, output_size, MemorySpace::host});
  });
}

wingbeat_status wingbeat_mpi_execute_views(wingbeat_mpi_plan* plan, const wingbeat_view* input,
                                           const wingbeat_view* output, void* stream,
                                           void* workspace, size_t workspace_bytes) {
  return guarded([&] {
    required(plan, "plan");
    if (!distributed::mpi_is_running()) throw InvalidArgument("MPI has been finalized");
    std::optional<View> source;
    std::optional<View> target;
    distributed::Communicator(plan->communicator.get()).agree([&] {
      source = view_of(*required(input, "input"), plan->input_type);
      target = view_of(*required(output, "output"), plan->output_type);
    });
    plan->value->execute(
        *source, *target,
        {.stream = stream, .workspace = {static_cast<std::byte*>(workspace), workspace_bytes}});
  });
}
