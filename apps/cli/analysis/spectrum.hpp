#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/analysis/answers.hpp"
#include "cli/compute/transform.hpp"

namespace wingbeat::cli {

const char* level_name(Level level);
/// "V", "V^2" or "V^2/Hz", for samples in V.
std::string level_unit(Level level, const std::string& unit, const formats::Sampling& sampling);

/// Powers against time, thinned to a size that can be drawn by keeping the largest of each cell.
struct PowerMap {
  Extent rows = 0;
  Extent columns = 0;
  /// The outer edges of the cells.
  double lowest_frequency = 0;
  double highest_frequency = 0;
  double start = 0;
  double end = 0;
  /// [column][row], from the lowest frequency up.
  std::vector<double> values = {};
};

/// A forward transform, read as amplitudes: a sine of amplitude 1 that falls on a bin shows as 1,
/// whatever the norm and the padding.
class Spectrum {
 public:
  explicit Spectrum(const Transformed& result);

  const Transformed& result() const { return result_; }
  const std::vector<int>& axes() const { return axes_; }
  /// Negative frequencies mirror the others, and are counted with them.
  bool is_one_sided() const { return !result_.input.is_complex; }
  /// The distance between bins, in cycles for each unit of the input's sampling.
  double step(int axis) const;
  double amplitude(Extent element) const;
  formats::Array amplitudes() const;

  /// One for each channel or line. The lines of a large batch make one trace, their root mean
  /// square, and so do the rings of equal frequency of a transform over several axes.
  std::vector<Trace> traces() const;
  /// Of a transform that was not padded.
  Answers answers(const Questions& questions) const;

  /// Each line, image or volume that was transformed, and where it lies in the array.
  Extent line_count() const;
  Dft line(Extent index) const;
  /// The real part of one line of an inverse transform along one axis, against time.
  Trace waveform(Extent index) const;

 private:
  formats::Channel name_of(Extent index) const;
  std::function<double(Extent bin)> mean_of_lines(Taper taper) const;
  Trace mean_of_rings() const;
  std::vector<Peak> shared_peaks(const PeakChoice& choice) const;
  std::vector<Peak> peaks_of_mean(const PeakChoice& choice) const;
  std::vector<Peak> peaks_of(Extent index, const PeakChoice& choice) const;
  bool is_batch() const;

  const Transformed& result_;
  std::vector<int> axes_;
  std::vector<formats::Channel> channels_;
  double scale_ = 1;
};

/// With more lines than this that have no names, a batch is reported as a whole.
inline constexpr Extent most_unnamed_lines = 16;

}  // namespace wingbeat::cli
