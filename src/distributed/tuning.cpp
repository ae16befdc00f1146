#include "distributed/tuning.hpp"

#include <limits>

#include "core/text.hpp"
#include "distributed/geometry/cost_model.hpp"
#include "system/hash.hpp"
#include "system/stopwatch.hpp"

namespace wingbeat::distributed {
namespace {

using core::concat;
using mpi::Exchange;

/// Only the ratios matter, and only to choose between slabs and pencils.
constexpr mpi::Cluster typical_cluster{
    .memory_bandwidth = 10e9, .link_bandwidth = 2e9, .latency = 5e-6};

/// Below this, a message's latency counts for more than its bytes.
constexpr Extent shortest_message = Extent{32} << 10;
/// A fused stage's chunk of this size stays in a core's cache, or near it.
constexpr Extent cached_bytes = Extent{512} << 10;

/// The choices that the options and the machine allow for one problem.
class SearchSpace {
 public:
  SearchSpace(const RankContext& context, const GridProblem& problem)
      : context_(context),
        problem_(problem),
        options_(context.options),
        ranks_(context.world.size()) {}

  /// The model's choice.
  PipelineChoice first() const {
    const bool shares = context_.has_window() && (context_.ranks_per_node > 1 || ranks_ == 1);
    const Exchange fastest = shares ? Exchange::shared_window : Exchange::pipelined;
    mpi::Cluster cluster = typical_cluster;
    if (!context_.is_one_node()) cluster.ranks_per_node = context_.ranks_per_node;
    return usual(cheapest_process_grid(problem_, options_, cluster),
                 options_.exchange == Exchange::automatic ? fastest : options_.exchange);
  }

  /// What is likely to go best with a grid and an exchange.
  PipelineChoice usual(const ProcessGrid& middle, Exchange exchange) const {
    PipelineChoice choice = chunked({middle, exchange, 1, can_fuse(exchange)});
    // A fused stage holds up to eight chunks, which should be no more than two boxes. A small box
    // stays in cache without it, and would only be copied more often.
    const bool is_small = box_bytes(middle) <= 4 * cached_bytes;
    choice.fused = choice.fused && (is_small ? options_.chunks > 0 : choice.chunks >= 4);
    choice.merged = can_merge(exchange) && context_.ranks_per_node > 1 &&
                    box_bytes(middle) / middle.rows < shortest_message;
    // Timed on a CPU, it helps real transforms, and costs complex ones up to 6%. With fused
    // stages there is no copy for it to hide.
    choice.middle.balanced = problem_.kind != Kind::c2c && options_.device == Device::cpu() &&
                             options_.engine == nullptr && !choice.fused;
    return chunked(choice);
  }

  bool allows(const PipelineChoice& choice) const {
    const ProcessGrid& middle = choice.middle;
    const Extent ranks = Extent{middle.rows} * middle.columns;
    const bool pencils = middle.columns > 1;
    const auto fixed = [](auto option, auto value) {
      return option == decltype(option){} || option == value;
    };
    return middle.rows >= 1 && middle.columns >= 1 && ranks <= ranks_ &&
           fixed(options_.middle_ranks, ranks) && fixed(options_.exchange, choice.exchange) &&
           choice.chunks >= 1 && choice.chunks <= most_chunks &&
           fixed(options_.chunks, choice.chunks) &&
           (context_.has_window() || choice.exchange != Exchange::shared_window) &&
           (!choice.fused || can_fuse(choice.exchange)) &&
           (!choice.merged || can_merge(choice.exchange)) &&
           (pencils
                ? problem_.dimensions == 3 && options_.decomposition != mpi::Decomposition::slabs
                : options_.decomposition != mpi::Decomposition::pencils ||
                      pencils_for(problem_, static_cast<int>(ranks)).columns == 1);
  }

  /// The choices that differ from one in one respect, the most promising first.
  std::vector<PipelineChoice> around(const PipelineChoice& centre) const {
    std::vector<PipelineChoice> found;
    const ProcessGrid& middle = centre.middle;
    const auto add_grid = [&](int rows, int columns) {
      found.push_back(chunked(
          {{rows, columns, middle.balanced}, centre.exchange, 1, centre.fused, centre.merged}));
    };
    found.emplace_back(centre).middle.balanced = !middle.balanced;
    found.push_back(chunked({middle, centre.exchange, 1, !centre.fused, centre.merged}));
    found.push_back(chunked({middle, centre.exchange, 1, centre.fused, !centre.merged}));
    const int ranks = middle.rows * middle.columns;
    for (const int count : {ranks, ranks_, ranks / 2}) {
      if (count < 1) continue;
      for (const ProcessGrid& other : process_grids_on(problem_, options_.decomposition, count)) {
        add_grid(other.rows, other.columns);
      }
    }
    for (const ExchangeMethod& method : exchange_methods()) {
      found.push_back(usual(middle, method.exchange));
    }
    if (overlaps(centre.exchange)) {
      for (const int chunks : {centre.chunks * 2, centre.chunks / 2, centre.chunks * 4, 1}) {
        found.emplace_back(centre).chunks = chunks;
      }
    }
    for (const int rows : {middle.columns, middle.rows * 2, middle.rows / 2}) {
      if (middle.columns > 1 && rows > 1 && ranks % rows == 0) add_grid(rows, ranks / rows);
    }
    std::erase_if(found, [&](const PipelineChoice& choice) { return !allows(choice); });
    return found;
  }

