#include "cli/compute/segments.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "cli/arguments/flags.hpp"
#include "cli/compute/memory.hpp"
#include "cli/report/console.hpp"
#include "cli/report/units.hpp"
#include "formats/limits.hpp"

namespace wingbeat::cli {
namespace {

using formats::Array;
using formats::fail;

constexpr Flag segment_flag{
    "segment", "N", "The samples in a segment. By default a power of two that suits the length."};
constexpr Flag overlap_flag{"overlap", "FRACTION",
                            "The share of a segment that the next repeats, from 0 to under 1."};
constexpr Flag window_flag{
    "window", "NAME", "One of SciPy's windows: hann, boxcar, flattop, tukey:0.25, kaiser:8.6."};
constexpr Flag detrend_flag{"detrend", "TREND",
                            "What to subtract from each segment; by default its mean.",
                            "constant linear none"};
constexpr Flag scaling_flag{
    "scaling", "SCALING", "density (the default) is power for each Hz; spectrum is a tone's power.",
    "density spectrum"};

/// Welch gets about 15 segments to average, and a spectrogram about as many segments as bins.
Extent suitable_segment(const SegmentOptions& options, Extent length) {
  const bool averages = options.estimate == Estimate::welch;
  const double roots = options.is_picture ? 3 : 2;
  const auto wanted =
      static_cast<std::uint64_t>(averages ? length / 8.0 : roots * std::sqrt(length));
  const auto power = static_cast<Extent>(std::bit_floor(wanted));
  return std::min(length, averages ? std::clamp<Extent>(power, 256, 16384)
                                   : std::clamp<Extent>(power, 32, 4096));
}

/// With no overlap given, there are enough segments for a picture's columns.
Extent hop_of(Extent segment, std::optional<double> overlap, Extent length) {
  // The small term keeps 0.29 of 100 at 29.
  const Extent hop = overlap ? segment - static_cast<Extent>((*overlap * segment) + 1e-9)
                             : std::clamp(length / 1024, segment / 16, segment / 2);
  return std::max<Extent>(hop, 1);
}

View first_elements(Array& array, Extent size) {
  return {array.data(), array.type(), size, MemorySpace::host};
}

}  // namespace

std::vector<FlagGroup> segment_flags() {
  const Flags own{&segment_flag, &overlap_flag, &window_flag, &detrend_flag, &scaling_flag};
  return with_questions(computing_flags({"Estimate", own}), Scope::bands);
}

SegmentOptions::SegmentOptions(const Arguments& arguments, Estimate kind, bool only_drawn)
    : estimate(kind),
      is_picture(only_drawn),
      window(arguments.string(window_flag,
                              kind == Estimate::welch || is_picture ? "hann" : "tukey:0.25")),
      segment(arguments.integer(segment_flag, 1, formats::max_elements)),
      detrend(arguments.string(detrend_flag, "constant")),
      level(arguments.string(scaling_flag) == "spectrum" ? Level::power : Level::density),
      precision(chosen_precision(arguments)),
      memory(arguments.bytes(flag::memory)),
      plan(plan_options(arguments)),
      questions(arguments) {
  if (!is_picture) overlap = kind == Estimate::welch ? 0.5 : 0.125;
  if (arguments.has(overlap_flag)) {
    overlap = formats::to_double(arguments.string(overlap_flag)).value_or(-1);
    if (*overlap < 0 || *overlap >= 1) {
      throw UsageError("--overlap {} is not a fraction from 0 to under 1, such as 0.5",
                       formats::quote(arguments.string(overlap_flag)));
    }
  }
  as_typed([&] { return Window(window); });
}

Segmented::Segmented(Input& input, const SegmentOptions& options)
    : input_(input),
      options_(options),
      channels_(input.description().channel_count()),
      segment_(options.segment.value_or(suitable_segment(options, input.description().rows()))),
      hop_(hop_of(segment_, options.overlap, input.description().rows())),
      precision_(options.precision.value_or(input.description().precision)),
      choice_(options.questions, input.description(), {0}, {segment_}),
      bands_(options.questions.bands(input.description().sampling, choice_.whole)) {
  const auto& about = input.description();
  if (about.shape.size() > 1) {
    fail("{}: it is an image or a volume ({}), not a recording; use spectrum", input.name(),
         formats::shape_text(about.array_shape()));
  }
  if (segment_ > about.rows()) {
    fail("--segment {0} is longer than the {1} samples in {2}; use {1} or fewer", segment_,
         about.rows(), input.name());
  }
}

formats::Coordinate Segmented::frequencies() const {
  const auto& sampling = input_.description().sampling;
  return {frequency_name(sampling), 0, sampling.rate, static_cast<double>(segment_),
          is_one_sided() ? 0 : segment_};
}

formats::Coordinate Segmented::times(std::size_t axis) const {
  const auto& sampling = input_.description().sampling;
  return {time_name(sampling),
          axis,
          static_cast<double>(hop_),
          sampling.rate,
          0,
          static_cast<double>(input_.description().first_row) + (segment_ / 2.0)};
}

Extent Segmented::chunk_segments() const {
  // A chunk is held as samples, as powers and in the library's buffers; the means are in double.
  constexpr double bytes_for_each_scalar = 32;
  const double one = bytes_for_each_scalar * segment_ * input_.description().row_scalars();
  const double least = (2 * one) + (2 * prime_plan_bytes(segment_, precision_)) + held_bytes_;
  const double spare = require_memory(input_, least, options_.memory, "use a shorter --segment");
  // The CPU likes a chunk that stays in its cache, and a GPU one that repays a copy.
  const double liked =
      bytes_for_each_scalar * (options_.plan.device == Device::cpu() ? 1 << 20 : 1 << 23);
  return std::clamp<Extent>(static_cast<Extent>(std::min(liked, spare) / one), 1, segments());
}

SpectralPlan Segmented::plan_for(Extent count) {
  const Stopwatch watch;
  const auto& about = input_.description();
  const Signal signal{formats::element_type(precision_, about.is_complex),
                      segment_ + ((count - 1) * hop_), channels_, ChannelLayout::interleaved};
  SpectralOptions spectral;
  spectral.rate = about.sampling.rate;
  spectral.window = Window(options_.window);
  spectral.segment = segment_;
  spectral.overlap = segment_ - hop_;
  spectral.detrend = options_.detrend == "none"     ? Detrend::none
                     : options_.detrend == "linear" ? Detrend::linear
                                                    : Detrend::constant;
  spectral.scaling = options_.level == Level::power ? Scaling::spectrum : Scaling::density;
  SpectralPlan plan(options_.estimate, signal, spectral, options_.plan);
  timing_.device = plan.device();
  timing_.plan_seconds += watch.seconds();
  return plan;
}

void Segmented::add_to_means(Extent count, const Array& power) {
  const Extent lines = options_.estimate == Estimate::welch ? 1 : count;
  const Extent width = bins();
  const double weight = static_cast<double>(count) / static_cast<double>(lines * segments());
  for (Extent line = 0; line < channels_ * lines; ++line) {
    double* const mean = &means_[line / lines * width];
    for (Extent bin = 0; bin < width; ++bin)
      mean[bin] += weight * power.scalar((line * width) + bin);
  }
}

void Segmented::find_live_channels(const Array& samples, Extent length) {
  const Extent parts = samples.parts();
  for (Extent lane = 0; lane < channels_ * parts; ++lane) {
    const Extent channel = lane / parts;
    for (Extent i = 0; i < length && !is_live_[channel]; ++i) {
      if (samples.scalar((i * channels_ * parts) + lane) != 0) is_live_[channel] = true;
    }
  }
}

bool Segmented::has_faint_channel() const {
  // Under this, a float has too little room left for the weaker bins.
  constexpr double faintest_single = 1e-24;
  for (Extent channel = 0; channel < channels_; ++channel) {
    const auto first = means_.begin() + (channel * bins());
    if (is_live_[channel] && *std::max_element(first, first + bins()) < faintest_single)
      return true;
  }
  return false;
}

void Segmented::run_once(const Consumer& consume) {
  const auto& about = input_.description();
  const Extent chunk = chunk_segments();
  const Extent shared = segment_ - hop_;
  const Extent row = about.row_scalars();
  Array samples({(chunk * hop_) + shared, channels_}, precision_, about.is_complex);
  SpectralPlan plan = plan_for(chunk);
  Array power({plan.output_size()}, precision_, false);
  means_.assign(channels_ * bins(), 0);
  is_live_.assign(channels_, false);
  has_lost_chunk_ = false;
  Progress progress(options_.estimate == Estimate::welch ? "psd" : "spectrogram");
  for (Extent first = 0; first < segments(); first += chunk) {
    const Extent count = std::min(chunk, segments() - first);
    if (count < chunk) plan = plan_for(count);
    // The end of one chunk starts the next, so the file is read only forwards.
    const Extent kept = first == 0 ? 0 : shared;
    auto* const start = static_cast<char*>(samples.data());
    const Extent row_bytes = row * samples.scalar_bytes();
    std::memmove(start, start + (chunk * hop_ * row_bytes), kept * row_bytes);
    const Extent length = (count * hop_) + shared;
    input_.read((first * hop_) + kept, length - kept, samples.scalars(kept * row));
    const Stopwatch watch;
    try {
      plan.execute(first_elements(samples, length * channels_),
                   first_elements(power, plan.output_size()));
    } catch (const OutOfRange&) {
      // One chunk may be negligible, so `run` judges the whole.
      has_lost_chunk_ = true;
    }
    timing_.run_seconds += watch.seconds();
    find_live_channels(samples, length);
    add_to_means(count, power);
    consume(first, count, power);
    progress.update(static_cast<double>(first + count) / static_cast<double>(segments()));
  }
}

void Segmented::run(const std::function<void()>& begin, const Consumer& consume) {
  for (;; precision_ = Precision::f64) {
    begin();
    run_once(consume);
    const Extent count = std::ssize(means_);
    const bool overflows = formats::first_not_finite(means_.data(), count) < count;
    const bool is_single = precision_ == Precision::f32;
    if (is_single && !options_.precision && (overflows || has_faint_channel())) continue;
    if (overflows) {
      fail("{}: the power overflows; {}", input_.name(),
           is_single ? "use --precision f64" : "scale the samples down");
    }
    if (has_lost_chunk_ && has_faint_channel()) {
      fail("{}: the power underflows; {}", input_.name(),
           is_single ? "use --precision f64" : "scale the samples up");
    }
    return;
  }
}

std::vector<Trace> Segmented::traces() const {
  const auto& about = input_.description();
  const double step = about.sampling.rate / static_cast<double>(segment_);
  const Extent lowest = is_one_sided() ? 0 : -(segment_ / 2);
  std::vector<Trace> all;
  all.reserve(channels_);
  for (Extent channel = 0; channel < channels_; ++channel) {
    all.push_back({about.channels.empty() ? formats::Channel{"signal"} : about.channels[channel],
                   static_cast<double>(lowest) * step, step, bins(), [=, this](Extent i) {
                     return std::sqrt(mean(channel, (i + lowest + segment_) % segment_));
                   }});
  }
  return all;
}

Answers Segmented::answers() const {
  const WindowShape window(Window(options_.window), segment_, options_.detrend != "none");
  // A density is for each unit of frequency, and a power for each of the window's noise bandwidths.
  double weight = input_.description().sampling.rate / static_cast<double>(segment_);
  if (options_.level == Level::power && !bands_.empty()) {
    const std::vector<double> w = Window(options_.window).weights(segment_);
    weight =
        std::pow(std::accumulate(w.begin(), w.end(), 0.0), 2) /
        (static_cast<double>(segment_) * std::inner_product(w.begin(), w.end(), w.begin(), 0.0));
  }
  Answers answers{choice_, options_.level};
  for (const Trace& trace : traces()) {
    const auto level = [&](Extent bin) { return trace.at(rank_of(bin)); };
    Trace powers = trace;
    powers.at = [&](Extent i) { return weight * std::pow(trace.at(i), 2); };
    answers.channels.push_back(
        {trace.channel,
         find_power_peaks(level, is_one_sided(), window, noise_floor(precision_), choice_),
         band_powers(powers, bands_)});
  }
  return answers;
}

Report Segmented::report(std::vector<Extent> shape) const {
  return {.work = text("{}{} of {} ({} window, overlap {})",
                       options_.estimate == Estimate::welch ? "Welch's mean of " : "",
                       formats::count_text(segments(), "segment"), segment_,
                       formats::printable(options_.window), segment_ - hop_),
          .details =
              Json::object({{"segment", segment_},
                            {"overlap", segment_ - hop_},
                            {"segments", segments()},
                            {"window", options_.window},
                            {"detrend", options_.detrend},
                            {"scaling", options_.level == Level::power ? "spectrum" : "density"}}),
          .timing = timing_,
          .shape = std::move(shape),
          .type = formats::element_name(precision_, false),
          .answers = answers()};
}

}  // namespace wingbeat::cli
