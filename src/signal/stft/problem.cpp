#include "signal/stft/problem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <wingbeat/error.hpp>

#include "core/resolve.hpp"
#include "core/text.hpp"

namespace wingbeat::signal {
namespace {

/// Of a transform, a hop, a channel's frames and a bank's weights, so that sums of a few are
/// `int`s.
constexpr Extent stft_limit = Extent{1} << 29;

}  // namespace

StftProblem::StftProblem(StftOperation wanted, const Signal& samples, const StftOptions& options)
    : operation(wanted), signal(samples), precision(core::precision_of(samples.type)) {
  if (!is_at_most(operation, StftOperation::mel_gradient) ||
      !is_at_most(signal.layout, ChannelLayout::interleaved) ||
      !is_at_most(options.pad, PadMode::odd) || !is_at_most(options.log, Logarithm::decibels)) {
    refuse("an enumeration has a value that is none of its names");
  }
  if (!is_at_most(signal.type, analyses() ? ElementType::bfloat16 : ElementType::complex128)) {
    refuse(core::concat("the samples are ", core::name_of(signal.type), "; use ",
                        core::is_complex(signal.type) ? "complex64" : "float32"));
  }
  if (signal.length < 0 || signal.channels < 0 || !product_fits({signal.channels, signal.length})) {
    refuse("a signal needs 0 or more channels and samples, and at most 2^54 in all");
  }
  const bool planar = signal.layout == ChannelLayout::planar;
  grid.stride = planar ? 1 : signal.channels;
  grid.distance = planar ? signal.length : 1;
  grid.length = signal.length;
  grid.channels = signal.channels;
  grid.type = static_cast<int>(signal.type);
  grid.complex = core::is_complex(signal.type);
  grid.has_gains =
      operation == StftOperation::inverse || operation == StftOperation::inverse_adjoint;
  place_frames(options);
  set_scales(options);
  if (operation == StftOperation::mel || operation == StftOperation::mel_gradient) {
    set_filters(options);
  }
  if (!product_fits({grid.channels, grid.frames, std::max(grid.fft_length, grid.filters)}) ||
      !product_fits({grid.channels, grid.margins()})) {
    refuse("the result has more elements than any memory holds");
  }
}

void StftProblem::place_frames(const StftOptions& options) {
  const auto within = [&](const char* what, Extent value, Extent least, Extent most) {
    if (value < least || value > most) {
      refuse(core::concat(what, " is ", value, "; use from ", least, " to ", most));
    }
    return static_cast<int>(value);
  };
  const Extent length = grid.fft_length = within("fft_length", options.fft_length, 1, stft_limit);
  grid.window =
      within("the window's length",
             options.window_length.value_or(options.window.length().value_or(length)), 1, length);
  if (const Extent weights = options.window.length().value_or(grid.window);
      weights != grid.window) {
    refuse(core::concat("the window has ", weights, " weights, and window_length is ", grid.window,
                        "; make them equal"));
  }
  grid.hop = within("the hop", options.hop.value_or(grid.window / 4), 1, stft_limit);
  const Extent offset =
      within("the offset", options.offset.value_or((length - grid.window) / 2), -length, length);
  grid.offset = static_cast<int>((offset + length) % length);
  const Extent lead = options.lead.value_or(length / 2);
  within("the lead", lead, -core::max_elements, core::max_elements);
  grid.start = offset - lead;
  const Extent spare = grid.length + 2 * lead - length;
  if (!options.frames && spare < 0) {
    refuse(core::concat("fft_length is ", length, ", and the signal with its lead has only ",
                        length + spare, " samples; use no more"));
  }
  grid.frames =
      within("the count of frames", options.frames.value_or(spare / grid.hop + 1), 1, stft_limit);

  // An inverse knows nothing of the padding, and one sample has no mirror image.
  const PadMode pad = grid.has_gains ? PadMode::zeros : options.pad;
  if (pad != PadMode::zeros && grid.length == 0)
    refuse("an empty signal can be padded only with zeros");
  grid.pad =
      pad != PadMode::zeros && grid.length == 1 ? gpu::Pad::edge : static_cast<gpu::Pad>(pad);
  if (grid.margins() > stft_limit) refuse("the frames reach over 2^29 samples past the signal");
  if (synthesises() && std::max(-first_row(), end_row()) > stft_limit) {
    refuse("the signal reaches over 2^29 hops from its first frame");
  }
}

void StftProblem::set_scales(const StftOptions& options) {
  gpu::BinScale scale{options.scale, options.scale * (grid.complex ? 1 : options.pair_scale)};
  // A backward transform to real samples counts each paired bin twice.
  const double pair = grid.complex ? 1 : 2;
  if (grid.has_gains) {
    scale = {1 / (scale.unpaired * grid.fft_length), pair / (scale.paired * grid.fft_length)};
    if (!(options.least_overlap >= 0)) refuse("least_overlap must be 0 or more");
    numbers.least_overlap = options.least_overlap;
  }
  if (!std::isfinite(scale.unpaired) || !std::isfinite(scale.paired)) {
    refuse("the scales must be finite, and for an inverse not 0");
  }
  numbers.forward = scale;
  numbers.backward = {scale.unpaired, scale.paired / pair};
  grid.scaled = analyses() && (scale.unpaired != 1 || scale.paired != 1);
}

void StftProblem::set_filters(const StftOptions& options) {
  const Extent weights = std::ssize(options.filters);
  if (weights == 0 || weights % grid.bins() != 0 || weights > stft_limit) {
    refuse(core::concat("the filters have ", weights, " weights; give ", grid.bins(),
                        " for each filter, as mel_filters does"));
  }
  if (!(options.power > 0) || !std::isfinite(options.power)) {
    refuse("the power must be finite and above 0");
  }
  grid.filters = static_cast<int>(weights / grid.bins());
  grid.exponent = options.power == 2 ? 2 : options.power == 1 ? 1 : 0;
  grid.has_log = options.log != Logarithm::none;
  grid.has_floor = grid.has_log || options.floor;
  numbers.power = options.power;
  numbers.floor = options.floor.value_or(1e-10);
  if (!(numbers.floor >= 0) || !std::isfinite(numbers.floor)) {
    refuse("the floor must be finite, and 0 or more");
  }
  numbers.log_factor = std::numbers::ln2;
  if (options.log != Logarithm::ln) numbers.log_factor /= std::numbers::ln10;
  if (options.log == Logarithm::decibels) numbers.log_factor *= 10;
}

Array StftProblem::spectra() const {
  return {core::element_type(precision, true), grid.channels * grid.frames * grid.bins()};
}

Array StftProblem::input() const {
  return analyses() ? Array{signal.type, grid.channels * grid.length} : spectra();
}

Array StftProblem::output() const {
  if (!synthesises()) return grid.filters > 0 ? filter_sums() : spectra();
  return {core::element_type(precision, grid.complex), grid.channels * grid.length};
}

template <class T>
void StftProblem::find_gains(const T* window, T* gains) const {
  const auto least = static_cast<T>(numbers.least_overlap);
  const int columns = grid.gain_columns();
  for (int entry = 0; entry < grid.gain_count(); ++entry) {
    gains[entry] = grid.find_gain(window, entry, least, T{-1});
    if (!(gains[entry] < 0)) continue;
    // One row of the table serves all those between the ends, of which this is the first to count.
    Extent row = entry / columns;
    const Extent column = entry % columns;
    const Extent repeats = grid.frames - grid.tabled_frames();
    const Extent skipped = -floor_div(grid.start_of(row) + column, grid.hop);
    if (row >= grid.tabled_frames()) {
      row += repeats;
    } else if (row + 1 == grid.tabled_frames()) {
      row += std::clamp<Extent>(skipped, 0, repeats);
    }
    if (const Extent sample = grid.start_of(row) + column; grid.is_inside(sample)) {
      refuse(core::concat("the windows give sample ", sample,
                          " next to no weight, so it cannot be recovered; use a shorter hop or "
                          "another window, and centre the frames"));
    }
  }
}

template void StftProblem::find_gains(const float*, float*) const;
template void StftProblem::find_gains(const double*, double*) const;

std::string StftProblem::name() const {
  constexpr const char* names[] = {"stft",         "inverse stft",         "mel spectrogram",
                                   "adjoint stft", "adjoint inverse stft", "mel gradient"};
  const bool known = is_at_most(operation, StftOperation::mel_gradient);
  return core::concat(known ? names[static_cast<int>(operation)] : "unknown operation", " of ",
                      signal.channels == 1 ? "" : core::concat(signal.channels, " x "),
                      signal.length, " ", core::name_of(signal.type));
}

std::string StftProblem::describe() const {
  return core::concat(grid.frames, grid.frames == 1 ? " frame of " : " frames of ", grid.window,
                      ", ", grid.hop, " apart, in transforms of ", grid.fft_length,
                      grid.filters > 0 ? core::concat(", for ", grid.filters, " filters") : "");
}

void StftProblem::refuse(const std::string& cause) const {
  throw InvalidArgument(core::concat(name(), ": ", cause));
}

}  // namespace wingbeat::signal
