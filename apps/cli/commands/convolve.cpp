#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include <wingbeat/convolution.hpp>

#include "cli/arguments/flags.hpp"
#include "cli/compute/memory.hpp"
#include "cli/compute/transform.hpp"
#include "cli/report/console.hpp"
#include "cli/report/figure.hpp"
#include "cli/report/report.hpp"
#include "cli/report/units.hpp"

namespace wingbeat::cli {
namespace {

using formats::Array;
using formats::Description;

constexpr Flag mode_flag{"mode", "MODE", "What to keep, as in SciPy. By default full.",
                         "full same valid circular"};
constexpr Flag correlate_flag{"correlate", "",
                              "Correlate: conjugate the filter, and do not reverse it."};

ConvolutionOptions options_of(const Arguments& arguments, const Input& input, const Input& filter) {
  const Description& about = input.description();
  const Description& taps = filter.description();
  if (about.shape.size() != taps.shape.size()) {
    formats::fail("{} is {} and {} is {}; the two need the same number of axes", input.name(),
                  formats::shape_text(about.shape), filter.name(), formats::shape_text(taps.shape));
  }
  if (about.sampling.is_known() && taps.sampling.is_known() &&
      about.sampling.rate != taps.sampling.rate) {
    complain(text("warning: {} is sampled at {} and {} at {}; neither is resampled", input.name(),
                  rate_text(about.sampling), filter.name(), rate_text(taps.sampling)));
  }
  using enum ConvolutionMode;
  return {.mode = arguments.choice(mode_flag, {full, same, valid, circular}).value_or(full),
          .correlate = arguments.has(correlate_flag),
          .batch = about.channel_count(),
          .filters = taps.channel_count()};
}

/// Swaps the axes of an array that is taken as `rows` by all the rest. A file's channels are
/// interleaved, and a plan's lie each after the last.
Array transposed(Array array, Extent rows) {
  const Extent columns = array.size() / rows;
  if (rows == 1 || columns == 1) return array;
  Array result(array.shape(), array.precision(), array.is_complex());
  const Extent bytes = array.size_bytes() / array.size();
  const auto* from = static_cast<const char*>(array.data());
  auto* to = static_cast<char*>(result.data());
  for (Extent row = 0; row < rows; ++row) {
    for (Extent column = 0; column < columns; ++column, from += bytes) {
      std::memcpy(to + ((column * rows + row) * bytes), from, static_cast<std::size_t>(bytes));
    }
  }
  return result;
}

Array load_channels(Input& input, Precision precision, bool is_complex) {
  Array array = input.load(precision).fitted(input.description().array_shape(), is_complex);
  const Extent rows = array.size() / input.description().channel_count();
  return transposed(std::move(array), rows);
}

/// Both arrays and the full result, each with a copy, and the filter's spectrum.
double bytes_needed(const Description& about, const Description& taps, double element_bytes) {
  double result = static_cast<double>(std::max(about.channel_count(), taps.channel_count()));
  for (std::size_t axis = 0; axis < about.shape.size(); ++axis) {
    result *= static_cast<double>(about.shape[axis] + taps.shape[axis]);
  }
  return 4 * result * element_bytes;
}

void run_convolve(const Arguments& arguments) {
  PlanOptions planning_options = plan_options(arguments);
  Outputs outputs(arguments, Direction::inverse);
  Input input(arguments);
  Arguments second;
  second.operands = {arguments.operands.back()};
  Input filter(second);
  std::vector<std::string> paths = input.paths();
  std::ranges::copy(filter.paths(), std::back_inserter(paths));
  outputs.open(paths);

  Description about = input.description();
  const Description& taps = filter.description();
  const ConvolutionOptions options = options_of(arguments, input, filter);
  const Precision precision = chosen_precision(arguments).value_or(about.precision);
  const bool is_complex = about.is_complex || taps.is_complex;
  const auto budget = arguments.bytes(flag::memory);
  double primes = 0;
  for (const Extent length : about.shape) {
    if (options.mode == ConvolutionMode::circular)
      primes += 2 * prime_plan_bytes(length, precision);
  }
  const double spare =
      require_memory(input,
                     bytes_needed(about, taps, formats::element_bytes(precision, is_complex)) +
                         taps.counted_bytes() + outputs.plot_bytes() + primes,
                     budget, "take less with --channel");
  if (budget && !gpu_of(planning_options.device)) {
    planning_options.max_workspace_bytes = static_cast<std::size_t>(spare);
  }
  Array weights = load_channels(filter, precision, is_complex);
  const Stopwatch planning;
  const ConvolutionPlan plan = plan_under_cap(input, planning_options, [&] {
    return ConvolutionPlan(about.shape, view_of(weights), taps.shape, options, planning_options);
  });
  const double plan_seconds = planning.seconds();

  Array samples = load_channels(input, precision, is_complex);
  about.shape = plan.output_shape();
  if (options.filters > options.batch) about.channels = taps.channels;
  Array output(about.array_shape(), precision, is_complex);
  const Stopwatch running;
  plan.execute(view_of(samples), view_of(output));
  const double run_seconds = running.seconds();
  refuse_overflow(input, output);

  // The result is a signal, and is written and drawn as that of an inverse transform is.
  std::vector<int> axes(about.shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  const Transformed result{transposed(std::move(output), about.channel_count()),
                           Problem(Kind::c2c, precision, about.array_shape()).axes(axes).inverse(),
                           about};
  std::optional<formats::Coordinate> time;
  if (axes.size() == 1) time = {time_name(about.sampling), 0, 1, about.sampling.rate};
  outputs.write({result.array, "signal", time, result.named_lines(), about.sampling});
  outputs.finish(
      [&](const std::string& path) { draw_transform(result, Questions(arguments), input, path); });
  const std::string mode = arguments.string(mode_flag, "full");
  print_report(
      arguments, input, outputs,
      {.work = text("{} with {}, mode {},", options.correlate ? "Correlation" : "Convolution",
                    filter.name(), mode),
       .details = Json::object(
           {{"mode", mode}, {"correlate", options.correlate}, {"filter", filter.to_json()}}),
       .timing = {plan.device(), plan_seconds, run_seconds},
       .shape = result.array.shape(),
       .type = result.array.type_name()});
}

}  // namespace

Command convolve_command() {
  return {
      .name = "convolve",
      .summary = "The convolution or correlation of two files",
      .operands = "FILE FILTER",
      .details =
          "SciPy's fftconvolve, of each channel, in one to three dimensions. The two files have "
          "as many channels, or one has a single channel. The flags for reading apply to FILE.",
      .groups = computing_flags({"Convolution", {&mode_flag, &correlate_flag}}),
      .examples = {{"wingbeat convolve voice.wav hall.wav -o wet.wav",
                    "Add a room's reverberation."},
                   {"wingbeat convolve photo.png blur.npy --mode same -o blurred.png",
                    "Filter an image."}},
      .run = run_convolve};
}

}  // namespace wingbeat::cli
