// Splits a problem into its axes (the row-column method), in blocks that stay in cache, and picks a
// sweep for each axis.

#include "cpu/planner/planner.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/once.hpp"
#include "core/text.hpp"
#include "cpu/steps/sweeps.hpp"
#include "system/memory.hpp"

namespace wingbeat::cpu {
namespace {

using core::Buffer;
using core::concat;
using core::Storage;

// A core transforms about 10 KiB of short lines in a microsecond, and it takes two to start the
// threads and to hear from them. Between two axes nearly all the data also changes cores.
constexpr Index least_share = Index{8} << 10;
constexpr Index least_shared_batch = Index{128} << 10;
constexpr Index least_shared_array = Index{192} << 10;
constexpr Index most_brief_bytes = Index{512} << 10;

/// A geometry, or a part of one, with its strides in bytes.
struct Task {
  Kind kind;
  int sign;
  double scale;
  std::vector<Loop> axes;
  std::vector<Loop> loops;
  Storage input;
  Storage output;
  bool in_place;
  bool may_overwrite_input;
  int threads;
  /// The task is part of one that the nearer caches cannot hold, and is the first to touch its
  /// data.
  bool is_cold = false;
  /// Loops around each of the task's sweeps, which the threads share too. No decision that affects
  /// the result looks at them.
  std::vector<Loop> around = {};
};

/// Tables grow with the length, so one that no memory could hold is refused before they are made.
void check_lengths(const core::Geometry& geometry) {
  static constinit core::Once<std::size_t> installed;
  const std::size_t memory = installed.get(system::physical_memory_bytes);
  for (const core::Dimension& axis : geometry.axes) {
    const std::size_t bytes =
        static_cast<std::size_t>(axis.size) * core::real_bytes(geometry.precision);
    if (axis.size > longest_column * (longest_column / 256) || (memory > 0 && bytes / 8 > memory)) {
      throw OutOfMemory(concat("a line of length ", axis.size,
                               " is far larger than this machine's ", core::format_bytes(memory),
                               " of memory; use a shorter one"));
    }
  }
}

class Planner {
 public:
  Planner(const Resources& resources, Choices& choices)
      : lines_(resources, choices), kernels_(*resources.kernels.front()), choices_(choices) {}

  StepPointer plan(Task task) {
    task.loops = merged(std::move(task.loops));
    task.is_cold = task.is_cold || lines_.model().costs().prefetches(bytes_of(task));
    if (task.axes.empty()) {
      return sweep_copies(kernels_, {.scale = task.scale}, {0, 0, task.input, task.output},
                          innermost(task));
    }
    if (task.axes.size() == 1) return plan_axis(task);
    if (StepPointer blocks = plan_blocks(task)) return blocks;
    return task.kind == Kind::c2r ? plan_slowest_axis_first(task) : plan_slowest_axis_last(task);
  }

 private:
  Index bytes_of(const Task& task) const {
    return volume(task.axes) * volume(task.loops) * kernels_.complex_bytes /
           (task.kind == Kind::c2c ? 1 : 2);
  }

  Sweep sweep_over(const Task& task, Extent inner) const {
    Sweep sweep{task.loops, task.loops[static_cast<std::size_t>(inner)], lines_.team(task.threads)};
    sweep.outer.erase(sweep.outer.begin() + inner);
    sweep.outer.insert(sweep.outer.begin(), task.around.begin(), task.around.end());
    return sweep;
  }

  Sweep innermost(const Task& task) const {
    if (task.loops.empty()) return {task.around, {}, lines_.team(task.threads)};
    return sweep_over(task, std::ssize(task.loops) - 1);
  }

  /// Whether `count` equal parts keep the threads busier than sharing each part would.
  static bool prefers_one_thread_each(Extent count, Index bytes_each, int threads) {
    const double busy =
        static_cast<double>(count) / static_cast<double>(core::ceil_div(count, threads));
    return busy >= 0.8 * threads_for_bytes(bytes_each, threads);
  }

