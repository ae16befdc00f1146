#include "cpu/engine.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/once.hpp"
#include "core/text.hpp"
#include "cpu/memory.hpp"
#include "cpu/operators.hpp"
#include "cpu/planner/measure.hpp"
#include "cpu/planner/planner.hpp"
#include "cpu/reserve.hpp"
#include "cpu/steps/range_guard.hpp"
#include "system/cores.hpp"
#include "system/memory.hpp"

namespace wingbeat::cpu {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets one.
  return value == nullptr ? "" : value;
}

/// A batch job shares out a node's cores by OpenMP's variables, which BLAS libraries follow too.
/// The first number of a list is for the outermost level, and any other text is OpenMP's to refuse.
int default_threads() {
  long threads = usable_cores();
  for (const char* name : {"OMP_NUM_THREADS", "OMP_THREAD_LIMIT"}) {
    const long limit = std::strtol(environment(name).data(), nullptr, 10);
    if (limit > 0) threads = std::min(threads, limit);
  }
  return static_cast<int>(threads);
}

}  // namespace

int most_threads(const PlanOptions& options) {
  const int offered = options.executor ? std::max(options.executor->concurrency(), 1) : 0;
  const std::string_view text = environment("WINGBEAT_THREADS");
  int wanted = options.threads;
  if (wanted == 0 && text.empty() && offered == 0) return default_threads();
  if (wanted == 0 && !text.empty()) {
    wanted = core::parse_integer<int>(text).value_or(-1);
    if (wanted < 0) {
      throw InvalidArgument(core::concat("WINGBEAT_THREADS is ", core::quote(text),
                                         "; use 1 or more, or 0 for every core"));
    }
  }
  if (wanted == 0) return offered > 0 ? offered : usable_cores();
  return offered > 0 ? std::min(wanted, offered) : wanted;
}

namespace {

Place place_of(const core::Operand& operand) {
  auto* data = static_cast<Byte*>(operand.data);
  return {data, operand.imaginary == nullptr ? data : static_cast<Byte*>(operand.imaginary)};
}

std::size_t workspace_of(const Step& step) {
  return step.scratch_bytes() <= stack_bytes ? 0 : static_cast<std::size_t>(step.scratch_bytes());
}

class Program final : public core::Program {
 public:
  Program(StepPointer root, const Resources& resources, std::string choice,
          std::shared_ptr<Executor> executor)
      : root_(std::move(root)),
        stack_bytes_(workspace_of(*root_) == 0 ? static_cast<std::size_t>(root_->scratch_bytes())
                                               : 0),
        instruction_set_(resources.kernels.front()->name),
        threads_(resources.team.threads),
        overwrites_input_(resources.may_overwrite_input),
        choice_(std::move(choice)),
        executor_(std::move(executor)) {}

  core::Recipe recipe() const override {
    return {.engine = core::concat("cpu (", instruction_set_, ", ", threads_,
                                   threads_ == 1 ? " thread)" : " threads)"),
            .trips = root_->trips(),
            .workspace_bytes = workspace_bytes(),
            .choice = choice_};
  }
  std::size_t workspace_bytes() const noexcept override { return workspace_of(*root_); }
  std::size_t table_bytes() const noexcept override {
    return static_cast<std::size_t>(root_->table_bytes());
  }
  bool overwrites_input() const noexcept override { return overwrites_input_; }
  Shortcut shortcut() const { return root_->shortcut(); }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream /*stream*/) const override {
    auto* stack = static_cast<Byte*>(__builtin_alloca_with_align(stack_bytes_, 8 * cache_line));
    root_->run(place_of(input), place_of(output), stack_bytes_ == 0 ? workspace : stack);
  }

 private:
  StepPointer root_;
  std::size_t stack_bytes_;
  const char* instruction_set_;
  int threads_;
  bool overwrites_input_;
  std::string choice_;
  /// Keeps alive what the steps point to.
  std::shared_ptr<Executor> executor_;
};

