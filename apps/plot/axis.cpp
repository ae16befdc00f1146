#include "plot/axis.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>

namespace wingbeat::plot {
namespace {

// Beyond these a length or a tick could overflow.
constexpr double largest = 1e300;
constexpr double smallest = 1e-300;

std::string digits_of(double value, std::chars_format format, int precision) {
  std::array<char, 64> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value, format, precision).ptr};
}

std::string superscript(int exponent) {
  constexpr std::array raised{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text;
  for (const char c : std::to_string(exponent)) text += c == '-' ? "⁻" : raised.at(c - '0');
  return text;
}

std::string plain(double value) { return digits_of(value, std::chars_format::general, 6); }

std::string decimal_text(int mantissa, int exponent) {
  if (exponent >= -3 && exponent <= 4) return plain(mantissa * std::pow(10.0, exponent));
  return (mantissa == 1 ? "" : std::to_string(mantissa) + "×") + "10" + superscript(exponent);
}

std::string binary_text(int exponent, Scale scale, bool near_one) {
  constexpr std::array units{" B", " KiB", " MiB", " GiB", " TiB"};
  if (scale == Scale::bytes && exponent >= 0 && exponent < 50) {
    return std::to_string(1 << (exponent % 10)) + units.at(exponent / 10);
  }
  if (near_one) return plain(std::exp2(exponent));
  return "2" + superscript(exponent);
}

std::vector<Tick> linear_ticks(double low, double high, int most) {
  const double least_step = (high - low) / most;
  double step = std::pow(10.0, std::floor(std::log10(least_step)));
  const double ratio = least_step / step;
  step *= ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10;
  const auto magnitude = [](double x) {
    return static_cast<int>(std::floor(std::log10(x) + 1e-9));
  };
  const int top = magnitude(std::max(std::abs(low), std::abs(high)));
  const bool fixed = top < 10 && top > -5;

  std::vector<Tick> ticks;
  const double first = std::ceil(low / step - 1e-9);
  for (int i = 0; i <= most + 1 && (first + i) * step <= high + step * 1e-9; ++i) {
    const double value = (first + i) * step;
    ticks.push_back(
        {value, fixed ? digits_of(value, std::chars_format::fixed, std::max(0, -magnitude(step)))
                      : digits_of(value, std::chars_format::general,
                                  std::clamp(top - magnitude(step) + 1, 1, 17))});
  }
  return ticks;
}

/// Between 10^low and 10^high.
std::vector<Tick> decade_ticks(double low, double high, int most) {
  const double decades = high - low;
  const auto stride = static_cast<int>(std::ceil(decades / most));
  std::vector<Tick> ticks;
  for (auto exponent = static_cast<int>(std::floor(low)); exponent <= high + 1e-9; ++exponent) {
    for (int mantissa = 1; mantissa <= (stride == 1 ? 9 : 1); ++mantissa) {
      const double at = exponent + std::log10(mantissa);
      if (at < low - 1e-9 || at > high + 1e-9 || exponent % stride != 0) continue;
      const bool named =
          mantissa == 1 || ((mantissa == 2 || mantissa == 5) && 3 * decades <= std::max(most, 6));
      ticks.push_back({std::pow(10.0, at), named ? decimal_text(mantissa, exponent) : ""});
    }
  }
  return ticks;
}

/// Between 2^low and 2^high.
std::vector<Tick> octave_ticks(double low, double high, int most, Scale scale) {
  const auto stride = static_cast<int>(std::ceil((high - low) / most));
  const bool near_one = low > -5 && high < 7;
  std::vector<Tick> ticks;
  for (auto exponent = static_cast<int>(std::ceil(low - 1e-9)); exponent <= high + 1e-9;
       ++exponent) {
    if (exponent % stride == 0)
      ticks.push_back({std::exp2(exponent), binary_text(exponent, scale, near_one)});
  }
  return ticks;
}

}  // namespace

bool is_drawable(double value, Scale scale) {
  return value <= largest && value >= (scale == Scale::linear ? -largest : smallest);
}

void DataRange::include(double value, Scale scale) {
  if (!is_drawable(value, scale)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

Ruler::Ruler(const Axis& axis, DataRange data, double margin)
    : label_(axis.label), scale_(axis.scale) {
  const bool has_min = axis.min && is_drawable(*axis.min, scale_);
  const bool has_max = axis.max && is_drawable(*axis.max, scale_);
  if (has_min && has_max && *axis.min > *axis.max) {
    throw std::invalid_argument("the axis '" + label_ + "' has its min, " + plain(*axis.min) +
                                ", above its max, " + plain(*axis.max));
  }
  if (data.low > data.high) data = {1, 1};
  low_ = warp(has_min ? *axis.min : has_max ? std::min(data.low, *axis.max) : data.low);
  high_ = std::max(low_, warp(has_max ? *axis.max : data.high));

  const double size = std::max(std::abs(low_), std::abs(high_));
  const bool is_linear = scale_ == Scale::linear;
  if (high_ - low_ <= std::max(size * 1e-12, is_linear ? smallest : 1e-9)) {
    // One value: give it room on whichever sides are free.
    const double room = is_linear && size > smallest ? size / 2 : 0.5;
    if (!has_min || has_max) low_ -= room;
    if (!has_max || has_min) high_ += room;
    return;
  }
  const double room = margin * (high_ - low_);
  if (!has_min) low_ -= room;
  if (!has_max) high_ += room;
}

double Ruler::warp(double value) const {
  return scale_ == Scale::linear ? value : std::log10(value);
}

double Ruler::position(double value) const { return (warp(value) - low_) / (high_ - low_); }

double Ruler::value_at(double position) const {
  const double warped = low_ + position * (high_ - low_);
  return scale_ == Scale::linear ? warped : std::pow(10.0, warped);
}

std::vector<Tick> Ruler::ticks(int most) const {
  most = std::max(most, 2);
  if (scale_ == Scale::linear) return linear_ticks(low_, high_, most);
  const double octaves = std::log2(10.0);
  auto ticks = scale_ == Scale::log10 ? decade_ticks(low_, high_, most)
                                      : octave_ticks(low_ * octaves, high_ * octaves, most, scale_);
  const auto named = std::ranges::count_if(ticks, [](const Tick& t) { return !t.text.empty(); });
  // A short logarithmic axis is nearly linear.
  return named < 2 && high_ - low_ < 1 ? linear_ticks(value_at(0), value_at(1), most) : ticks;
}

}  // namespace wingbeat::plot
