#include "cli/arguments/flags.hpp"

#include <algorithm>

#include "formats/encoding.hpp"
#include "formats/limits.hpp"
#include "formats/open.hpp"

namespace wingbeat::cli {
namespace {

constexpr Flag rate_flag{"rate", "HZ",
                         "The sample rate, in place of what the file says: 48000, 2.4M."};
constexpr Flag channel_flag{
    .name = "channel",
    .value = "NAME|INDEX",
    .help = "Use this channel, counted from 0. Repeat the flag for several.",
    .repeats = true};
constexpr Flag dataset_flag{"dataset", "NAME", "The array to read from a file that holds several."};
constexpr Flag fill_flag{"fill", "METHOD", "Fill in missing values, which are otherwise an error.",
                         "mean linear previous zero"};
constexpr Flag resample_flag{"resample", "",
                             "Interpolate from uneven times onto even ones, at --rate if given."};
constexpr Flag dtype_flag{"dtype", "TYPE",
                          "Read bare samples of this NumPy type: int16, complex64, >f4."};
constexpr Flag shape_flag{"shape", "N,N,...",
                          "The shape of bare samples; -1 stands for what fits."};
constexpr Flag offset_flag{"offset", "BYTES", "Where bare samples start."};

constexpr Flag separator_flag{"separator", "NAME", "What stands between fields.",
                              "comma semicolon tab space bar"};
constexpr Flag decimal_flag{"decimal", "MARK", "The decimal mark.", "point comma"};
constexpr Flag dates_flag{"dates", "ORDER", "The order of day, month and year.", "dmy mdy ymd"};
constexpr Flag time_column_flag{"time-column", "NAME|INDEX|none",
                                "The column that holds the time."};
constexpr Flag skip_flag{"skip", "LINES", "Ignore this many lines at the top."};
constexpr Flag layout_flag{"layout", "NAME",
                           "The columns are channels, or one series wrapped over them.",
                           "channels wrapped"};
constexpr Flag missing_flag{.name = "missing",
                            .value = "VALUE|none",
                            .help = "A number, such as -99.99, that stands for a missing value.",
                            .repeats = true};

const Flag& format_flag() {
  static const std::string names = formats::join(formats::format_names(), " ");
  static const Flag flag{"format", "NAME", "The format, where neither name nor content shows it.",
                         names};
  return flag;
}

void check_raw_options(const Arguments& arguments, const formats::ReadOptions& options) {
  if (!arguments.has(dtype_flag)) {
    if (arguments.has(shape_flag) || arguments.has(offset_flag) || options.format == "raw") {
      throw UsageError("bare samples need a --dtype, such as int16 or float32");
    }
    return;
  }
  if (!formats::Encoding::parse(options.dtype)) {
    throw UsageError("--dtype {} is not a type such as uint8, int16, float32, complex64 or >f4",
                     formats::quote(options.dtype));
  }
  if (!options.format.empty() && options.format != "raw") {
    throw UsageError("--dtype is for bare samples, not for --format {}", options.format);
  }
  const auto& extents = options.shape;
  if (std::ranges::count(extents, -1) > 1 || std::ranges::count(extents, 0) > 0) {
    throw UsageError("--shape needs positive lengths, and at most one -1");
  }
}

}  // namespace

FlagGroup input_flags() {
  return {"Input",
          {&rate_flag, &channel_flag, &dataset_flag, &flag::from, &flag::to, &fill_flag,
           &resample_flag, &format_flag(), &dtype_flag, &shape_flag, &offset_flag}};
}

FlagGroup table_flags() {
  return {"Tables (each is found from the file, unless it is ambiguous)",
          {&separator_flag, &decimal_flag, &dates_flag, &time_column_flag, &skip_flag, &layout_flag,
           &missing_flag}};
}

std::vector<FlagGroup> computing_flags(FlagGroup own) {
  own.flags.insert(own.flags.end(),
                   {&flag::precision, &flag::device, &flag::threads, &flag::memory});
  return {{"Output", {&flag::output, &flag::plot, &flag::json}}, own, input_flags(), table_flags()};
}

formats::ReadOptions read_options(const Arguments& arguments) {
  using enum formats::Fill;
  formats::ReadOptions options{
      .format = arguments.string(format_flag()),
      .channels = arguments.strings(channel_flag),
      .dataset = arguments.string(dataset_flag),
      .rate = arguments.hertz(rate_flag),
      .resample = arguments.has(resample_flag),
      .new_rate = std::nullopt,
      .fill = arguments.choice(fill_flag, {mean, linear, previous, zero})
                  .value_or(formats::Fill::refuse),
      .memory = arguments.bytes(flag::memory),
      .dtype = arguments.string(dtype_flag),
      .shape = arguments.integers(shape_flag, -1, formats::max_elements),
      .offset = arguments.integer(offset_flag, 0, formats::max_elements).value_or(0),
      .separator = arguments.choice(separator_flag, {',', ';', '\t', ' ', '|'}),
      .decimal = arguments.choice(decimal_flag, {'.', ','}),
      .dates = arguments.string(dates_flag),
      .time_column = arguments.string(time_column_flag),
      .skip = arguments.integer(skip_flag, 0, formats::max_elements),
      .layout = arguments.string(layout_flag),
      .missing = arguments.strings(missing_flag)};
  for (const auto& value : options.missing) {
    if (value != "none" && !formats::to_double(value)) {
      throw UsageError("--missing {} is not a number, or none", formats::quote(value));
    }
  }
  if (options.resample) options.rate.swap(options.new_rate);
  check_raw_options(arguments, options);
  return options;
}

PlanOptions plan_options(const Arguments& arguments, Device fallback) {
  constexpr Extent most_threads = 4096;
  PlanOptions options;
  options.threads = static_cast<int>(arguments.integer(flag::threads, 1, most_threads).value_or(0));
  const std::string device = arguments.string(flag::device);
  options.device = device.empty() ? fallback : as_typed([&] { return Device::parse(device); });
  return options;
}

std::optional<Precision> chosen_precision(const Arguments& arguments) {
  using enum Precision;
  return arguments.choice(flag::precision, {f32, f64, f32, f64});
}

Problem parse_problem(const std::string& spelling) {
  return as_typed([&] {
    Problem problem = Problem::parse(spelling);
    problem.output_size();
    return problem;
  });
}

}  // namespace wingbeat::cli