 private:
  bool can_fuse(Exchange exchange) const {
    return exchange == Exchange::pipelined && options_.device == Device::cpu();
  }
  bool can_merge(Exchange exchange) const {
    return exchange == Exchange::shared_window && !context_.is_one_node();
  }
  bool overlaps(Exchange exchange) const {
    return method_of(exchange).overlaps || can_merge(exchange);
  }

  Extent box_bytes(const ProcessGrid& middle) const {
    return whole(problem_.output_shape).count() * core::bytes_of(problem_.output_type) /
           middle.rows / middle.columns;
  }

  /// The same with the usual number of chunks. More of them hide more of the link's time, until
  /// messages are too short to fill it.
  PipelineChoice chunked(PipelineChoice choice) const {
    const Extent box = box_bytes(choice.middle);
    const Extent message = box / choice.middle.rows * (choice.merged ? context_.ranks_per_node : 1);
    Extent chunks = 1;
    if (choice.fused) {
      chunks = std::min({box / cached_bytes / context_.most_threads, message / shortest_message,
                         Extent{most_chunks}});
    } else if (overlaps(choice.exchange)) {
      chunks = std::min<Extent>(message / (4 * shortest_message), 8);
    }
    choice.chunks = options_.chunks > 0 ? options_.chunks : std::max(1, static_cast<int>(chunks));
    return choice;
  }

