// Picks the algorithm for one length, and the radices and the tile for its columns.

#include "cpu/planner/line_planner.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/text.hpp"
#include "cpu/steps/lines.hpp"

namespace wingbeat::cpu {
namespace {

using core::concat;

/// The options of one decision that are named for a measurement. A hint can reach them all.
constexpr std::size_t most_options = 12;

/// Less than this for each thread, and moving it between cores costs more than is gained.
constexpr Index bytes_for_a_thread = Index{192} << 10;

std::string name_of(const Option& option) {
  static constexpr const char* names[] = {
      "registers", "direct",    "passes", "fused", "split", "real",    "half",  "hartley",
      "rader",     "bluestein", "folded", "lines", "rows",  "columns", "tiles", "radix"};
  return concat(names[static_cast<int>(option.method)], option.number,
                option.row > 0 ? concat("r", option.row) : "", "/", option.kernels->name);
}

}  // namespace

int threads_for_bytes(Index bytes, int most) {
  return static_cast<int>(std::clamp<Index>(bytes / bytes_for_a_thread, 1, most));
}

Option LinePlanner::choose(std::string subject, const Options& options) {
  if (options.size() == 1) return options.front();
  std::vector<std::string> names;
  const std::size_t count =
      choices_.has_hint_for(subject) ? options.size() : std::min(options.size(), most_options);
  names.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    names.push_back(name_of(options[i]));
  }
  return options[choices_.decide(std::move(subject), std::move(names))];
}

ColumnShape LinePlanner::plan_columns(const Kernels& kernels, const ColumnTask& task,
                                      Extent threads) {
  ColumnModel& columns = model_.columns();
  const std::string subject = concat(task.length, task.stores ? "s" : "t", std::abs(task.pitch));
  const Extent first = choose("stages" + subject, columns.options(kernels, task)).number;
  const Extent vectors = core::ceil_div(task.count, kernels.lanes);
  const Extent widest =
      resources_.narrow_tiles ? 1 : std::max<Extent>(1, vectors / (threads == 1 ? 1 : 4 * threads));
  const Extent usual = std::min(columns.tile_width(kernels, task, first), widest);
  const bool prefetch = model_.costs().prefetches(task.array_bytes) &&
                        choices_.decide("ahead" + subject, {"yes", "no"}) == 0;
  std::vector<Extent> widths;
  std::vector<std::string> names;
  for (const Extent width : {usual, 2 * usual, usual / 2, 4 * usual, usual / 4}) {
    if (width < 1 || width > widest) continue;
    widths.push_back(width);
    names.push_back(concat(width));
  }
  return {&kernels, columns.stages(kernels, task, first),
          widths[choices_.decide("width" + subject, std::move(names))], prefetch};
}

StepPointer LinePlanner::plan_line(const Transform& transform, int threads) {
  const Extent n = transform.length;
  const Index bytes = transform.input_bytes(model_.widest());
  threads = threads_for_bytes(bytes, threads);
  const bool may_copy = bytes <= resources_.longest_copy;
  // A line that may not be copied has no room for the long rows of a lopsided split either.
  const bool transposes_in_place = transform.in_place && !may_copy;
  Options options = model_.line_options(transform, threads > 1 || transposes_in_place);
  if (transposes_in_place) {
    // These copy the line, or a square of it.
    std::erase_if(options, [&](const Option& option) {
      const Extent copied = option.row == 0 ? n : option.row * option.row;
      return option.method == Method::passes &&
             copied * option.kernels->complex_bytes > resources_.longest_copy;
    });
  }
  const Option option = choose(concat(transform.kind == Kind::c2c ? "line" : "real", n), options);
  const Kernels& kernels = *option.kernels;
  switch (option.method) {
    case Method::registers:
      return make_short_line(kernels, short_kernel(kernels.shorts, transform), transform);
    case Method::direct:
      return make_direct(kernels, transform);
    case Method::passes: {
      PassShape shape = model_.passes().shape(option, n);
      if (bytes > caches().l1 && bytes % (fewest_ways * set_span) == 0) {
        const Extent usual = model_.costs().band;
        const Extent other = usual == 1 ? 4 : 1;
        shape.band =
            choices_.decide(concat("band", n), {concat(usual), concat(other)}) == 0 ? usual : other;
      }
      return make_line_passes(shape, transform, team(threads));
    }
    case Method::half_length: {
      const bool r2c = transform.kind == Kind::r2c;
      Transform half{Kind::c2c, n / 2, transform.sign, r2c ? 0.5 : 1, !r2c || transform.in_place};
      // A c2r transform works in its output where that spares it a copy of the line.
      if (!r2c && may_copy) half.in_place = model_.needs_no_copy(half, threads > 1);
      return make_half_length(kernels, transform, plan_line(half, threads), team(threads),
                              half.in_place);
    }
    case Method::hartley:
      return make_hartley(kernels, transform,
                          plan_line({Kind::r2c, n, -1, transform.scale}, threads));
    case Method::rader:
    case Method::bluestein: {
      const bool is_rader = option.method == Method::rader;
      Transform forward{.length = option.number};
      forward.in_place = (!is_rader || transform.kind == Kind::c2c) &&
                         (forward.input_bytes(kernels) > resources_.longest_copy ||
                          model_.needs_no_copy(forward, threads > 1));
      StepPointer line = plan_line(forward, threads);
      return is_rader
                 ? make_rader(kernels, transform, std::move(line), team(threads), forward.in_place)
                 : make_bluestein(kernels, transform, option.number, std::move(line), team(threads),
                                  forward.in_place);
    }
    case Method::folded_bluestein: {
      const ColumnShape columns =
          plan_columns(kernels, folded_columns(kernels, option.number, option.row), threads);
      return make_folded_bluestein(transform, columns, option.row,
                                   plan_line({.length = option.row}, 1), team(threads));
    }
    default:
      break;
  }

  const Extent first = option.number;
  const bool is_real = option.method == Method::real_four_step;
  FourStepShape shape;
  shape.fused = option.method == Method::fused_four_step;
  shape.into_output =
      !is_real && !transform.in_place && transposes_into_output(kernels, first, bytes);
  const Extent second = n / first;
  const Index size = kernels.complex_bytes;
  if (!is_real && !shape.into_output && !may_copy) {
    const ColumnShape columns =
        plan_columns(kernels, {first, second, second * size, true, bytes}, threads);
    return make_transposed_four_step(
        columns, transform, plan_line({Kind::c2c, second, transform.sign, transform.scale}, 1),
        team(threads));
  }
  shape.first =
      shape.fused
          ? ColumnShape{&kernels, {{first, {}}}, 1}
          : plan_columns(kernels,
                         {first, is_real ? second / 2 : second, second * size, false, bytes},
                         threads);
  shape.second = plan_columns(kernels,
                              {.length = second,
                               .count = is_real ? core::half_spectrum(first) : first,
                               .pitch = first * size,
                               .stores = !is_real,
                               .array_bytes = bytes,
                               .reads_padded = !shape.into_output},
                              threads);
  return is_real ? make_real_four_step(shape, transform, team(threads))
                 : make_four_step(shape, transform, team(threads));
}

}  // namespace wingbeat::cpu
