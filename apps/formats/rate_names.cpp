#include "formats/rate_names.hpp"

#include <cmath>

#include "formats/text.hpp"

namespace wingbeat::formats {
namespace {

std::optional<double> hertz_in(std::string_view unit) {
  const std::string name = lower(unit);
  constexpr std::string_view per_second =
      "hz hertz sps s/s sa/s samples/s samples/sec samples/second 1/s /s";
  if (is_one_of(name, per_second)) return 1;
  if (name.empty() || !is_one_of(std::string_view(name).substr(1), per_second)) return std::nullopt;
  if (unit.starts_with("mHz")) return 1e-3;
  if (name[0] == 'k') return 1e3;
  if (name[0] == 'm') return 1e6;
  if (name[0] == 'g') return 1e9;
  return std::nullopt;
}

struct SettingName {
  bool is_rate = false;
  bool is_step = false;
  std::string unit;
};

std::string_view bare_name(std::string_view name) {
  return trim(name.substr(0, name.find_last_not_of(" :=") + 1));
}

SettingName read_name(std::string_view name) {
  auto [label, unit] = split_unit(bare_name(name));
  auto parts = words(label);
  if (parts.size() > 1 && (hertz_in(parts.back()) || seconds_in(parts.back()))) {
    unit = parts.back();
    parts.pop_back();
    if (parts.back() == "in") parts.pop_back();
  }
  const std::string key = join(parts, "");
  return {is_one_of(key,
                    "fs sr sfreq srate rate samplerate samplingrate samplefrequency samplefreq "
                    "samplingfrequency samplingfreq samprate scanrate samplespersecond abtastrate "
                    "sampleratehz samplingratehz"),
          is_one_of(key,
                    "dt deltat deltax xspacing xincr xinc xincrement increment tinc timestep "
                    "timeincrement timeinterval interval sampleinterval samplinginterval "
                    "sampleperiod samplingperiod"),
          unit};
}

}  // namespace

std::optional<double> seconds_in(std::string_view unit) {
  return look_up<double>(lower(unit),
                         {{"s sec secs second seconds", 1},
                          {"ms msec millis millisecond milliseconds", 1e-3},
                          {"us \xC2\xB5s \xCE\xBCs usec micros microsecond microseconds", 1e-6},
                          {"ns nsec nanosecond nanoseconds", 1e-9},
                          {"ps picosecond picoseconds", 1e-12},
                          {"min mins minute minutes", 60},
                          {"h hr hrs hour hours", 3600}});
}

std::optional<double> seconds_in_any(std::string_view unit) {
  constexpr double day = 86400;
  if (is_one_of(unit, "d day days")) return day;
  if (is_one_of(unit, "week weeks")) return 7 * day;
  if (is_one_of(unit, "month months")) return 365.25 * day / 12;
  if (is_one_of(unit, "yr year years")) return 365.25 * day;
  return seconds_in(unit);
}

bool names_a_time(std::string_view name) { return is_one_of(lower(name), "t time times"); }

bool names_a_rate(std::string_view name) {
  const SettingName setting = read_name(name);
  return setting.is_rate || setting.is_step;
}

std::optional<Sampling> sampling_from(std::string_view name, double value, std::string_view unit) {
  const SettingName setting = read_name(name);
  if (!setting.is_rate && !setting.is_step) return std::nullopt;
  if (unit.empty()) unit = setting.unit;
  const auto scale = unit.empty() ? 1.0 : setting.is_rate ? hertz_in(unit) : seconds_in(unit);
  if (!scale) return std::nullopt;
  double rate = setting.is_rate ? value * *scale : 1 / (value * *scale);
  if (!std::isnormal(rate) || rate < 0) return std::nullopt;
  // The inverse of 5e-6 is a rounding away from 200000.
  if (std::abs(rate - std::round(rate)) < 1e-14 * rate) rate = std::round(rate);
  return Sampling{rate, "s", quote(bare_name(name))};
}

Channel split_unit(std::string_view label) {
  label = trim(label);
  // Chinese and Japanese keyboards give full-width brackets.
  if (const auto wide = label.rfind("\uFF08");
      wide != npos && wide > 0 && label.ends_with("\uFF09")) {
    return {printable(trim(label.substr(0, wide))),
            printable(trim(label.substr(wide + 3, label.size() - wide - 6)))};
  }
  const auto open = label.ends_with(')')   ? label.rfind('(')
                    : label.ends_with(']') ? label.rfind('[')
                                           : npos;
  // Without a space, as in CO(GT), the brackets may be part of the name.
  if (open == npos || open == 0) return {printable(label)};
  const auto unit = trim(label.substr(open + 1, label.size() - open - 2));
  const bool apart = label[open - 1] == ' ' || label[open] == '[';
  if (!apart && !seconds_in(unit) && !hertz_in(unit) && !is_one_of(unit, "V mV uV A mA g")) {
    return {printable(label)};
  }
  return {printable(trim(label.substr(0, open))), printable(unit)};
}

}  // namespace wingbeat::formats
