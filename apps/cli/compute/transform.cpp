#include "cli/compute/transform.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <wingbeat/cache.hpp>

#include "cli/arguments/flags.hpp"
#include "cli/compute/giant.hpp"
#include "cli/compute/memory.hpp"
#include "cli/files/outputs.hpp"
#include "cli/report/console.hpp"
#include "cli/report/figure.hpp"
#include "cli/report/report.hpp"
#include "cli/report/terminal_plot.hpp"
#include "cli/report/units.hpp"
#include "formats/limits.hpp"

namespace wingbeat::cli {
namespace {

using formats::Array;
using formats::fail;

constexpr Flag axes_flag{"axes", "A,A,...",
                         "The axes to transform, from 0; -1 is the last. By default all, but for "
                         "that of channels or of a stack."};
constexpr Flag lengths_flag{
    "n", "N,N,...", "Cut the last transformed axes to these lengths, or pad them with zeros.", "",
    'n'};
constexpr Flag norm_flag{"norm", "NORM", "Which direction is divided by n, as in NumPy.",
                         "backward ortho forward"};

std::vector<int> resolve_axes(const Input& input, const std::vector<Extent>& listed) {
  const auto shape = input.description().array_shape();
  const Extent rank = std::ssize(shape);
  const std::size_t first = input.description().stack_axes;
  std::vector<int> axes(listed.empty() ? input.description().shape.size() - first : 0);
  std::iota(axes.begin(), axes.end(), static_cast<int>(first));
  for (const Extent axis : listed) {
    if (axis < -rank || axis >= rank) {
      throw UsageError("--axes {} is not an axis of {}, which is {}; use 0 to {}", axis,
                       input.name(), formats::shape_text(shape), rank - 1);
    }
    const int index = static_cast<int>((axis + rank) % rank);
    if (std::ranges::count(axes, index) > 0) {
      throw UsageError("--axes lists axis {} twice", index);
    }
    axes.push_back(index);
  }
  return axes;
}

/// A plain array does not say that its last axis holds channels, though a PNG or a WAV takes it so.
/// The wrong axes make an image complex, which is refused, but would only mix a sound's channels.
std::vector<Extent> axes_for_output(const Input& input, std::string_view ending) {
  const auto& about = input.description();
  const std::size_t rank = about.shape.size() - about.stack_axes;
  if (ending == "wav" && rank == 2 && about.shape[1] > 1) {
    throw UsageError(
        "{} does not say whether its columns are channels; give --axes 0 if "
        "they are, or --axes 0,1 to invert across them too",
        input.name());
  }
  return ending == "png" && rank == 3 ? std::vector<Extent>{0, 1} : std::vector<Extent>{};
}

bool takes_complex(Kind kind) { return kind == Kind::c2c || kind == Kind::c2r; }

}  // namespace

Problem make_problem(const Input& input, Kind kind, Direction direction,
                     const TransformOptions& options) {
  const auto& about = input.description();
  if (!takes_complex(kind) && about.is_complex) {
    fail("{}: its samples are complex, and {} takes real ones; use fft", input.name(),
         kind == Kind::r2c ? "rfft" : "a DCT or DST");
  }
  const auto axes = resolve_axes(input, options.axes);
  const auto& lengths = options.lengths;
  if (lengths.size() > axes.size()) {
    throw UsageError("--n gives {} lengths, for {} transformed {}", lengths.size(), axes.size(),
                     axes.size() == 1 ? "axis" : "axes");
  }
  auto shape = about.array_shape();
  if (kind == Kind::c2r) shape[axes.back()] = 2 * (shape[axes.back()] - 1);
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    shape[axes[axes.size() - lengths.size() + i]] = lengths[i];
  }
  if (shape[axes.back()] == 0) {
    fail("{}: axis {} has one bin, which gives no length; use --n 1, or other --axes", input.name(),
         axes.back());
  }
  if (options.real_kinds.size() > 1 && options.real_kinds.size() != axes.size()) {
    throw UsageError("--type gives {} types, for {} transformed {}", options.real_kinds.size(),
                     axes.size(), axes.size() == 1 ? "axis" : "axes");
  }
  Problem problem(kind, options.precision.value_or(about.precision), shape);
  if (axes.size() < shape.size() || !std::ranges::is_sorted(axes)) problem = problem.axes(axes);
  return problem.real_kinds(options.real_kinds)
      .direction(direction)
      .norm(options.norm)
      .in_place(kind == Kind::c2c || kind == Kind::r2r);
}

