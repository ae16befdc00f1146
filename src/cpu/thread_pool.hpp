#pragma once

#include <wingbeat/executor.hpp>

namespace wingbeat::cpu {

/// The most tasks that run at once.
inline constexpr int most_tasks = 512;

/// Runs tasks as `Executor::run` does, on the calling thread and the library's own. Task i goes to
/// the same thread each time, if that is ready for it, and so finds its data in that core's cache.
///
/// The threads start at first need, and again in a forked child. A caller who finds them at work
/// for another, or cannot start any, runs its tasks alone. Tasks that are `brief` would be over
/// before a thread has woken, so only a series of such calls wakes any.
void run_on_pool(int count, Executor::Task task, void* context, bool brief = false);

}  // namespace wingbeat::cpu
