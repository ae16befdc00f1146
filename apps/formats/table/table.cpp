// Tables of text. The first rows show the layout, one pass checks all rows and counts them, and
// reading is a second pass, so a table of any length takes little memory.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "formats/filters/channels.hpp"
#include "formats/filters/fill.hpp"
#include "formats/limits.hpp"
#include "formats/readers/readers.hpp"
#include "formats/table/stamps.hpp"
#include "formats/table/survey.hpp"

namespace wingbeat::formats {
namespace {

/// The channels, and the column of each; a complex channel has two. A wrapped series is one
/// channel with many.
struct Selection {
  std::vector<Channel> channels;
  std::vector<std::size_t> columns;
  bool is_complex = false;
  std::optional<Wrapping> wrapping = {};
};

/// Joins columns such as `a_real` and `a_imag`, if all come in such pairs.
void join_complex_pairs(Selection& all) {
  std::vector<Channel> joined;
  for (std::size_t i = 0; i + 1 < all.channels.size(); i += 2) {
    const std::string& name = all.channels[i].name;
    const std::size_t stem = name.find_last_of("_ .") + 1;
    const std::string& partner = all.channels[i + 1].name;
    if (!partner.starts_with(name.substr(0, stem)) ||
        !is_one_of(lower(name.substr(stem) + "," + partner.substr(stem)),
                   "real,imag real,imaginary re,im")) {
      return;
    }
    joined.push_back({stem > 1 ? name.substr(0, stem - 1) : "signal", all.channels[i].unit});
  }
  all.is_complex = 2 * joined.size() == all.channels.size();
  if (all.is_complex) all.channels = joined;
}

Selection all_channels(const Layout& layout, const TimeColumns& time) {
  Selection all;
  for (std::size_t column = 0; column < layout.columns.size(); ++column) {
    if (layout.columns[column].kind != CellKind::number || time.is_axis[column]) continue;
    all.channels.push_back(layout.columns[column].label);
    all.columns.push_back(column);
  }
  if (all.channels.empty()) {
    fail("it has a time, but no column of samples; --time-column none takes the time as one");
  }
  make_names_unique(all.channels);
  join_complex_pairs(all);
  return all;
}

Selection chosen_channels(const Selection& all, const ReadOptions& options) {
  const std::size_t parts = all.is_complex ? 2 : 1;
  Selection chosen{{}, {}, all.is_complex};
  for (const auto pick : find_channels(all.channels, options.channels)) {
    chosen.channels.push_back(all.channels[pick]);
    for (std::size_t i = 0; i < parts; ++i)
      chosen.columns.push_back(all.columns[(pick * parts) + i]);
  }
  return chosen;
}

/// The rate of the samples, from the time column, unless that lacks a unit which the header
/// supplies.
Sampling choose_sampling(const Settings& settings, const std::optional<Clock>& clock,
                         const std::optional<Wrapping>& wrapping) {
  auto measured = clock ? clock->sampling() : std::nullopt;
  if (wrapping) {
    const auto width = static_cast<double>(wrapping->columns.size());
    if (wrapping->rows_are_years) return {width, "year", "the columns of each year"};
    if (measured) measured->rate *= width;
  }
  if (measured && clock && clock->axis().unit_is_known) return *measured;
  const auto& stated = settings.sampling;
  if (!stated || !measured) return stated.value_or(measured.value_or(Sampling{}));
  const double thousands = std::log10(stated->rate / measured->rate) / 3;
  const bool agree = measured->rate == 1 || std::abs(thousands - std::round(thousands)) < 1e-3;
  return agree ? *stated : *measured;
}

/// Refuses a table whose times would be taken wrongly.
void check_times(const Layout& layout, const TimeColumns& time, const Selection& selection,
                 const ReadOptions& options) {
  if (selection.wrapping && !time.axes.empty() && time.axes.front().step < 0) {
    fail(
        "its rows run backwards and its columns forwards; reverse the rows, or use --layout "
        "channels");
  }
  if (options.rate) return;
  for (const auto column : selection.columns) {
    if (const auto other = time.other_time[column]) {
      fail(
          "{} has another rate, by its own time in column {}; pick channels of one rate with "
          "--channel, and their time with --time-column",
          layout.column_name(column), *other);
    }
  }
  if (can_read_stamps || !time.axes.empty() || !options.time_column.empty()) return;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    const auto cell = layout.data.front().cell(i);
    if (layout.columns[i].kind == CellKind::text && std::ranges::count_if(cell, is_digit) > 3) {
      fail(
          "{} may be a date, and this build lacks Howard Hinnant's date library; use --rate HZ, "
          "or --time-column none",
          quote(cell));
    }
  }
}

std::string separator_name(const Layout& layout) {
  if (layout.separator == ' ') return layout.columns.size() == 1 ? "none" : "spaces";
  const std::string_view mark(&layout.separator, 1);
  return look_up<std::string>(mark, {{",", "comma"}, {";", "semicolon"}, {"\t", "tab"}})
      .value_or(quote(mark));
}

void list_unused_columns(const Layout& layout, const TimeColumns& time, Description& description) {
  std::vector<std::string> axes;
  std::vector<std::string> others;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    const Column& column = layout.columns[i];
    if (time.is_axis[i]) {
      axes.push_back(layout.column_name(i));
    } else if (column.kind != CellKind::number) {
      if (!column.label.name.empty()) others.push_back(layout.column_name(i));
      // Such as "12.5 or so": the user may well have meant it as a channel.
      const auto cell = layout.data[layout.data.size() / 2].cell(i);
      const auto start = leading(cell, "0123456789+-.,");
      if (!description.channels_selected && description.warnings.size() < 8 &&
          column.kind == CellKind::text && readings_of(start).is_number()) {
        description.warnings.push_back(
            text("{} is left out, since {} is not a number", layout.column_name(i), quote(cell)));
      }
    }
  }
  if (!axes.empty()) description.facts.push_back({"time or index", join(axes, ", ", 16)});
  if (!others.empty()) description.facts.push_back({"not numbers", join(others, ", ", 16)});
}