  const RankContext& context_;
  const GridProblem& problem_;
  const mpi::PlanOptions& options_;
  int ranks_;
};

// In wisdom, a choice is "2,ROWS,COLUMNS,BALANCED,EXCHANGE,CHUNKS,FUSED,MERGED", of which 2 is the
// version. Version 1 lacks the last two.

std::string spell(const PipelineChoice& choice) {
  const ProcessGrid& middle = choice.middle;
  return concat("2,", middle.rows, ",", middle.columns, middle.balanced ? ",1," : ",0,",
                method_of(choice.exchange).name, ",", choice.chunks, choice.fused ? ",1" : ",0",
                choice.merged ? ",1" : ",0");
}

std::optional<PipelineChoice> parse(const std::string& spelling) {
  std::vector<std::string_view> fields = core::split(spelling, ',');
  if (fields.size() == 6 && fields[0] == "1") {
    fields.resize(8, "0");
  } else if (fields.size() != 8 || fields[0] != "2") {
    return std::nullopt;
  }
  const auto number = [&](int field) {
    return core::parse_integer<int>(fields[field]).value_or(0);
  };
  for (const ExchangeMethod& method : exchange_methods()) {
    if (fields[4] != method.name) continue;
    return PipelineChoice{{number(1), number(2), number(3) != 0},
                          method.exchange,
                          number(5),
                          number(6) != 0,
                          number(7) != 0};
  }
  return std::nullopt;
}

/// Names the hardware, the ranks, and in a hash the boxes and the options that steer the choice.
std::string wisdom_key(const RankContext& context, const GridProblem& problem,
                       const std::string& name) {
  const mpi::PlanOptions& options = context.options;
  std::vector<Extent> hashed;
  for (const auto* side : {&problem.input_boxes, &problem.output_boxes}) {
    for (const auto& [region, order] : *side) {
      for (int axis = 0; axis < axis_count; ++axis) {
        hashed.insert(hashed.end(), {region.begin[axis], region.end[axis], order[axis]});
      }
    }
  }
  const std::string steering = concat(
      options.engine ? options.engine->name() : "", " ", static_cast<int>(options.decomposition),
      " ", static_cast<int>(options.exchange), " ", options.chunks, " ", options.middle_ranks, " ",
      options.device_memory, " ", wire_format_for(problem, problem.output_type, 1).bits,
      context.pins_messages ? " staged" : "");
  hashed.insert(hashed.end(), steering.begin(), steering.end());
  return concat("mpi/", context.world.size(), "/", context.ranks_per_node, "/",
                bridge::fingerprint(context.local_options), " ", name, "/", system::fnv1a(hashed));
}

/// The slowest rank's time in the best of several runs. It gives up early on a pipeline that is far
/// slower than `best`.
double time_pipeline(const RankContext& context, Pipeline& pipeline, const Buffers& data,
                     double best) {
  const Memory workspace = context.worker->allocate(pipeline.workspace_bytes());
  double least = std::numeric_limits<double>::infinity();
  double spent = 0;
  context.world.vote();
  for (int run = 0; run < 4 || (run < 40 && spent < 0.1); ++run) {
    const system::Stopwatch stopwatch;
    DeferredError error;
    pipeline.run(data, workspace.get(), error);
    error.rethrow();
    const double taken = context.world.largest(stopwatch.seconds());
    least = std::min(least, taken);
    spent += taken;
    if (run >= 1 && least > 1.5 * best) break;
  }
  return least;
}

/// Null on all ranks where any cannot have the choice, as for want of shared memory.
std::unique_ptr<Pipeline> try_to_plan(const RankContext& context, const GridProblem& problem,
                                      const PipelineChoice& choice) {
  std::unique_ptr<Pipeline> pipeline;
  const auto plan = [&] { pipeline = Pipeline::open(context, problem, choice); };
  return context.world.succeeds(plan) ? std::move(pipeline) : nullptr;
}

/// Local search: moves to a faster neighbour for as long as there is one, and time is left.
void descend(const RankContext& context, const GridProblem& problem, const SearchSpace& space,
             PipelineChoice& choice, std::unique_ptr<Pipeline>& pipeline) {
  // A smaller gain is as likely to be noise, and the model's choice is the safer.
  constexpr double least_gain = 0.98;
  const system::Stopwatch stopwatch;
  const int rank = context.world.rank();
  const Extent bytes =
      whole_lines(std::max(problem.input_on(rank).bytes(), problem.output_on(rank).bytes()));
  const Extent output_offset = problem.in_place ? 0 : bytes;
  const Memory zeros = context.worker->allocate(output_offset + bytes);
  context.worker->zero(zeros.get(), output_offset + bytes);
  const Buffers data{
      .input = zeros.get(), .output = zeros.get() + output_offset, .filter = zeros.get()};
  double best = time_pipeline(context, *pipeline, data, std::numeric_limits<double>::infinity());
  std::vector<PipelineChoice> timed{choice};
  for (bool moved = true; moved;) {
    moved = false;
    for (const PipelineChoice& candidate : space.around(choice)) {
      if (std::find(timed.begin(), timed.end(), candidate) != timed.end()) continue;
      if (context.world.largest(stopwatch.seconds()) > context.options.time_limit.count()) return;
      timed.push_back(candidate);
      std::unique_ptr<Pipeline> rival = try_to_plan(context, problem, candidate);
      // A choice that makes no difference to these stages is not worth a timing.
      if (!rival || context.world.largest(rival->explain() != pipeline->explain()) == 0) continue;
      double seconds = 0;
      const auto time = [&] { seconds = time_pipeline(context, *rival, data, best); };
      if (!context.world.succeeds(time) || seconds >= least_gain * best) continue;
      // The machine may only have got quieter.
      best = std::min(best, time_pipeline(context, *pipeline, data, seconds));
      if (seconds >= least_gain * best) continue;
      best = seconds;
      choice = candidate;
      pipeline = std::move(rival);
      moved = true;
      break;
    }
  }
}

}  // namespace

std::unique_ptr<Pipeline> plan_pipeline(const RankContext& context, const GridProblem& problem,
                                        const std::string& name) {
  const mpi::PlanOptions& options = context.options;
  const SearchSpace space(context, problem);
  PipelineChoice choice = space.first();
  const bool recalls = options.effort != Effort::instant && context.world.rank() == 0;
  const std::string key = recalls ? wisdom_key(context, problem, name) : "";
  const std::string wisdom = recalls ? bridge::recall(key) : "";
  // Rank 0's wisdom holds for all, so that ranks with different wisdom still agree.
  const std::optional<PipelineChoice> recalled = parse(context.world.broadcast(wisdom));
  const bool knows = recalled && space.allows(*recalled);
  if (knows) choice = *recalled;

  std::unique_ptr<Pipeline> pipeline;
  if (options.exchange == Exchange::automatic && choice.exchange == Exchange::shared_window) {
    pipeline = try_to_plan(context, problem, choice);
    if (!pipeline) choice = space.usual(choice.middle, Exchange::pipelined);
  }
  if (!pipeline) pipeline = Pipeline::open(context, problem, choice);
  if (options.effort != Effort::measure || knows || !pipeline->exchanges()) return pipeline;

  // Where there is no memory for the timings, the best so far stands, but is not remembered.
  const auto tune = [&] { descend(context, problem, space, choice, pipeline); };
  if (context.world.succeeds(tune)) bridge::remember(context.world.broadcast(key), spell(choice));
  return pipeline;
}

}  // namespace wingbeat::distributed