namespace {

double bytes_in(const Problem& problem, Extent elements, bool is_complex) {
  return static_cast<double>(elements) * formats::element_bytes(problem.precision(), is_complex);
}

/// The most that the arrays take at once: while the input is fitted, or while it is transformed.
double array_bytes(const formats::Description& about, const Problem& problem) {
  const bool complex_input = takes_complex(problem.kind());
  const bool fits =
      about.array_shape() == problem.input_shape() && about.is_complex == complex_input;
  const double loaded = fits ? 0 : bytes_in(problem, about.rows() * about.row_scalars(), false);
  const double output = problem.is_in_place()
                            ? 0
                            : bytes_in(problem, problem.output_size(), problem.kind() != Kind::c2r);
  return bytes_in(problem, problem.input_size(), complex_input) + std::max(loaded, output);
}

/// Of the even or odd extension of a DCT's or DST's samples.
Extent half_period(RealKind kind, Extent length) {
  return length + (kind == RealKind::dct1 ? -1 : kind == RealKind::dst1 ? 1 : 0);
}

bool has_peaks(const Problem& problem) {
  return problem.direction() == Direction::forward && problem.kind() != Kind::r2r;
}

void check_questions(const Input& input, const Problem& problem, const Questions& questions) {
  const auto& about = input.description();
  const std::vector<int> axes = problem.axes();
  if (questions.radial && axes.size() == 1) {
    fail("{}: --radial needs a transform over two axes or more", input.name());
  }
  if ((questions.has_bands() || questions.distortion) && axes.size() > 1) {
    fail("{}: --band and --thd need a transform along one axis; use --channel or --axes",
         input.name());
  }
  if (questions.distortion && about.is_complex) fail("{}: --thd needs real samples", input.name());
  const bool has_names = !about.channels.empty() && about.shape.size() == 1 && axes[0] == 0;
  if (questions.distortion && !has_names &&
      problem.input_size() > most_unnamed_lines * problem.shape()[axes[0]]) {
    fail("{}: --thd takes up to {} lines with no names; use --channel", input.name(),
         most_unnamed_lines);
  }
}

/// What is held once the transform is done: its result, a plot, and any mean over lines or rings.
double report_bytes(const formats::Description& about, const Problem& problem,
                    const TransformOptions& options) {
  const Extent size = problem.output_size();
  double bytes =
      bytes_in(problem, size, problem.kind() == Kind::c2c || problem.kind() == Kind::r2c) +
      options.plot_bytes;
  if (options.keeps_amplitudes) bytes += bytes_in(problem, size, false);
  Extent longest = 0;
  for (const int axis : problem.axes()) longest = std::max(longest, problem.shape()[axis]);
  const bool has_mean =
      problem.axes().size() > 1 ||
      (about.channels.empty() && problem.input_size() > most_unnamed_lines * longest);
  return bytes +
         (has_peaks(problem) && has_mean ? sizeof(double) * static_cast<double>(longest) : 0);
}

double planning_bytes(const Problem& problem) {
  double bytes = 0;
  const std::vector<int> axes = problem.axes();
  const std::vector<RealKind>& kinds = problem.real_kinds();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const RealKind kind = kinds.empty() ? RealKind::dct2 : kinds[std::min(i, kinds.size() - 1)];
    bytes += prime_plan_bytes(half_period(kind, problem.shape()[axes[i]]), problem.precision());
  }
  return bytes;
}

std::optional<formats::Coordinate> coordinate_of(const Transformed& result) {
  const auto axes = result.problem.axes();
  if (axes.size() > 1) return std::nullopt;
  const auto axis = static_cast<std::size_t>(axes.front());
  const auto& sampling = result.input.sampling;
  if (result.problem.direction() == Direction::inverse) {
    return formats::Coordinate{time_name(sampling), axis, 1, sampling.rate};
  }
  const Extent length = result.problem.shape()[axis];
  if (result.problem.kind() == Kind::r2r) {
    // Coefficient k is of the sinusoid with k + shift cycles in the period of the extended signal.
    using enum RealKind;
    const RealKind kind = result.problem.real_kinds().front();
    const Extent period = 2 * half_period(kind, length);
    const double shift = kind == dct1 || kind == dct2 ? 0 : kind == dst1 || kind == dst2 ? 1 : 0.5;
    return formats::Coordinate{frequency_name(sampling),    axis, sampling.rate,
                               static_cast<double>(period), 0,    shift * sampling.rate};
  }
  return formats::Coordinate{frequency_name(sampling), axis, sampling.rate,
                             static_cast<double>(length),
                             result.problem.kind() == Kind::c2c ? length : 0};
}