void list_missing_values(const Layout& layout, const Selection& selection, const Survey& survey,
                         Fill fill, Description& description) {
  std::vector<std::string> missing;
  std::vector<std::string> stand_ins;
  for (std::size_t i = 0; i < survey.missing.size(); ++i) {
    const auto& [count, found] = survey.missing[i];
    const auto place = selection.wrapping ? "" : " in " + layout.column_name(selection.columns[i]);
    if (count > 0) missing.push_back(text("{}{}", count, place));
    for (const auto& [value, times] : found)
      stand_ins.push_back(text("{} of {}{}", times, value, place));
  }
  if (!missing.empty()) description.facts.push_back({"missing", join(missing, ", ", 16)});
  if (stand_ins.empty()) return;
  description.facts.push_back({"stand-ins", join(stand_ins, ", ", 16)});
  if (fill == Fill::refuse) return;
  description.warnings.push_back(
      text("stand-ins are filled in as missing ({}); --missing none keeps them",
           join(stand_ins, ", ", 4)));
}

Description describe(const Layout& layout, const TimeColumns& time, const Selection& selection,
                     const Settings& settings, const Survey& survey, const ReadOptions& options) {
  Description description;
  description.format = "table";
  description.stored_type = selection.is_complex ? "complex text" : "text";
  const Extent absent_rows = survey.clock ? survey.clock->absent_rows() : 0;
  const auto& wrapping = selection.wrapping;
  description.shape = {wrapping ? wrapping->samples + (absent_rows * std::ssize(selection.columns))
                                : survey.end.rows + absent_rows};
  description.channels = selection.channels;
  description.channels_selected = !options.channels.empty();
  description.is_complex = selection.is_complex;
  description.sampling = choose_sampling(settings, survey.clock, wrapping);
  description.lines_skipped = survey.lines_skipped;
  description.warnings = survey.warnings;
  if (survey.clock) {
    description.reader_bytes = std::ssize(survey.clock->gaps()) * Extent{sizeof(AbsentRows)};
    for (const auto& warning : survey.clock->warnings()) description.warnings.push_back(warning);
  }
  if (options.rate && time.is_uneven) {
    description.warnings.push_back(text(
        "--rate takes the rows as even, and {} is not; if the steps truly vary, use --resample",
        layout.column_name(time.axes.front().column)));
  }
  auto& facts = description.facts;
  facts.push_back({"first data line", text("{}", layout.data.front().line)});
  facts.push_back({"separator", separator_name(layout)});
  facts.push_back({"decimal mark", layout.has_decimal_commas ? "comma" : "point"});
  if (wrapping) {
    const auto how =
        text("one series over {} columns, since {}", selection.columns.size(), wrapping->reason);
    facts.push_back({"layout", how});
    if (wrapping->is_presumed) {
      description.warnings.push_back(
          text("it is read as {}; --layout channels keeps them apart", how));
    }
  }
  list_unused_columns(layout, time, description);
  list_missing_values(layout, selection, survey, options.fill, description);
  if (absent_rows > 0) facts.push_back({"absent rows", text("{}", absent_rows)});
  return description;
}

