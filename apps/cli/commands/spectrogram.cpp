#include <algorithm>
#include <utility>

#include "cli/compute/memory.hpp"
#include "cli/compute/segments.hpp"
#include "cli/report/figure.hpp"
#include "cli/report/report.hpp"
#include "cli/report/terminal_plot.hpp"

namespace wingbeat::cli {
namespace {

using formats::Array;

/// Writes the powers as they come, in SciPy's shape: frequency, then channel, then time.
class PowerWriter {
 public:
  PowerWriter(const Input& input, const Segmented& estimate, Outputs& outputs,
              std::optional<double> memory)
      : input_(input),
        estimate_(estimate),
        outputs_(outputs),
        memory_(memory),
        ending_(formats::extension(outputs.result_path())),
        shape_{estimate.bins(), estimate.segments()} {
    if (estimate.channels() > 1) shape_.insert(shape_.begin() + 1, estimate.channels());
    if (ending_ == "wav")
      throw UsageError("a spectrogram is not sound; write .npy, .csv, .h5 or .png");
    if (ending_ == "csv" && estimate.channels() > 1) {
      throw UsageError("a CSV file holds the spectrogram of one channel; use --channel, or .npy");
    }
  }

  const std::vector<Extent>& shape() const { return shape_; }
  double held_bytes() const { return whole_ ? static_cast<double>(whole_->size_bytes()) : 0; }

  void begin() {
    whole_.reset();
    if (ending_ == "npy") {
      // In Fortran order time is the slowest axis, so the file only ever grows.
      const ElementType type = formats::element_type(estimate_.precision(), false);
      outputs_.append(formats::npy_header(shape_, type, true));
    } else if (ending_ == "csv") {
      std::string header = estimate_.times(0).name;
      const auto frequencies = estimate_.frequencies();
      for (Extent bin = 0; bin < estimate_.bins(); ++bin) {
        formats::append_number(header += ',', frequencies.at(bin), Precision::f64);
      }
      outputs_.append(header + '\n');
    } else if (!ending_.empty()) {
      const double bytes = formats::element_bytes(estimate_.precision(), false);
      require_memory(input_, bytes * estimate_.bins() * estimate_.channels() * estimate_.segments(),
                     memory_, "write .npy, which is not held in memory");
      whole_.emplace(shape_, estimate_.precision(), false);
    }
  }

  void add(Extent first, Extent count, const Array& power) {
    const Extent bins = estimate_.bins();
    const Extent channels = estimate_.channels();
    std::string block;
    for (Extent line = 0; line < count * channels && !ending_.empty(); ++line) {
      const Extent segment = line / channels;
      const Extent channel = line % channels;
      const Extent start = ((channel * count) + segment) * bins;
      if (whole_) {
        for (Extent bin = 0; bin < bins; ++bin) {
          whole_->set_scalar((((bin * channels) + channel) * shape_.back()) + first + segment,
                             power.scalar(start + bin));
        }
      } else if (ending_ == "npy") {
        block.append(power.bytes(), start * power.scalar_bytes(), bins * power.scalar_bytes());
      } else {
        formats::append_number(block, estimate_.times(0).at(first + segment), Precision::f64);
        for (Extent bin = 0; bin < bins; ++bin) {
          formats::append_number(block += ',', power.scalar(start + bin), power.precision());
        }
        block += '\n';
      }
      if (block.size() > 1 << 16) outputs_.append(std::exchange(block, {}));
    }
    if (!block.empty()) outputs_.append(block);
  }

  void finish() {
    if (!whole_) return;
    const auto& about = input_.description();
    outputs_.write({*whole_, "spectrogram", estimate_.frequencies(), about.channels, about.sampling,
                    estimate_.times(shape_.size() - 1)});
  }

