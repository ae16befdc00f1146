#pragma once

// The workspace and the threads of a program on the CPU.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include <wingbeat/plan.hpp>

#include "core/engine.hpp"
#include "core/factor.hpp"
#include "core/interrupt.hpp"
#include "core/text.hpp"
#include "cpu/engine.hpp"
#include "cpu/steps/step.hpp"

namespace wingbeat::signal {

/// Makes a `Program<float>` or a `Program<double>`.
template <template <class> class Program, class... Arguments>
std::shared_ptr<const core::Program> make_program(Precision precision,
                                                  const Arguments&... arguments) {
  if (precision == Precision::f32) return std::make_shared<Program<float>>(arguments...);
  return std::make_shared<Program<double>>(arguments...);
}

/// Lays arrays one after another in a workspace, each on its own cache lines.
class Arena {
 public:
  /// The offset of `count` new elements.
  template <class T>
  Extent add(Extent count) {
    const Extent offset = bytes_;
    bytes_ += core::round_up(count * static_cast<Extent>(sizeof(T)), cpu::cache_line);
    return offset;
  }
  Extent bytes() const { return bytes_; }

 private:
  Extent bytes_ = 0;
};

template <class T>
T* at(std::byte* memory, Extent offset) {
  return reinterpret_cast<T*>(memory + offset);
}

// The transforms within a program may be on an OpenCL device. They then have a workspace of their
// own there, and each call is a round trip, which should carry at least this.
inline constexpr Extent device_batch_bytes = 1 << 20;

inline std::size_t host_workspace_bytes(const Plan& plan) {
  return plan.device() == Device::cpu() ? plan.workspace_bytes() : 0;
}

/// As many of the library's threads, or of the caller's, as a program has work and memory for.
class Threads : public cpu::Team {
 public:
  Threads() = default;
  /// For `tasks` that together transform `points`, with about `bytes_each` of scratch a thread.
  Threads(const PlanOptions& options, Extent tasks, double points, double bytes_each)
      : Team{1, options.executor.get()}, executor_(options.executor) {
    constexpr double points_worth_a_thread = 1 << 16;
    const double most = std::min({static_cast<double>(cpu::most_threads(options)),
                                  static_cast<double>(tasks), points / points_worth_a_thread,
                                  static_cast<double>(options.max_workspace_bytes) / bytes_each});
    threads = std::max(static_cast<int>(most), 1);
  }

  /// The options for the transforms within a task. They get the threads if the tasks do not.
  PlanOptions inner_options(PlanOptions options) const {
    if (threads > 1) options.threads = 1;
    options.may_overwrite_input = true;
    return options;
  }

  /// That of a program of one trip.
  core::Recipe recipe(core::Trip trip, Extent workspace_bytes) const {
    return {.engine = core::concat("cpu (", threads, threads == 1 ? " worker)" : " workers)"),
            .trips = {std::move(trip)},
            .workspace_bytes = static_cast<std::size_t>(workspace_bytes),
            .choice = {}};
  }

 private:
  /// Keeps alive what the team points to.
  std::shared_ptr<Executor> executor_;
};

}  // namespace wingbeat::signal
