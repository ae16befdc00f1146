#include "cli/arguments/command.hpp"

#include <algorithm>
#include <cmath>

#include "cli/arguments/flags.hpp"

namespace wingbeat::cli {
namespace {

[[noreturn]] void refuse(const Flag& flag, std::string_view value, std::string_view wanted) {
  throw UsageError("--{} {} is not {}", flag.name, formats::quote(value), wanted);
}

/// A positive number, then perhaps one of the prefixes k, M, G and T, then perhaps a unit.
std::optional<double> with_prefix(std::string_view raw, double base, std::string_view units) {
  const auto end = raw.find_last_of("0123456789.") + 1;
  auto value = formats::to_double(raw.substr(0, end));
  std::string suffix = formats::lower(formats::trim(raw.substr(end)));
  const auto power = std::string_view("kmgt").find(suffix.empty() ? ' ' : suffix[0]);
  if (value && power != std::string_view::npos) {
    const bool milli = base == 1000 && formats::trim(raw.substr(end))[0] == 'm';
    *value *= milli ? 1e-3 : std::pow(base, power + 1);
    suffix.erase(0, 1);
  }
  const bool sound = value && std::isnormal(*value) && *value > 0;
  return sound && (suffix.empty() || formats::is_one_of(suffix, units)) ? value : std::nullopt;
}

}  // namespace

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      spectrum_command(), psd_command(),     spectrogram_command(), info_command(),
      fft_command(),      ifft_command(),    rfft_command(),        irfft_command(),
      dct_command(),      idct_command(),    dst_command(),         idst_command(),
      convolve_command(), explain_command(), devices_command(),     warm_command(),
      run_command(),      manual_command(),  completion_command(),
  };
  return all;
}

Flags Command::flags() const {
  Flags all;
  for (const FlagGroup& group : groups)
    all.insert(all.end(), group.flags.begin(), group.flags.end());
  all.push_back(&flag::help);
  return all;
}

void Arguments::add(const Flag& flag, const std::string& value) {
  if (!flag.value.empty()) {
    if (value.empty()) throw UsageError("--{} needs a value", flag.name);
    if (has(flag) && !flag.repeats) throw UsageError("--{} is given more than once", flag.name);
  }
  if (!flag.choices.empty() && !formats::is_one_of(value, flag.choices)) {
    refuse(flag, value, text("one of: {}", flag.choices));
  }
  values_[flag.name].push_back(value);
}

bool Arguments::has(const Flag& flag) const { return values_.contains(flag.name); }

std::vector<std::string> Arguments::strings(const Flag& flag) const {
  return has(flag) ? values_.at(flag.name) : std::vector<std::string>{};
}

std::string Arguments::string(const Flag& flag, const char* otherwise) const {
  return has(flag) ? values_.at(flag.name).back() : otherwise;
}

std::optional<Extent> Arguments::integer(const Flag& flag, Extent least, Extent most) const {
  if (!has(flag)) return std::nullopt;
  const auto value = formats::to_integer(string(flag));
  if (!value || *value < least || *value > most) {
    refuse(flag, string(flag), text("a whole number from {} to {}", least, most));
  }
  return value;
}

std::vector<Extent> Arguments::integers(const Flag& flag, Extent least, Extent most) const {
  if (!has(flag)) return {};
  std::string list = string(flag);
  std::ranges::replace(list, 'x', ',');
  std::vector<Extent> values;
  for (const auto field : formats::split(list, ',')) {
    const auto value = formats::to_integer(formats::trim(field));
    if (!value || *value < least || *value > most) {
      refuse(flag, string(flag), text("a list of whole numbers from {} to {}", least, most));
    }
    values.push_back(*value);
  }
  return values;
}

std::optional<double> Arguments::hertz(const Flag& flag) const {
  if (!has(flag)) return std::nullopt;
  // Radio tools take 2.4m for 2.4 million, and the SI for a thousandth of 2.4.
  const std::string given = string(flag);
  if (given.ends_with('m') || given.ends_with("mhz")) {
    refuse(flag, given, "clear; write M for millions, or mHz for thousandths");
  }
  const auto value = with_prefix(given, 1000, "hz");
  if (!value) refuse(flag, given, "a positive rate, such as 48000, 44.1k or 2MHz");
  return value;
}

std::optional<double> Arguments::bytes(const Flag& flag) const {
  if (!has(flag)) return std::nullopt;
  const auto value = with_prefix(string(flag), 1024, "b ib");
  if (!value) refuse(flag, string(flag), "a size, such as 512M or 2G");
  return std::min(*value, 0x1p60);  // So that it fits an integer.
}

}  // namespace wingbeat::cli
