// The processor, and the threads on its cores.

#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace wingbeat::system {

/// As the system names it, or "CPU".
std::string processor_name();

/// The data cache of level 1, 2 or 3 that one core reaches; 0 where the system does not say.
std::int64_t cache_bytes(int level);

/// How many threads can work at once, within a container's quota too. This may read several files.
int count_cores();

/// Lets the calling thread run on all the process's cores, wherever its starter was bound.
void unbind_thread();

/// Makes the calling thread give way to others, for the rest of its life.
void lower_thread_priority();

/// Starts a thread that is never joined, may run on all the process's cores, and gets none of the
/// program's signals. Returns false if it cannot.
bool start_worker_thread(void (*run)());

/// Sleeps unless `value` differs from `seen`. It may return early.
void sleep_while_equal(std::atomic<int>& value, int seen);
/// Wakes at least one of the threads that sleep on `value`.
void wake_sleeper(std::atomic<int>& value);

}  // namespace wingbeat::system
