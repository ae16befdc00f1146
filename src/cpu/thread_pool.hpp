#pragma once

#include <wingbeat/executor.hpp>

namespace wingbeat::cpu {

/// Runs tasks as `Executor::run` does, on the calling thread and the library's own.
///
/// The threads start at first need, and again in a forked child. A caller who finds them at work
/// for another, or cannot start any, runs its tasks alone.
void run_on_pool(int count, Executor::Task task, void* context);

}  // namespace wingbeat::cpu