  /// Takes the slowest loop in blocks, so that a block has all its axes done while it is in cache.
  StepPointer plan_blocks(const Task& task) {
    if (task.loops.empty()) return nullptr;
    // Between its axes, the data lies as the complex side does.
    const auto stride = [&](const Loop& each) {
      return std::abs(task.kind == Kind::c2r ? each.in : each.out);
    };
    const auto slowest = std::ranges::max_element(task.loops, {}, stride) - task.loops.begin();
    const Loop loop = task.loops[static_cast<std::size_t>(slowest)];
    const auto is_slower = [&](const Loop& axis) { return stride(axis) > stride(loop); };
    if (std::any_of(task.axes.begin(), task.axes.end(), is_slower)) return nullptr;
    const Index bytes_each = bytes_of(task) / loop.size;
    // A loop that is the fastest on the input fills the lanes there, and a block keeps runs of it.
    const Extent least = std::abs(loop.in) == kernels_.complex_bytes ? 4 * cache_line / loop.in : 1;
    const Extent block = std::max<Extent>({1, std::abs(least), caches().l1 / 4 / bytes_each});
    if (block >= loop.size) return nullptr;

    const Extent blocks = core::ceil_div(loop.size, block);
    const Loop over{blocks, block * loop.in, block * loop.out};
    Task part = task;
    Extent& size = part.loops[static_cast<std::size_t>(slowest)].size;
    size = block;
    // Too few blocks for the threads go through each axis together, if the cores can hold them all.
    const bool needs_workspace =
        task.kind == Kind::c2r && !task.in_place && !task.may_overwrite_input;
    const Extent count = blocks * volume(task.around);
    if (2 * count <= task.threads && loop.size % block == 0 && !needs_workspace &&
        2 * count * block * bytes_each <= task.threads * caches().l2) {
      part.around.push_back(over);
      return plan(std::move(part));
    }
    const bool one_thread_each = prefers_one_thread_each(count, block * bytes_each, task.threads);
    if (one_thread_each) part.threads = 1;
    part.around.clear();
    StepPointer step = plan(part);
    size = loop.size % block;
    return repeat(std::move(step), size == 0 ? nullptr : plan(std::move(part)),
                  {task.around, over, lines_.team(one_thread_each ? task.threads : 1)});
  }

  /// The complex transform of the slowest axis, and the task of the other axes.
  static std::pair<Task, Task> split_off_slowest_axis(const Task& task) {
    Task slowest = task;
    slowest.kind = Kind::c2c;
    slowest.scale = 1;
    slowest.axes.resize(1);
    slowest.loops.insert(slowest.loops.end(), task.axes.begin() + 1, task.axes.end());
    if (task.kind != Kind::c2c)
      slowest.loops.back().size = core::half_spectrum(task.axes.back().size);
    Task rest = task;
    rest.axes.erase(rest.axes.begin());
    rest.loops.push_back(task.axes.front());
    return {slowest, rest};
  }

  StepPointer plan_slowest_axis_last(const Task& task) {
    auto [slowest, rest] = split_off_slowest_axis(task);
    slowest.input = task.output;
    slowest.in_place = true;
    slowest.is_cold = false;
    slowest.axes.front().in = slowest.axes.front().out;
    for (Loop& loop : slowest.loops) loop.in = loop.out;
    for (Loop& loop : slowest.around) loop.in = loop.out;
    StepPointer first = plan(std::move(rest));
    return chain(std::move(first), plan(std::move(slowest)), Buffer::output);
  }

  /// The real output has no room for a half spectrum, so the complex axes work in the input if they
  /// may, and otherwise in workspace.
  StepPointer plan_slowest_axis_first(Task task) {
    std::stable_sort(task.axes.begin(), task.axes.end() - 1,
                     [](const Loop& a, const Loop& b) { return std::abs(a.in) > std::abs(b.in); });
    auto [slowest, rest] = split_off_slowest_axis(task);
    const bool in_input = task.in_place || task.may_overwrite_input;
    Index bytes = 0;
    if (!in_input) {
      // The same dimensions in both tasks, fastest in the input first.
      std::vector<std::pair<Loop*, Loop*>> dimensions{{&slowest.axes.front(), &rest.loops.back()}};
      for (std::size_t i = 0; i < slowest.loops.size(); ++i) {
        const std::size_t loops = task.loops.size();
        dimensions.emplace_back(&slowest.loops[i],
                                i < loops ? &rest.loops[i] : &rest.axes[i - loops]);
      }
      std::sort(dimensions.begin(), dimensions.end(), [](const auto& a, const auto& b) {
        return std::abs(a.first->in) < std::abs(b.first->in);
      });
      bytes = kernels_.complex_bytes;
      for (const auto& [written, read] : dimensions) {
        written->out = read->in = bytes;
        bytes *= written->size;
      }
      slowest.output = rest.input = Storage::interleaved;
      rest.may_overwrite_input = true;
    } else {
      slowest.output = task.input;
      slowest.axes.front().out = slowest.axes.front().in;
      for (Loop& loop : slowest.loops) loop.out = loop.in;
      for (Loop& loop : slowest.around) loop.out = loop.in;
    }
    slowest.in_place = in_input;
    StepPointer first = plan(std::move(slowest));
    return chain(std::move(first), plan(std::move(rest)),
                 in_input ? Buffer::input : Buffer::workspace, bytes);
  }

  /// A line's transform reads and writes it out of order, which a processor's own prefetcher cannot
  /// follow.
  void fetch_lines_ahead(const Task& task, const Transform& transform, Sweep& sweep) {
    const Index bytes = transform.input_bytes(kernels_);
    if (!task.is_cold || bytes < 4 * cache_line || bytes > caches().l2 / 16) return;
    if (choices_.decide(concat("ahead", transform.length), {"yes", "no"}) == 1) return;
    sweep.in_ahead = bytes;
    sweep.out_ahead = task.in_place ? 0 : transform.output_bytes(kernels_);
  }