/// Reads the selected cells row by row. A sample is a whole row, or one cell of a wrapped series.
class TableSource final : public Source {
 public:
  TableSource(Description description, const Input& input, Layout layout, Selection selection,
              Survey survey)
      : Source(std::move(description)),
        bytes_(input.bytes),
        layout_(std::move(layout)),
        columns_(std::move(selection.columns)),
        missing_(std::move(survey.missing)),
        gaps_(survey.clock ? survey.clock->gaps() : std::vector<AbsentRows>{}),
        allows_missing_(input.options.fill != Fill::refuse),
        rows_(bytes_, layout_) {}

  void read(Extent first, Extent count, Scalars out) override {
    const Extent width = std::ssize(columns_);
    const Extent start = first * description().row_scalars();
    if (start / width < position_ - 1) {
      rows_ = DataRows(bytes_, layout_);
      position_ = 0;
      gap_ = 0;
    }
    while (position_ <= start / width) advance();
    std::visit(
        [&]<class T>(T* to) {
          std::size_t index = start % width;
          for (const T* const end = to + (count * description().row_scalars()); to != end; ++to) {
            if (index == columns_.size()) {
              advance();
              index = 0;
            }
            *to = static_cast<T>(value(index++));
          }
        },
        out);
  }

 private:
  /// Moves to the next row, which the file may lack.
  void advance() {
    const Extent row = position_++;
    if (gap_ < gaps_.size() && row >= gaps_[gap_].first + gaps_[gap_].count) ++gap_;
    is_absent_ = gap_ < gaps_.size() && row >= gaps_[gap_].first;
    if (!is_absent_ && !rows_.next()) fail("the file became shorter while it was read");
  }

  double value(std::size_t index) const {
    const std::size_t column = columns_[index];
    const auto& missing = missing_[std::min(index, missing_.size() - 1)];
    if (!is_absent_) {
      const double number = value_in(rows_, layout_, column);
      if (!std::isnan(number) && !missing.stand_ins.contains(number)) return number;
      if (!allows_missing_) refuse(column, number, missing);
    }
    return std::numeric_limits<double>::quiet_NaN();
  }

  [[noreturn]] void refuse(std::size_t column, double number,
                           const Survey::Missing& missing) const {
    const auto cell = cell_at(rows_.cells(), column);
    const auto place = text("line {}: {}", rows_.line(), layout_.column_name(column));
    if (!std::isnan(number)) {
      fail(
          "{} has {}, far from the other values, which looks like a stand-in for a missing one ({} "
          "in all); use --missing {} with {}, or --missing none to keep it",
          place, quote(cell), missing.stand_ins.at(number), number, fill_advice);
    }
    const CellKind kind = kind_of(cell);
    fail("{} has {}{}; use {}{}", place,
         cell.empty() ? "no value"
                      : quote(cell) + (kind == CellKind::number ? ", which stands for no value"
                                                                : ", which is not a number"),
         missing.count > 1 ? text(" ({} such rows)", missing.count) : "", fill_advice,
         position_ == 1 && kind == CellKind::text
             ? text(", or --skip {} if it is a title", rows_.line())
         : description().channels.size() > 1 ? ", or pick others with --channel"
                                             : "");
  }

