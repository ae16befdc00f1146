#include "cli/files/input.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/arguments/flags.hpp"
#include "cli/arguments/measure.hpp"
#include "cli/report/console.hpp"
#include "cli/report/units.hpp"
#include "formats/open.hpp"

namespace wingbeat::cli {
namespace {

/// Keeps the rows from the time `from` up to, but without, `to`. Both count from the first row.
void take_excerpt(formats::Description& about, const std::optional<Measure>& from,
                  const std::optional<Measure>& to) {
  using formats::fail;
  if (!about.rows_are_times()) {
    fail("--from and --to need a recording, and this is an array of {}{}",
         formats::shape_text(about.shape), about.shape.size() == 2 ? "; use --channel" : "");
  }
  const auto& sampling = about.sampling;
  const auto row_at = [&](const Measure& time) {
    const double row = time.in_unit_of(sampling) * sampling.rate;
    if (!sampling.is_known() && row != std::floor(row)) {
      fail("it has no rate, so --from and --to count samples; give --rate, or whole numbers");
    }
    return std::ceil(row - 1e-6 - (1e-14 * row));
  };
  const auto rows = static_cast<double>(about.rows());
  const double first = from ? row_at(*from) : 0;
  const double end = to ? std::min(row_at(*to), rows) : rows;
  if (!(first >= 0 && first < end)) {
    fail("--from and --to count from its first sample, and must take a part of its {}",
         duration_text(rows / sampling.rate, sampling));
  }
  about.first_row = static_cast<Extent>(first);
  about.shape.front() = static_cast<Extent>(end - first);
  about.facts.push_back({"excerpt", text("samples {} to {} of {:.0f}", about.first_row,
                                         static_cast<Extent>(end) - 1, rows)});
}

}  // namespace

void naming_file(std::string_view name, const std::function<void()>& work) {
  try {
    work();
  } catch (const IoError& error) {
    formats::fail("{}: {}", name, error.what());
  }
}

Input::Input(const Arguments& arguments, As as)
    : path_(arguments.operands.front()),
      name_(path_ == "-" ? "standard input" : formats::printable(path_)) {
  auto options = read_options(arguments);
  options.as_recording = as == As::recording;
  const auto from = Measure::given(Measure::time, arguments, flag::from);
  const auto to = Measure::given(Measure::time, arguments, flag::to);
  if (path_ == "-" && ::isatty(STDIN_FILENO) != 0) {
    throw UsageError("standard input is a terminal; pipe a file in, or name one");
  }
  naming_file(name_, [&] {
    source_ = formats::open({formats::file_bytes(path_), path_, options});
    description_ = source_->description();
    if (from || to) take_excerpt(description_, from, to);
  });
  for (const auto& warning : description().warnings) {
    complain(text("warning: {}: {}", name_, warning));
  }
}

Input::Input(std::string name, formats::SourcePtr source)
    : name_(std::move(name)), source_(std::move(source)), description_(source_->description()) {}

std::vector<std::string> Input::paths() const {
  auto all = description().companions;
  if (!path_.empty()) all.push_back(path_);
  return all;
}

void Input::read(Extent first, Extent count, formats::Scalars out) {
  naming_file(name_, [&] { source_->read(description_.first_row + first, count, out); });
}

formats::Array Input::load(Precision precision) {
  constexpr Extent step_scalars = Extent{1} << 22;
  // A column-major file is read once for each step, unless a step spans whole blocks of it.
  constexpr Extent least_rows = 4096;
  formats::Array array(description_.array_shape(), precision, description_.is_complex);
  const Extent rows = description_.rows();
  const Extent row = description_.row_scalars();
  const Extent step = std::max(least_rows, step_scalars / row);
  Progress progress("reading");
  for (Extent first = 0; first < rows; first += step) {
    progress.update(static_cast<double>(first) / static_cast<double>(rows));
    read(first, std::min(step, rows - first), array.scalars(first * row));
  }
  return array;
}

void Input::keep_rate_for(const std::vector<int>& axes, bool uses_grid) {
  auto& about = description_;
  if (about.time_axis && axes != std::vector{static_cast<int>(*about.time_axis)}) {
    about.sampling = {};
  }
  const auto has_spacing = [&](int axis) {
    return std::max(axis, axes.back()) < std::ssize(about.grid) && about.grid[axis].is_known() &&
           about.grid[axis].unit == about.grid[axes.back()].unit;
  };
  if (uses_grid && !about.sampling.is_known() && std::ranges::all_of(axes, has_spacing)) {
    about.sampling = about.grid[axes.back()];
  } else {
    about.grid.clear();
  }
}

std::string Input::summary() const {
  const auto& about = description();
  const auto channels = std::ssize(about.channels);
  return text("{}: {}, {}{} sample{} of {}{}", name_, about.format,
              channels > 1 ? text("{} channels, each ", channels) : "",
              formats::shape_text(about.shape), about.shape == std::vector<Extent>{1} ? "" : "s",
              about.stored_type,
              about.sampling.is_known() ? " at " + rate_text(about.sampling) : "");
}

Json Input::to_json() const {
  const auto& about = description();
  const auto& sampling = about.sampling;
  Json channels = Json::array();
  for (const auto& channel : about.channels) {
    channels.push(
        Json::object({{"name", channel.name}, {"unit", Json::unless_empty(channel.unit)}}));
  }
  Json details = Json::object();
  for (const auto& fact : about.facts) details.set(fact.name, fact.value);
  return Json::object({{"file", Json::unless_empty(path_)},
                       {"format", about.format},
                       {"shape", about.array_shape()},
                       {"type", about.stored_type},
                       {"complex", about.is_complex},
                       {"precision", about.precision == Precision::f32 ? "f32" : "f64"},
                       {"channels", channels},
                       {"rate_hz", sampling.in_hertz() ? Json(sampling.rate) : Json()},
                       {"rate", sampling.rate},
                       {"time_unit", sampling.unit},
                       {"rate_from", Json::unless_empty(sampling.origin)},
                       {"lines_skipped", about.lines_skipped ? Json(*about.lines_skipped) : Json()},
                       {"details", details},
                       {"warnings", about.warnings}});
}

}  // namespace wingbeat::cli