 private:
  const Input& input_;
  const Segmented& estimate_;
  Outputs& outputs_;
  std::optional<double> memory_;
  std::string ending_;
  std::vector<Extent> shape_;
  std::optional<Array> whole_;
};

/// The bins that a map shows, in order of frequency.
Trace shown_bins(const Segmented& estimate) {
  return estimate.traces().front().within(estimate.range());
}

PowerMap empty_map(const Segmented& estimate, bool for_plot) {
  const Extent most_rows = for_plot ? 513 : 128;
  const Extent most_columns = for_plot ? 1024 : 400;
  const auto times = estimate.times(0);
  const Trace bins = shown_bins(estimate);
  const double hop = times.at(1) - times.at(0);
  PowerMap map{std::min(bins.size, most_rows), std::min(estimate.segments(), most_columns),
               bins.start - (bins.step / 2),   bins.place(bins.size) - (bins.step / 2),
               times.at(0) - (hop / 2),        times.at(estimate.segments()) - (hop / 2)};
  map.values.resize(map.rows * map.columns);
  return map;
}

void add_to_map(PowerMap& map, const Segmented& estimate, Extent first, Extent count,
                const Array& power) {
  const Extent bins = estimate.bins();
  const Trace shown = shown_bins(estimate);
  const Extent lowest = std::lround(shown.start / shown.step);
  std::vector<std::pair<Extent, Extent>> bins_and_rows(shown.size);
  for (Extent i = 0; i < shown.size; ++i) {
    bins_and_rows[i] = {(lowest + i + bins) % bins, i * map.rows / shown.size};
  }
  for (Extent line = 0; line < estimate.channels() * count; ++line) {
    double* const column =
        &map.values[(first + (line % count)) * map.columns / estimate.segments() * map.rows];
    for (const auto& [bin, row] : bins_and_rows) {
      column[row] = std::max(column[row], power.scalar((line * bins) + bin));
    }
  }
}

void run_spectrogram(const Arguments& arguments) {
  Outputs outputs(arguments, Direction::forward);
  const SegmentOptions options(arguments, Estimate::spectrogram,
                               outputs.result_path().empty() && !outputs.plot_path().empty());
  Input input(arguments, Input::As::recording);
  Segmented estimate(input, options);
  PowerWriter writer(input, estimate, outputs, options.memory);
  PowerMap map;
  estimate.run(
      [&] {
        outputs.open(input.paths());
        writer.begin();
        map = empty_map(estimate, !outputs.plot_path().empty());
        // A plot's map is large, and is copied once to be drawn.
        const double map_bytes =
            outputs.plot_path().empty() ? 0 : 1.5 * sizeof(double) * map.values.size();
        estimate.set_held_bytes(outputs.plot_bytes() + map_bytes + writer.held_bytes());
      },
      [&](Extent first, Extent count, const Array& power) {
        writer.add(first, count, power);
        add_to_map(map, estimate, first, count, power);
      });
  writer.finish();
  outputs.finish([&](const std::string& path) {
    draw_power_map(map, options.level, options.questions, input, path);
  });
  Report report = estimate.report(writer.shape());
  report.picture = [&] { return terminal_map(map, input.description().sampling); };
  print_report(arguments, input, outputs, report);
}

}  // namespace

Command spectrogram_command() {
  return {
      .name = "spectrogram",
      .summary = "How the spectrum of a recording changes with time",
      .operands = "FILE",
      .details =
          "SciPy's spectrogram, of each channel, by default with the window tukey:0.25 and an "
          "overlap of 0.125; a plot alone has a Hann window and more overlap. The result is "
          "frequency by time, with the channels between them where "
          "there are several. The peaks are those of the mean over time.",
      .groups = segment_flags(),
      .examples =
          {{"wingbeat spectrogram violin.wav --plot notes.png",
            "Draw the notes and their harmonics."},
           {"wingbeat spectrogram capture.cu8 --rate 2M --window hann --overlap 0.5 -o power.npy",
            "Keep the power of each segment."}},
      .run = run_spectrogram};
}

}  // namespace wingbeat::cli
