#include "gpu/runtime/planning.hpp"

#include <algorithm>
#include <limits>
#include <typeinfo>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/interrupt.hpp"
#include "core/text.hpp"
#include "gpu/runtime/kernel_cache.hpp"
#include "system/cores.hpp"
#include "system/stopwatch.hpp"

namespace wingbeat::gpu {
namespace {

using ProgramPointer = std::shared_ptr<const core::Program>;

class BoundProgram final : public core::Program {
 public:
  BoundProgram(std::shared_ptr<Handover> handover, ProgramPointer program, std::string choice)
      : handover_(std::move(handover)), program_(std::move(program)), choice_(std::move(choice)) {}

  Gpu& gpu() const { return *handover_->gpu(); }

  core::Recipe recipe() const override {
    core::Recipe recipe = program_->recipe();
    recipe.engine = gpu().limits().engine_name();
    recipe.kernels = handover_->state();
    recipe.choice = choice_;
    return recipe;
  }
  std::size_t workspace_bytes() const noexcept override { return program_->workspace_bytes(); }
  std::size_t table_bytes() const noexcept override { return program_->table_bytes(); }
  bool overwrites_input() const noexcept override { return program_->overwrites_input(); }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    const ContextScope scope(gpu().context());
    const bool is_captured = gpu().is_capturing(stream);
    handover_->before_run(is_captured);
    if (is_captured) gpu().attach_to_graph(program_, stream);
    program_->run(input, output, workspace, stream);
  }

 private:
  std::shared_ptr<Handover> handover_;
  ProgramPointer program_;
  std::string choice_;
};

/// Times whole programs on arrays of its own, and settles one decision of the chooser after
/// another. It tries each candidate with the kernels that the cost model likes best, and then the
/// second best kernel for each trip of those that are not far behind, and so on.
class Measurement {
 public:
  /// `survey` has built `estimate`. Throws OutOfMemory where the arrays do not fit.
  Measurement(const std::shared_ptr<Gpu>& gpu, const ArraySizes& arrays,
              const ProgramBuilder& build, const Chooser& survey, const core::Program& estimate)
      : device_(gpu), gpu_(*gpu), build_(build), survey_(survey), choice_(survey.chosen()) {
    if (arrays.in_place) {
      const auto& [input, output, in_place] = arrays;
      const std::size_t origin = std::max(input.origin, output.origin);
      const std::size_t rest = std::max(input.bytes - input.origin, output.bytes - output.origin);
      input_ = output_ = allocate({origin + rest, origin, input.split || output.split});
    } else {
      input_ = allocate(arrays.input);
      output_ = allocate(arrays.output);
    }
    fastest_ = seconds(estimate);
  }

  /// The name of the fastest choice.
  std::string run(double time_limit) && {
    const system::Stopwatch stopwatch;
    for (std::size_t decision = 0; decision < choice_.size(); ++decision) {
      const double share = static_cast<double>(decision + 1) / static_cast<double>(choice_.size());
      settle(decision, [&] { return stopwatch.seconds() < share * time_limit; });
    }
    return core::join(choice_, ";");
  }

 private:
  /// A candidate with the fastest kernels that it has had.
  struct Contender {
    const Candidate& candidate;
    Solution solution;
    double seconds = std::numeric_limits<double>::infinity();
  };

  /// A contender with the kernel of this rank for one trip.
  struct Trial {
    Contender* contender;
    std::size_t trip;
    std::size_t rank;

    Solution solution() const {
      Solution changed = contender->solution;
      changed.configs[trip] = contender->candidate.configs[trip][rank];
      return changed;
    }
  };

  void settle(std::size_t decision, const std::function<bool()>& has_time) {
    std::vector<Contender> contenders;
    for (const Candidate& candidate : survey_.candidates(decision)) {
      contenders.push_back({candidate, candidate.best()});
    }
    const std::size_t at_a_time = std::min(system::count_cores(), 8);
    for (std::size_t rank = 0; rank < measured_breadth.configs; ++rank) {
      std::vector<Trial> trials;
      for (Contender& contender : contenders) {
        const auto& configs = contender.candidate.configs;
        if (rank > 0 && contender.seconds > 1.2 * fastest_) continue;
        for (std::size_t trip = 0; trip < (rank == 0 ? 1 : configs.size()); ++trip) {
          if (rank < configs[trip].size()) trials.push_back({&contender, trip, rank});
        }
      }
      for (std::size_t first = 0; first < trials.size() && has_time(); first += at_a_time) {
        compete(decision,
                std::span(trials).subspan(first, std::min(at_a_time, trials.size() - first)));
      }
    }
  }