  BytesPtr bytes_;
  Layout layout_;
  std::vector<std::size_t> columns_;
  std::vector<Survey::Missing> missing_;
  std::vector<AbsentRows> gaps_;
  bool allows_missing_;
  DataRows rows_;
  /// The rows that have been reached, the current one among them.
  Extent position_ = 0;
  bool is_absent_ = false;
  std::size_t gap_ = 0;
};

/// The time of each row, from the first row's.
class TableTimes final : public Source {
 public:
  TableTimes(BytesPtr bytes, Layout layout, TimeAxis axis, Extent rows)
      : Source({}), bytes_(std::move(bytes)), layout_(std::move(layout)), axis_(std::move(axis)) {
    description().shape = {rows};
  }

  void read(Extent first, Extent count, Scalars out) override {
    if (!rows_ || first < position_) {
      rows_.emplace(bytes_, layout_);
      position_ = 0;
      time_.reset();
    }
    for (; position_ < first + count; ++position_) {
      time_ = rows_->next() ? axis_.read(rows_->cells(), time_) : std::nullopt;
      if (!time_) fail("the file changed while it was read");
      if (position_ == 0) start_ = *time_;
      if (position_ < first) continue;
      std::get<double*>(out)[position_ - first] =
          static_cast<double>(std::abs(*time_ - start_) * axis_.scale);
    }
  }

 private:
  BytesPtr bytes_;
  Layout layout_;
  TimeAxis axis_;
  std::optional<DataRows> rows_;
  Extent position_ = 0;
  Time start_ = 0;
  std::optional<Time> time_;
};

}  // namespace

SourcePtr open_table(const Input& input) {
  const ReadOptions& options = input.options;
  Layout layout = find_layout(input.bytes, options);
  const Settings settings = find_settings(layout);
  const TimeColumns time = find_time_columns(layout, options);
  const Selection all = all_channels(layout, time);
  Selection selection = chosen_channels(all, options);
  Survey survey = survey_rows(input, layout, time, settings, selection.columns, false);

  // With --layout wrapped, --channel picks the columns of the series.
  const auto& columns = options.layout == "wrapped" ? selection.columns : all.columns;
  if (all.is_complex && options.layout == "wrapped") fail("complex columns cannot be wrapped");
  if (const auto wrapping = all.is_complex ? std::nullopt
                                           : find_wrapping(layout, columns, time, settings,
                                                           survey.end, options, survey.warnings)) {
    const Channel series{"channel 0", layout.columns[wrapping->columns[0]].label.unit};
    if (options.layout != "wrapped") find_channels({series}, options.channels);
    selection = {{series}, wrapping->columns, false, wrapping};
    survey = survey_rows(input, layout, time, settings, selection.columns, true);
  } else if (!survey.short_row_fault.empty()) {
    fail("{}", survey.short_row_fault);
  }
  check_times(layout, time, selection, options);

  Description description = describe(layout, time, selection, settings, survey, options);
  const auto& clock = survey.clock;
  if (options.resample && clock && clock->sampling() && !selection.wrapping) {
    description.sampling = *clock->sampling();
    description.times =
        std::make_shared<TableTimes>(input.bytes, layout, clock->axis(), description.rows());
  }
  const Extent channels = std::ssize(description.channels);
  if (description.rows() == 1 && channels > 1 && options.channels.empty() &&
      options.layout.empty()) {
    // A single row of numbers is one signal, not many channels of one sample each.
    description.shape = {channels};
    description.channels.clear();
  } else if (channels > max_channels) {
    fail("it has {} columns; the most is {}", channels, max_channels);
  }
  return std::make_unique<TableSource>(std::move(description), input, std::move(layout),
                                       std::move(selection), std::move(survey));
}

}  // namespace wingbeat::formats
