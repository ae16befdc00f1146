// A cache line takes about 0.1 µs from one core to another, and longer if several want to write it.
// So a call writes one line that all helpers read, and each helper answers on a line of its own.

#include "cpu/thread_pool.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <thread>
#include <utility>

#include "cpu/machine.hpp"
#include "system/cores.hpp"
#include "system/process.hpp"

namespace wingbeat::cpu {
namespace {

using Clock = std::chrono::steady_clock;

using std::chrono::microseconds;

/// A thread that waits spins for this long, which bridges some work between two calls.
constexpr microseconds spin_time{200};
/// Or for this long after a call, if it has lately lost its core to another for a time slice. That
/// may well be one of OpenMP's, which spins too, and holds up its whole team while it has no core.
constexpr microseconds crowded_spin_time{10};
constexpr microseconds time_slice{500};
constexpr std::chrono::seconds lately{1};
/// About what it takes to wake the threads.
constexpr microseconds wake_time{100};
/// Waking a thread costs the waker some microseconds, so each wakes only so many.
constexpr int fan_out = 4;

/// Processors fetch cache lines in pairs.
constexpr std::size_t apart = 2 * cache_line;

void pause_core() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

/// Where one thread waits: it spins for a while, and then sleeps.
class alignas(apart) Waiter {
 public:
  template <class Condition>
  void await(const Condition& holds, const std::atomic<bool>& is_in_call) {
    while (!spin(holds, is_in_call)) {
      asleep_ = 1;
      if (!holds()) system::sleep_while_equal(asleep_, 1);
      asleep_ = 0;
    }
  }

  bool is_asleep() const { return asleep_ != 0; }
  void wake() {
    if (is_asleep() && asleep_.exchange(0) != 0) system::wake_sleeper(asleep_);
  }

 private:
  template <class Condition>
  bool spin(const Condition& holds, const std::atomic<bool>& is_in_call) {
    const auto comes_soon = [&] {
      for (int i = 0; i < 128; ++i, pause_core()) {
        if (holds()) return true;
      }
      return false;
    };
    if (comes_soon()) return true;
    const auto start = Clock::now();
    for (auto now = start, in_call = start; now - start < spin_time;) {
      if (now >= crowded_until_) {
        std::this_thread::yield();
      } else if (is_in_call) {
        in_call = now;
      } else if (now - in_call >= crowded_spin_time) {
        break;
      }
      const bool has_come = comes_soon();
      const auto before = std::exchange(now, Clock::now());
      if (now - before > time_slice) crowded_until_ = now + lately;
      if (has_come) return true;
    }
    return false;
  }

  std::atomic<int> asleep_{0};
  Clock::time_point crowded_until_;
};

/// Has no destructor, and its threads are never joined: they sleep until the process ends. The
/// caller is thread 0.
class Pool {
 public:
  bool try_run(int count, Executor::Task task, void* context, bool brief) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    while (helpers_ < count - 1 && system::start_worker_thread(serve)) ++helpers_;
    std::fenv_t environment{};
    std::fegetenv(&environment);
    const Ticket ticket = next_ticket(count);
    job_.task = task;
    job_.context = context;
    job_.environment = environment;
    job_.ticket.store(ticket, std::memory_order_release);

    bool is_alone = brief && waiters_[1].is_asleep();
    if (!is_alone) {
      wake_followers(0, count);
    } else if (const auto now = Clock::now(); now - alone_until_ > spin_time) {
      alone_since_ = now;
    }
    // The caller takes the tasks that are left, so it never waits for a thread that is slow to
    // wake.
    task(context, 0);
    for (int i = are_done(ticket) ? 0 : count - 1; i > 0; --i) {
      if (is_alone && (alone_until_ = Clock::now()) - alone_since_ > wake_time) {
        is_alone = false;
        wake_followers(0, count);
      }
      if (!progress_[i].claim(ticket)) continue;
      task(context, i);
      progress_[i].state.store(ticket + 1, std::memory_order_relaxed);
    }
    waiters_[0].await([&] { return are_done(ticket); }, busy_);
    busy_.store(false, std::memory_order_release);
    return true;
  }

  /// A forked child has none of the threads, and must not find the job of another caller.
  void forget_threads() {
    helpers_ = 0;
    numbered_ = 0;
    job_.ticket = next_ticket(0);
    for (Waiter& waiter : waiters_) waiter.wake();
    busy_ = false;
  }

 private:
  /// The number of a job, and below that its count of tasks, with room to add 1.
  using Ticket = std::uint64_t;
  static constexpr Ticket tickets_apart = Ticket{2} * most_tasks;
  static int count_of(Ticket ticket) { return static_cast<int>(ticket % tickets_apart); }
  Ticket next_ticket(int count) { return ++jobs_ * tickets_apart + static_cast<Ticket>(count); }

  struct alignas(apart) Job {
    std::atomic<Ticket> ticket{0};
    Executor::Task task = nullptr;
    void* context = nullptr;
    std::fenv_t environment{};
  };

  /// The ticket under which a task was last claimed, plus 1 once it is done. A job ends only when
  /// all its tasks are, so a late helper can claim none of an earlier job.
  struct alignas(apart) Progress {
    bool claim(Ticket ticket) {
      Ticket seen = state.load(std::memory_order_relaxed);
      return seen < ticket && state.compare_exchange_strong(seen, ticket);
    }
    std::atomic<Ticket> state{0};
  };

  void wake_followers(int thread, int count) {
    const int first = fan_out * thread + 1;
    for (int i = first; i < std::min(first + fan_out, count); ++i) waiters_[i].wake();
  }

  bool are_done(Ticket ticket) const {
    // With no branch in the loop, its cache misses overlap.
    int done = 1;
    for (int i = 1; i < count_of(ticket); ++i) done += progress_[i].state > ticket ? 1 : 0;
    return done == count_of(ticket);
  }

  [[noreturn]] void help(int thread) {
    std::fenv_t environment{};
    for (Ticket seen = 0, ticket = 0;; seen = ticket) {
      waiters_[thread].await(
          [&] {
            ticket = job_.ticket;
            return ticket != seen && thread < count_of(ticket);
          },
          busy_);
      wake_followers(thread, count_of(ticket));
      if (!progress_[thread].claim(ticket)) continue;
      // Bits must not depend on the thread, so all round and flush to zero as the caller does.
      if (std::memcmp(&environment, &job_.environment, sizeof environment) != 0) {
        environment = job_.environment;
        std::fesetenv(&environment);
      }
      job_.task(job_.context, thread);
      progress_[thread].state = ticket + 1;
      waiters_[0].wake();
    }
  }

  static void serve();

  Job job_;
  std::array<Progress, most_tasks> progress_;
  std::array<Waiter, most_tasks> waiters_;
  // The rest is the caller's.
  alignas(apart) std::atomic<bool> busy_{false};
  std::atomic<int> numbered_{0};
  int helpers_ = 0;
  Ticket jobs_ = 0;
  /// A series of brief calls with the helpers asleep, and no pause that they would have slept in.
  Clock::time_point alone_since_;
  Clock::time_point alone_until_;
};

constinit Pool pool;

void Pool::serve() { pool.help(++pool.numbered_); }

[[maybe_unused]] const int fork_handler =
    system::at_fork(nullptr, nullptr, [] { pool.forget_threads(); });

}  // namespace

void run_on_pool(int count, Executor::Task task, void* context, bool brief) {
  const int shared = std::min(count, most_tasks);
  const int done = shared > 1 && pool.try_run(shared, task, context, brief) ? shared : 0;
  for (int index = done; index < count; ++index) task(context, index);
}

}  // namespace wingbeat::cpu
