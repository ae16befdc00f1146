#include "distributed/context.hpp"

#include <dlfcn.h>

#include <charconv>

#include "core/text.hpp"
#include "distributed/exchanges/exchanger.hpp"
#include "distributed/local/streamed_engine.hpp"

namespace wingbeat::distributed {
namespace {

using core::concat;
using mpi::Exchange;

std::string shortest(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

/// Open MPI and MPICH both answer through such extensions.
bool mpi_answers_yes(const char* question) {
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, question));
  return query != nullptr && query() != 0;
}

bool mpi_takes_memory_of(Device device) {
  if (device.type() == Device::Type::cuda) return mpi_answers_yes("MPIX_Query_cuda_support");
  return device.type() == Device::Type::hip &&
         (mpi_answers_yes("MPIX_Query_rocm_support") || mpi_answers_yes("MPIX_Query_hip_support"));
}

/// The options that all ranks must share, each with its name.
std::vector<std::pair<const char*, std::string>> shared_options(const mpi::PlanOptions& options) {
  const std::string device = options.device.to_string();
  return {
      {"the device's type", device.substr(0, device.find(':'))},
      {"the engine", options.engine ? core::quote(options.engine->name()) : "Wingbeat's own"},
      {"the effort",
       std::array{"instant", "estimate", "measure", "tuned"}[static_cast<int>(options.effort)]},
      {"the decomposition",
       std::array{"automatic", "slabs", "pencils"}[static_cast<int>(options.decomposition)]},
      {"the exchange",
       options.exchange == Exchange::automatic ? "automatic" : method_of(options.exchange).name},
      {"chunks", concat(options.chunks)},
      {"middle_ranks", concat(options.middle_ranks)},
      {"the tolerance", shortest(options.tolerance)},
      {"time_limit", shortest(options.time_limit.count())},
      {"gpu_aware", options.gpu_aware ? "true" : "false"},
      {"device_memory", concat(options.device_memory)}};
}

}  // namespace

RankContext::RankContext(const Communicator& ranks, const mpi::PlanOptions& given)
    : world(ranks), options(given), engine(given.engine) {
  check_options(options, world.size());
  options.device = bridge::usable_device(options.device);
  const bool streams = options.device != Device::cpu() && options.device_memory > 0;
  if (streams) engine = std::make_shared<StreamedEngine>(options.device_memory);
  const bool keeps_data = !streams && !bridge::works_on_host(options.device);
  worker = keeps_data ? gpu_worker(options.device) : host_worker();
  world.require_same(shared_options(options));

  nodes = world.nodes();
  const auto neighbours = static_cast<double>(std::ranges::count(nodes, nodes[world.rank()]));
  ranks_per_node = static_cast<int>(world.largest(neighbours));
  if (options.exchange == Exchange::shared_window && !has_window()) {
    throw InvalidArgument(concat("on GPUs a shared window needs all ranks on one node, and no ",
                                 "node has more than ", ranks_per_node, " of the ", world.size(),
                                 "; use another exchange"));
  }
  // Where their number is the engine's to find, room is made for a few.
  threads = options.threads == 0 ? 8 : options.threads;
  most_threads = static_cast<int>(world.largest(threads));
  pins_messages =
      keeps_data && world.largest(!options.gpu_aware || !mpi_takes_memory_of(options.device)) != 0;
  // Wingbeat's tiles are small and alike, so what is worth timing is the choice around them.
  const bool estimates = options.effort == Effort::measure && options.engine == nullptr;
  local_options = {.device = options.device,
                   .effort = estimates ? Effort::tuned : options.effort,
                   .threads = options.threads,
                   .time_limit = options.time_limit};
}

}  // namespace wingbeat::distributed