  void compete(std::size_t decision, std::span<const Trial> trials) {
    core::check_interrupt();
    // This only compiles. A trial is built again below, with what those before it have gained.
    in_parallel(trials.size(),
                [&](std::size_t i) { if_room([&] { build(decision, trials[i].solution()); }); });
    for (const Trial& trial : trials) {
      Solution solution = trial.solution();
      double taken = std::numeric_limits<double>::infinity();
      if_room([&] { taken = seconds(*build(decision, solution)); });
      if (taken < fastest_) choice_[decision] = name_of(solution);
      fastest_ = std::min(fastest_, taken);
      if (taken >= trial.contender->seconds) continue;
      trial.contender->solution = std::move(solution);
      trial.contender->seconds = taken;
    }
  }

  static void if_room(const std::function<void()>& trial) {
    try {
      trial();
    } catch (const OutOfMemory&) {  // Others may need less.
    }
  }

  ProgramPointer build(std::size_t decision, const Solution& solution) const {
    std::vector<std::string> names = choice_;
    names[decision] = name_of(solution);
    Chooser chooser = survey_.following(core::join(names, ";"));
    const SetupScope scope(gpu_.context());
    return build_({chooser, Handover::create(device_, Effort::measure)});
  }

  core::Operand allocate(const ArraySize& array) {
    const std::size_t part = aligned_bytes(static_cast<Extent>(array.bytes), 1);
    const DeviceMemory& memory = arrays_.emplace_back(gpu_.allocate(array.split ? 2 * part : part));
    gpu_.zero(memory.data(), memory.size(), gpu_.planning_stream());
    std::byte* origin = memory.data() + array.origin;
    return {origin, array.split ? origin + part : nullptr};
  }

  double seconds(const core::Program& program) {
    if (workspace_.size() < program.workspace_bytes()) {
      workspace_ = {};
      workspace_ = gpu_.allocate(program.workspace_bytes());
    }
    return best_seconds(
        gpu_, [&](Stream stream) { program.run(input_, output_, workspace_.data(), stream); });
  }

  std::shared_ptr<Gpu> device_;
  Gpu& gpu_;
  const ProgramBuilder& build_;
  const Chooser& survey_;
  /// For each decision.
  std::vector<std::string> choice_;
  double fastest_ = 0;
  std::vector<DeviceMemory> arrays_;
  DeviceMemory workspace_;
  core::Operand input_;
  core::Operand output_;
};

}  // namespace

double best_seconds(const Gpu& gpu, const std::function<void(Stream)>& work) {
  gpu.seconds(work);
  double best = gpu.seconds(work);
  // Short work is repeated, so that its launches overlap as they do in a loop.
  const auto repeats = static_cast<int>(std::clamp(200e-6 / best, 1.0, 16.0));
  for (int run = 0; run < 2; ++run) {
    best = std::min(best, gpu.seconds([&](Stream stream) {
      for (int i = 0; i < repeats; ++i) work(stream);
    }) / repeats);
  }
  return best;
}

ProgramPointer plan_program(const std::shared_ptr<Gpu>& gpu, const core::Planning& planning,
                            const ArraySizes& arrays, const ProgramBuilder& build) {
  release_ended_graphs();
  const SetupScope scope(gpu->context());
  const double time_limit = planning.options.time_limit.count();
  const bool measures = planning.options.effort == Effort::measure && time_limit > 0;
  Chooser chooser(planning.hint, measures);
  const auto handover = Handover::create(gpu, planning.options.effort);
  ProgramPointer program = build({chooser, handover});
  std::string choice = core::join(chooser.chosen(), ";");
  if (measures && choice != planning.hint) {
    try {
      const std::string fastest =
          Measurement(gpu, arrays, build, chooser, *program).run(time_limit);
      Chooser winner = chooser.following(fastest);
      if (fastest != choice) program = build({winner, handover});
      choice = fastest;
    } catch (const OutOfMemory&) {
      choice.clear();  // The cost model's choice stands, and is no wisdom.
    }
  }
  return std::make_shared<BoundProgram>(handover, std::move(program), std::move(choice));
}

Gpu* gpu_of(const core::Program& program) {
  if (typeid(program) != typeid(BoundProgram)) return nullptr;
  return &static_cast<const BoundProgram&>(program).gpu();
}

}  // namespace wingbeat::gpu
