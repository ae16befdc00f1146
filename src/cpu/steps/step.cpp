#include "cpu/steps/step.hpp"

#include <algorithm>
#include <atomic>
#include <new>
#include <utility>

#include "core/engine.hpp"
#include "core/text.hpp"
#include "cpu/range.hpp"
#include "cpu/thread_pool.hpp"

namespace wingbeat::cpu {

namespace {

/// A loop in equal shares, one for each task. The same task has the same share in every run.
struct alignas(cache_line) SharedLoop {
  /// The start of what is left of a share.
  struct alignas(cache_line) Cursor {
    std::atomic<Extent> next;
  };

  Extent start_of(int share) const { return count * share / tasks; }

  void run(int task, Byte* own) const {
    if (cursors == nullptr) return call(context, start_of(task), start_of(task + 1), own);
    // Ranges shrink as a share runs out, and a task goes on to the others' shares, so that threads
    // of unequal speed finish together.
    for (int i = 0; i < tasks; ++i) {
      const int share = (task + i) % tasks;
      std::atomic<Extent>& next = cursors[share].next;
      const Extent end = start_of(share + 1);
      for (Extent first = next; first < end;) {
        const Extent last = first + std::min(core::ceil_div(end - first, 2), slice);
        if (!next.compare_exchange_weak(first, last)) continue;
        core::check_interrupt();
        call(context, first, last, own);
        first = next;
      }
    }
  }

  [[gnu::noinline]] void run_on_stack(int task) const {
    run(task, static_cast<Byte*>(__builtin_alloca_with_align(static_cast<std::size_t>(bytes),
                                                             8 * core::workspace_alignment)));
  }

  static void run_task(void* shared, int task) noexcept {
    SharedLoop& loop = *static_cast<SharedLoop*>(shared);
    __builtin_prefetch(loop.context);
    const RangeWatch watch;
    bridge::Interruption::run_task(loop.interruption, [&] {
      if (task > 0 && loop.bytes > 0 && loop.bytes <= stack_bytes) return loop.run_on_stack(task);
      loop.run(task, loop.scratch + task * loop.bytes);
    });
    if (const RangeWatch::Flags flags = watch.raised(); flags != 0) loop.raised |= flags;
  }

  int tasks;
  std::atomic<RangeWatch::Flags> raised;
  Extent count;
  Byte* scratch;
  Index bytes;
  Team::Call call;
  const void* context;
  bridge::Interruption* interruption;
  /// Null where each task keeps to its share.
  Cursor* cursors;
  Extent slice;
};

}  // namespace

void Step::run_on_stack(Byte* in, Byte* out) const {
  const auto bytes = static_cast<std::size_t>(scratch_bytes_);
  run(in, out, static_cast<Byte*>(__builtin_alloca_with_align(bytes, 8 * cache_line)));
}

void Team::share_out(Extent count, Byte* scratch, Index bytes, Call call,
                     const void* context) const {
  const int tasks = static_cast<int>(std::min<Extent>({threads, count, most_tasks}));
  const Extent slice = needs_slices(count) ? std::max(count / 256, least_slice) : count;
  if (tasks <= 1) {
    for (Extent first = 0; first < count; first += slice) {
      core::check_interrupt();
      call(context, first, std::min(first + slice, count), scratch);
    }
    return;
  }
  SharedLoop loop{.tasks = tasks,
                  .raised = 0,
                  .count = count,
                  .scratch = scratch,
                  .bytes = core::round_up(bytes, cache_line),
                  .call = call,
                  .context = context,
                  .interruption = bridge::Interruption::current(),
                  .cursors = nullptr,
                  .slice = slice};
  using Cursor = SharedLoop::Cursor;
  void* room = __builtin_alloca_with_align(tasks * sizeof(Cursor), 8 * alignof(Cursor));
  if (!brief) {
    loop.cursors = static_cast<Cursor*>(room);
    for (int i = 0; i < tasks; ++i) new (loop.cursors + i) Cursor{loop.start_of(i)};
  }
  if (executor != nullptr) {
    executor->run(tasks, SharedLoop::run_task, &loop);
  } else {
    run_on_pool(tasks, SharedLoop::run_task, &loop, brief);
  }
  RangeWatch::raise(loop.raised);
  core::check_interrupt();
}

std::string name_of(const Transform& transform) {
  const char* real = transform.kind == Kind::r2c ? "r2c" : "c2r";
  return core::concat(transform.kind == Kind::c2c ? "c2c" : real, " of ", transform.length);
}

core::Trip trip_of(const Transform& transform, const Kernels& kernels, Extent count,
                   std::string method) {
  return {.work = name_of(transform),
          .method = std::move(method),
          .bytes_read = static_cast<std::size_t>(count * transform.input_bytes(kernels)),
          .bytes_written = static_cast<std::size_t>(count * transform.output_bytes(kernels))};
}

void append(Trips& trips, const Trips& more, core::Buffer source, core::Buffer target) {
  for (core::Trip trip : more) {
    for (core::Buffer* buffer : {&trip.source, &trip.target}) {
      if (*buffer != core::Buffer::workspace) {
        *buffer = *buffer == core::Buffer::input ? source : target;
      }
    }
    trips.push_back(std::move(trip));
  }
}

Trips fuse_in_cache(Trips trips) {
  const auto fits = [](const core::Trip& trip) {
    return std::cmp_less_equal(trip.bytes_written, caches().l2);
  };
  if (!std::all_of(trips.begin(), trips.end(), fits)) return trips;
  core::Trip fused = trips.front();
  for (std::size_t i = 1; i < trips.size(); ++i) {
    if (trips[i].work != trips[i - 1].work) fused.work += ", " + trips[i].work;
    fused.method += "; then " + trips[i].method;
  }
  fused.target = trips.back().target;
  fused.bytes_written = trips.back().bytes_written;
  return {fused};
}

}  // namespace wingbeat::cpu
