#include "signal/framing.hpp"

#include <algorithm>
#include <cmath>

#include <wingbeat/error.hpp>

#include "core/resolve.hpp"
#include "core/text.hpp"
#include "cpu/range.hpp"

namespace wingbeat::signal {
namespace {

using core::concat;

constexpr Extent default_segment = 256;

bool is_stft(Estimate estimate) {
  return estimate == Estimate::stft || estimate == Estimate::inverse_stft;
}

Window default_window(Estimate estimate) {
  if (estimate == Estimate::periodogram) return Window("boxcar");
  return Window(estimate == Estimate::spectrogram ? "tukey:0.25" : "hann");
}

const char* name_of(Estimate estimate) {
  constexpr const char* names[] = {"welch",       "periodogram", "cross spectrum", "coherence",
                                   "spectrogram", "stft",        "inverse stft"};
  return is_at_most(estimate, Estimate::inverse_stft) ? names[static_cast<int>(estimate)]
                                                      : "unknown estimate";
}

}  // namespace

double median_bias(Extent n) {
  double bias = 1;
  for (Extent i = 1; 2 * i < n; ++i) bias += 1 / (2.0 * i + 1) - 1 / (2.0 * i);
  return bias;
}

Framing::Framing(Estimate wanted, const Signal& samples, const SpectralOptions& options)
    : estimate(wanted),
      signal(samples),
      precision(core::precision_of(samples.type)),
      rate(options.rate),
      window(options.window.value_or(default_window(wanted))),
      detrend(options.detrend.value_or(is_stft(wanted) ? Detrend::none : Detrend::constant)),
      scaling(options.scaling.value_or(is_stft(wanted) ? Scaling::spectrum : Scaling::density)),
      average(options.average),
      boundary(is_stft(wanted) ? options.boundary : Boundary::none),
      one_sided(options.one_sided && !is_complex()) {
  check_fields();
  cut(options);
  if (!product_fits({signal.channels, signal.length}) ||
      !product_fits({signal.channels, is_average() ? 1 : segments, fft_length})) {
    refuse("the signal or the result has more elements than any memory holds");
  }
}

Framing Framing::of_stream(Estimate wanted, Signal samples, const SpectralOptions& options) {
  const auto own = options.window ? options.window->length() : std::nullopt;
  samples.length = std::max<Extent>(options.segment.value_or(own.value_or(default_segment)), 1);
  return {wanted, samples, options};
}

void Framing::check_fields() const {
  if (!is_at_most(estimate, Estimate::inverse_stft) ||
      !is_at_most(signal.layout, ChannelLayout::interleaved) ||
      !is_at_most(detrend, Detrend::linear) || !is_at_most(scaling, Scaling::spectrum) ||
      !is_at_most(average, Average::median) || !is_at_most(boundary, Boundary::constant)) {
    refuse("an enumeration has a value that is none of its names");
  }
  if (!is_at_most(signal.type, ElementType::uint16)) {
    refuse(concat("the samples are ", core::name_of(signal.type), "; convert them to float32"));
  }
  if (signal.length < 1 || signal.length > core::max_elements) {
    refuse("a signal needs from 1 to 2^54 samples");
  }
  if (signal.channels < 0) refuse("a signal needs 0 or more channels");
  if (!(rate > 0) || !std::isfinite(rate)) refuse("the rate must be finite and above 0");
  if (average == Average::median && estimate != Estimate::welch &&
      estimate != Estimate::cross_spectrum) {
    refuse("only welch and the cross spectrum take the median; leave the average as it is");
  }
  if (estimate == Estimate::inverse_stft && core::is_integer(signal.type)) {
    refuse("an inverse gives floating-point samples; ask for float32");
  }
}

void Framing::cut(const SpectralOptions& options) {
  Extent overlap = 0;
  if (estimate == Estimate::periodogram) {
    if (options.segment || options.overlap) {
      refuse("a periodogram has no segment or overlap; leave them empty, or use welch");
    }
    segment = std::clamp<Extent>(options.fft_length.value_or(signal.length), 1, signal.length);
  } else {
    segment = options.segment.value_or(
        window.length().value_or(std::min(default_segment, signal.length)));
    overlap = options.overlap.value_or(segment / (estimate == Estimate::spectrogram ? 8 : 2));
  }
  if (segment < 1 || segment > core::max_elements) {
    refuse(concat("the segment is ", segment, "; use from 1 to ", signal.length));
  }
  if (const Extent weights = window.length().value_or(segment); weights != segment) {
    refuse(concat("the window has ", weights, " weights, and the segment ", segment,
                  " samples; make them equal"));
  }
  if (overlap >= segment || overlap < -core::max_elements) {
    refuse(concat("the overlap is ", overlap, "; use less than the segment, ", segment));
  }
  hop = segment - overlap;
  fft_length = options.fft_length.value_or(segment);
  if (fft_length < segment) {
    refuse(concat("fft_length is ", fft_length, "; use at least the segment, ", segment));
  }

  // A mirror needs as many samples as it adds.
  const bool mirrors = boundary == Boundary::even || boundary == Boundary::odd;
  Extent extended = signal.length + 2 * lead();
  if (extended < segment || (mirrors && lead() >= signal.length)) {
    refuse(concat("the segment of ", segment, " is longer than the signal; use ", signal.length,
                  " or fewer"));
  }
  if (is_stft(estimate) && options.padded) {
    extended += (hop - (extended - segment) % hop) % hop % segment;
  }
  segments = estimate == Estimate::periodogram ? 1 : segments_in(extended);
}

Array Framing::spectra() const {
  const bool complex = estimate == Estimate::cross_spectrum || is_stft(estimate);
  return {core::element_type(precision, complex),
          signal.channels * (is_average() ? 1 : segments) * bins()};
}

Array Framing::input() const {
  if (estimate == Estimate::inverse_stft) return spectra();
  return {signal.type, signal.channels * signal.length};
}

Array Framing::output() const {
  if (estimate != Estimate::inverse_stft) return spectra();
  return {signal.type, signal.channels * signal.length};
}

std::vector<double> Framing::frequencies() const {
  std::vector<double> result(static_cast<std::size_t>(bins()));
  for (Extent k = 0; k < bins(); ++k) {
    const Extent turns = one_sided || 2 * k < fft_length ? k : k - fft_length;
    result[static_cast<std::size_t>(k)] = turns * rate / fft_length;
  }
  return result;
}

double Framing::time(Extent index) const {
  const double start = static_cast<double>(index) * hop;
  return (start + (boundary == Boundary::none ? segment / 2.0 : 0)) / rate;
}

double Framing::amplitude(const std::vector<double>& weights) const {
  long double sum = 0;
  for (const long double weight : weights) {
    sum += scaling == Scaling::density ? weight * weight : weight;
  }
  if (sum == 0) refuse("the window sums to 0, so the result has no scale; use another");
  return static_cast<double>(1 /
                             (scaling == Scaling::density ? std::sqrt(rate * sum) : std::abs(sum)));
}

std::vector<double> Framing::unit_window() const {
  std::vector<double> weights = window.weights(segment);
  const double peak = cpu::peak_of(weights.data(), segment);
  cpu::scale_by(-cpu::exponent_of(peak * 1.5), weights.data(), segment);
  return weights;
}

std::vector<double> Framing::scaled_window() const {
  std::vector<double> weights = unit_window();
  const double factor = amplitude(weights);
  for (double& weight : weights) weight *= factor;
  return weights;
}

std::string Framing::name() const {
  const std::string channels = signal.channels == 1 ? "" : concat(signal.channels, " x ");
  return concat(name_of(estimate), " of ", channels, signal.length, " ",
                core::name_of(signal.type));
}

std::string Framing::describe() const {
  return concat(segments, segments == 1 ? " segment of " : " segments of ", segment, ", ", hop,
                " apart, in transforms of ", fft_length);
}

void Framing::refuse(const std::string& cause) const {
  throw InvalidArgument(concat(name_of(estimate), ": ", cause));
}

}  // namespace wingbeat::signal