/// What is left of the budgets for a plan's own use, with the arrays on its device.
PlanOptions within_budgets(const TransformOptions& options, double arrays, double spare) {
  PlanOptions plan = options.plan;
  plan.may_overwrite_input = true;
  if (!gpu_of(plan.device)) {
    if (options.memory) plan.max_workspace_bytes = static_cast<std::size_t>(spare);
  } else if (options.device_memory) {
    plan.max_workspace_bytes =
        static_cast<std::size_t>(std::max(*options.device_memory - arrays, 0.0));
  }
  return plan;
}

Array load_for(Input& input, const Problem& problem) {
  return input.load(problem.precision())
      .fitted(problem.input_shape(), takes_complex(problem.kind()));
}

/// The host memory of a transform in memory. In tiles it is out of place.
double host_bytes(const Input& input, const Problem& problem, const TransformOptions& options) {
  return array_bytes(input.description(),
                     exceeds_device(problem, options) ? problem.in_place(false) : problem);
}

/// What the host has left beside the arrays of a transform in memory. Fails if that is nothing.
double spare_bytes(const Input& input, const Problem& problem, const TransformOptions& options) {
  const double arrays = host_bytes(input, problem, options);
  const double most = std::max({arrays, report_bytes(input.description(), problem, options),
                                gpu_of(options.plan.device) ? 0 : planning_bytes(problem)});
  const char* const advice =
      problem.kind() == Kind::r2r
          ? "take less with --channel or --n"
          : "fft, rfft and their inverses can work on the disk, given -o FILE.npy "
            "and no --plot; or use psd, or take less with --channel or --n";
  return require_memory(input, most, options.memory, advice) + (most - arrays);
}

Transformed compute(Input& input, const Problem& problem, const TransformOptions& options) {
  const double spare = spare_bytes(input, problem, options);
  if (exceeds_device(problem, options)) {
    Array array = load_for(input, problem);
    return transform_in_tiles(input, array, problem, options, spare);
  }
  const Stopwatch planning;
  PlanOptions capped = within_budgets(options, host_bytes(input, problem, options), spare);
  std::optional<Plan> plan = plan_under_cap(input, capped, [&] { return Plan(problem, capped); });
  const Device device = plan->device();
  if (device == Device::cpu() && plan->table_bytes() + plan->workspace_bytes() > spare) {
    capped.max_workspace_bytes = static_cast<std::size_t>(spare);
    refuse_workspace(input, capped);
  }
  const double plan_seconds = planning.seconds();
  Array array = load_for(input, problem);

  const Stopwatch running;
  if (problem.is_in_place()) {
    plan->execute(view_of(array));
  } else {
    Array output(problem.output_shape(), problem.precision(), problem.kind() != Kind::c2r);
    plan->execute(view_of(array), view_of(output));
    array = std::move(output);
  }
  const double run_seconds = running.seconds();
  plan.reset();
  clear_caches();  // The tables and the workspace make room for the report.
  refuse_overflow(input, array);
  return {std::move(array), problem, input.description(), {device, plan_seconds, run_seconds}};
}

}  // namespace

View view_of(Array& array) { return {array.data(), array.type(), array.size(), MemorySpace::host}; }

void refuse_overflow(const Input& input, Array& result) {
  if (formats::first_not_finite(result.scalars(), result.scalar_count()) < result.scalar_count()) {
    fail("{}: the result overflows; {}", input.name(),
         result.precision() == Precision::f32 ? "use --precision f64" : "scale the samples down");
  }
}

std::vector<FlagGroup> transform_flags(bool with_norm) {
  Flags flags{&axes_flag, &lengths_flag};
  if (with_norm) flags.push_back(&norm_flag);
  std::vector<FlagGroup> groups = computing_flags({"Transform", flags});
  groups[1].flags.push_back(&flag::device_memory);
  return groups;
}

TransformOptions::TransformOptions(const Arguments& arguments)
    : axes(arguments.integers(axes_flag, -Extent{formats::max_rank}, formats::max_rank - 1)),
      lengths(arguments.integers(lengths_flag, 1, formats::max_elements)),
      norm(arguments.choice(norm_flag, {Norm::backward, Norm::ortho, Norm::forward})
               .value_or(Norm::backward)),
      precision(chosen_precision(arguments)),
      memory(arguments.bytes(flag::memory)),
      device_memory(arguments.bytes(flag::device_memory)),
      plan(plan_options(arguments)),
      questions(arguments) {
  // Single precision has rounding errors over the noise of a good converter.
  if (questions.distortion && !precision) precision = Precision::f64;
}

std::vector<formats::Channel> Transformed::named_lines() const {
  const bool along_time = input.shape.size() == 1 && problem.axes() == std::vector<int>{0};
  return along_time ? input.channels : std::vector<formats::Channel>{};
}

