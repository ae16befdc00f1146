#pragma once

#include <string>

#include "cli/analysis/spectrum.hpp"

namespace wingbeat::cli {

/// A few lines of bars that show amplitudes in dB. Each bar is the largest of its bins and
/// channels, so no peak is lost. Empty where there is nothing to draw.
std::string terminal_plot(std::vector<Trace> traces, Range shown,
                          const formats::Sampling& sampling);

/// A few lines of shades, with time to the right and frequency upwards.
std::string terminal_map(const PowerMap& map, const formats::Sampling& sampling);

}  // namespace wingbeat::cli