class Engine final : public core::Engine {
 public:
  explicit Engine(std::string_view instruction_set)
      : f32_(kernels_of(instruction_set, Precision::f32)),
        f64_(kernels_of(instruction_set, Precision::f64)),
        processor_(system::processor_name()) {}

  DeviceInfo info() const override {
    return {Device::cpu(), processor_, f32_.front()->name, usable_cores(),
            system::physical_memory_bytes()};
  }

  std::string fingerprint(const PlanOptions& options) const override {
    std::string name = processor_;
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c <= ' ' || c > '~'; }, '_');
    return core::concat("cpu/", name, "/", f32_.front()->name, "/", caches().l1 >> 10, "K/",
                        caches().l2 >> 10, "K/t", most_threads(options));
  }

  std::shared_ptr<const core::Program> plan(const core::Geometry& geometry,
                                            const core::Planning& planning) const override {
    const PlanOptions& options = planning.options;
    if (options.load || options.store || !geometry.is_native() || geometry.is_banded()) {
      return plan_with_operators(*this, geometry, options);
    }
    Resources resources{
        .kernels = geometry.precision == Precision::f32 ? f32_ : f64_,
        .team = team_for(geometry, most_threads(options), options.executor.get()),
        .may_overwrite_input = options.may_overwrite_input && can_use_input(geometry)};
    Choices choices(planning.hint);
    StepPointer root = plan_steps(geometry, resources, choices);

    // Under a cap, tiles narrow first, and then threads go, since each has tiles of its own. If
    // that is not enough, all starts again with long lines transposed where they lie.
    const Resources usual = resources;
    while (workspace_of(*root) > options.max_workspace_bytes) {
      if (!resources.narrow_tiles) {
        resources.narrow_tiles = true;
      } else if (resources.team.threads > 1) {
        resources.team.threads /= 2;
      } else if (resources.longest_copy == usual.longest_copy) {
        resources = usual;
        resources.longest_copy =
            std::max(static_cast<Index>(options.max_workspace_bytes), stack_bytes) / 2;
      } else {
        break;
      }
      root.reset();
      choices = Choices();
      root = plan_steps(geometry, resources, choices);
    }
    if (options.effort == Effort::measure && workspace_of(*root) <= options.max_workspace_bytes) {
      root.reset();
      const bool is_capped = resources.narrow_tiles || resources.longest_copy != usual.longest_copy;
      choices = Choices(measure(geometry, resources, is_capped ? "" : planning.hint,
                                std::max<std::size_t>(options.max_workspace_bytes, stack_bytes),
                                options.time_limit));
      root = plan_steps(geometry, resources, choices);
    }
    root = guard_range(std::move(root), geometry, resources.may_overwrite_input, resources.team,
                       most_threads(options) == 1);
    return std::make_shared<const Program>(std::move(root), resources, choices.spelling(),
                                           options.executor);
  }

  void execute(const core::Program& program, const core::Call& call) const override {
    const std::size_t bytes = call.workspace == nullptr ? program.workspace_bytes() : 0;
    if (bytes == 0) return program.run(call.input, call.output, call.workspace, call.stream);
    const Workspace workspace(static_cast<Index>(bytes));
    program.run(call.input, call.output, workspace.data(), call.stream);
  }

  void release_memory() const override {
    Workspace::release_idle();
    bridge::Reserve::release_shared();
    system::trim_heap();
  }

 private:
  KernelSet f32_;
  KernelSet f64_;
  std::string processor_;
};

}  // namespace

Shortcut shortcut_of(const core::Program* program) {
  const auto* own = dynamic_cast<const Program*>(program);
  return own == nullptr ? Shortcut{} : own->shortcut();
}

std::unique_ptr<const core::Engine> make_engine(std::string_view instruction_set) {
  return std::make_unique<const Engine>(instruction_set);
}

const core::Engine& engine() {
  static constinit core::Once<std::unique_ptr<const core::Engine>> instance;
  return *instance.get([] {
    const std::string_view named = environment("WINGBEAT_ISA");
    return make_engine(named.empty() ? usable_instruction_sets().front() : named);
  });
}

}  // namespace wingbeat::cpu