Transformed transform(Input& input, Kind kind, Direction direction,
                      const TransformOptions& options) {
  const Problem problem = make_problem(input, kind, direction, options);
  input.keep_rate_for(problem.axes(), options.questions.radial);
  if (!has_peaks(problem)) return compute(input, problem, options);
  check_questions(input, problem, options.questions);

  // Peaks are found under a window as long as the samples, so padding takes a second transform.
  TransformOptions unpadded = options;
  const std::vector<int> axes = problem.axes();
  for (std::size_t i = 1; i <= options.lengths.size(); ++i) {
    Extent& length = unpadded.lengths.end()[-static_cast<Extent>(i)];
    length = std::min(length, input.description().array_shape()[axes[axes.size() - i]]);
  }
  if (unpadded.lengths == options.lengths) {
    Transformed result = compute(input, problem, options);
    result.answers = Spectrum(result).answers(options.questions);
    return result;
  }
  spare_bytes(input, problem, options);
  Answers answers = transform(input, kind, direction, unpadded).answers.value();
  auto& lengths = answers.choice.lengths;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Extent before = std::exchange(lengths[i], problem.shape()[axes[i]]);
    for (ChannelAnswers& channel : answers.channels) {
      for (Peak& peak : channel.peaks) peak.frequency[i] = peak.frequency[i] * lengths[i] / before;
    }
  }
  Transformed result = compute(input, problem, options);
  result.answers = answers;
  return result;
}

void deliver(const Arguments& arguments, const Input& input, const Transformed& result,
             Outputs& outputs, bool amplitudes) {
  const Spectrum spectrum(result);
  const Array& array = result.array;
  const auto write = [&](const Array& values, const char* name) {
    outputs.write(
        {values, name, coordinate_of(result), result.named_lines(), result.input.sampling});
  };
  const Questions questions(arguments);
  std::optional<Answers> answers = result.answers;
  std::vector<Extent> shape = array.shape();
  if (questions.radial) {
    const Trace& rings = answers.value().rings.emplace(spectrum.traces().front());
    Array means(shape = {rings.size}, array.precision(), false);
    for (Extent i = 0; i < rings.size; ++i) means.set_scalar(i, rings.at(i));
    const auto& sampling = result.input.sampling;
    outputs.write({means,
                   "amplitude",
                   formats::Coordinate{frequency_name(sampling), 0, rings.step},
                   {},
                   sampling});
  } else if (!amplitudes) {
    write(array, result.problem.direction() == Direction::forward ? "spectrum" : "signal");
  } else if (!outputs.result_path().empty()) {
    write(spectrum.amplitudes(), "amplitude");
  }
  outputs.finish([&](const std::string& path) {
    if (answers && answers->rings)
      return draw_traces({*answers->rings}, *answers, questions, input, path);
    draw_transform(result, questions, input, path);
  });
  const std::string spelling = result.problem.to_string();
  Report report{spelling,
                Json::object({{"problem", spelling}}),
                result.timing,
                shape,
                formats::element_name(array.precision(), array.is_complex() && !amplitudes),
                answers};
  if (answers) {
    report.picture = [&] {
      return terminal_plot(spectrum.traces(), answers->choice.range, result.input.sampling);
    };
  }
  print_report(arguments, input, outputs, report);
}

void run_transform(const Arguments& arguments, Kind kind, Direction direction,
                   std::vector<RealKind> real_kinds) {
  TransformOptions options(arguments);
  options.real_kinds = std::move(real_kinds);
  Outputs outputs(arguments, direction);
  options.plot_bytes = outputs.plot_bytes();
  Input input(arguments);
  if (direction == Direction::inverse && options.axes.empty()) {
    options.axes = axes_for_output(input, formats::extension(outputs.result_path()));
  }
  outputs.open(input.paths());
  const Problem problem = make_problem(input, kind, direction, options);
  const bool has_disk = can_use_disk(problem, outputs);
  // The system kills a process that takes too much, so the disk is used well before that.
  const double usable = usable_share * machine_memory();
  const double limit = std::min(options.memory.value_or(usable), usable);
  TransformOptions in_memory = options;
  if (has_disk) in_memory.memory = limit;
  try {
    deliver(arguments, input, transform(input, kind, direction, in_memory), outputs);
    return;
  } catch (const OutOfMemory&) {
    if (!has_disk) throw;
  }
  clear_caches();
  outputs.close();
  transform_on_disk(arguments, input, problem.in_place(false), options, outputs);
}

}  // namespace wingbeat::cli