  StepPointer plan_axis(const Task& task) {
    const Loop axis = task.axes.front();
    Transform transform{task.kind, axis.size, task.sign, task.scale, task.in_place};
    AxisLayout layout{axis.in, axis.out, task.input, task.output};
    // A stride that is never taken may be anything.
    const Index size = kernels_.complex_bytes;
    if (transform.inputs() == 1) layout.in = task.input == Storage::real ? size / 2 : size;
    if (transform.outputs() == 1) layout.out = task.output == Storage::real ? size / 2 : size;

    const bool contiguous = is_contiguous(kernels_, layout.input, layout.in) &&
                            is_contiguous(kernels_, layout.output, layout.out);
    const Extent lines = volume(task.loops);
    const Option option =
        lines == 1 ? Option{.method = Method::lines}
                   : lines_.choose(concat("axis", axis.size, "s", std::abs(layout.out)),
                                   lines_.model().axis_options(transform, layout, task.loops));
    if (option.method == Method::lines) {
      const ShortKernel kernel = short_kernel(kernels_.shorts, transform);
      if (contiguous && kernel != nullptr && lines > 1) {
        Sweep sweep = innermost(task);
        fetch_lines_ahead(task, transform, sweep);
        return sweep_short_lines(kernels_, kernel, 1, transform, sweep);
      }
      const bool one_thread_each = prefers_one_thread_each(lines * volume(task.around),
                                                           bytes_of(task) / lines, task.threads);
      transform.in_place = task.in_place && contiguous;
      StepPointer line = lines_.plan_line(transform, one_thread_each ? 1 : task.threads);
      if (!contiguous) line = through_copies(kernels_, transform, layout, std::move(line));
      Sweep sweep = innermost(task);
      if (!one_thread_each) sweep.team.threads = 1;
      if (contiguous) fetch_lines_ahead(task, transform, sweep);
      return repeat(std::move(line), nullptr, sweep);
    }

    const Kernels& kernels = *option.kernels;
    Sweep sweep = sweep_over(task, option.number);
    if (contiguous) fetch_lines_ahead(task, transform, sweep);
    if (option.method == Method::rows) {
      const Extent group = Extent{kernels.lanes} * (task.kind == Kind::c2c ? 1 : 2);
      return sweep_short_lines(kernels, short_kernel(kernels.rows, transform), group, transform,
                               sweep);
    }
    // Contiguous lines are read in order whatever the tile's width.
    const Columns::Ends ends = direct_ends(kernels, transform, layout, sweep.inner);
    const bool is_tiled = option.method == Method::tiles;
    const bool reads_columns = is_tiled && std::abs(layout.in) > std::abs(sweep.inner.in) &&
                               std::abs(layout.out) <= std::abs(sweep.inner.out);
    const ColumnShape shape =
        lines_.plan_columns(kernels,
                            {.length = transform.tile_length(),
                             .count = sweep.inner.size,
                             .pitch = contiguous      ? 0
                                      : reads_columns ? layout.in
                                                      : layout.out,
                             .stores = !is_tiled || (ends.out_pitch && !ends.out_lane),
                             .array_bytes = contiguous ? 0 : bytes_of(task),
                             .through_operators = is_tiled},
                            core::ceil_div(task.threads, volume(sweep.outer)));
    return is_tiled ? sweep_tiles(shape, transform, layout, sweep)
                    : sweep_columns(shape, transform, layout, sweep);
  }

  LinePlanner lines_;
  const Kernels& kernels_;
  Choices& choices_;
};

}  // namespace

Team team_for(const core::Geometry& geometry, int most, Executor* executor) {
  const auto size =
      static_cast<Index>(geometry.kind == Kind::c2c ? core::complex_bytes(geometry.precision)
                                                    : core::real_bytes(geometry.precision));
  const Index bytes = core::volume(geometry.axes) * core::volume(geometry.loops) * size;
  if (geometry.axes.size() <= 1 && geometry.loops.empty())
    return {threads_for_bytes(bytes, most), executor};
  if (bytes < (geometry.axes.size() > 1 ? least_shared_array : least_shared_batch))
    return {1, executor};
  return {static_cast<int>(std::min<Index>(bytes / least_share, most)), executor,
          bytes <= most_brief_bytes};
}

bool can_use_input(const core::Geometry& geometry) {
  return geometry.kind == Kind::c2r && geometry.axes.size() > 1 &&
         geometry.placement == core::Placement::out_of_place;
}

StepPointer plan_steps(const core::Geometry& geometry, const Resources& resources,
                       Choices& choices) {
  if (geometry.kind == Kind::r2r) return plan_r2r(geometry, resources, choices);
  check_lengths(geometry);
  return Planner(resources, choices)
      .plan({.kind = geometry.kind,
             .sign = geometry.sign,
             .scale = static_cast<double>(geometry.scale),
             .axes = in_bytes(geometry, geometry.axes),
             .loops = in_bytes(geometry, geometry.loops),
             .input = geometry.input,
             .output = geometry.output,
             .in_place = geometry.placement == core::Placement::in_place,
             .may_overwrite_input = resources.may_overwrite_input,
             .threads = resources.team.threads});
}

}  // namespace wingbeat::cpu
