#include "cli/compute/segments.hpp"
#include "cli/report/figure.hpp"
#include "cli/report/report.hpp"
#include "cli/report/terminal_plot.hpp"

namespace wingbeat::cli {
namespace {

formats::Array means_of(const Segmented& estimate) {
  std::vector<Extent> shape{estimate.bins()};
  if (estimate.channels() > 1) shape.push_back(estimate.channels());
  formats::Array power(shape, estimate.precision(), false);
  for (Extent i = 0; i < power.size(); ++i) {
    power.set_scalar(i, estimate.mean(i % estimate.channels(), i / estimate.channels()));
  }
  return power;
}

void run_psd(const Arguments& arguments) {
  const SegmentOptions options(arguments, Estimate::welch);
  Outputs outputs(arguments, Direction::forward);
  Input input(arguments, Input::As::recording);
  Segmented estimate(input, options);
  outputs.open(input.paths());
  estimate.set_held_bytes(outputs.plot_bytes());
  estimate.run([] {}, [](Extent, Extent, const formats::Array&) {});

  const auto& about = input.description();
  const formats::Array power = means_of(estimate);
  outputs.write({power, "psd", estimate.frequencies(), about.channels, about.sampling});
  Report report = estimate.report(power.shape());
  report.picture = [&] {
    return terminal_plot(estimate.traces(), estimate.range(), about.sampling);
  };
  outputs.finish([&](const std::string& path) {
    draw_traces(estimate.traces(), *report.answers, options.questions, input, path);
  });
  print_report(arguments, input, outputs, report);
}

}  // namespace

Command psd_command() {
  return {
      .name = "psd",
      .summary = "The power spectral density of a recording of any length",
      .operands = "FILE",
      .details =
          "SciPy's welch, of each channel, by default with a Hann window and half overlap. The "
          "file is read a chunk at a time, so memory does not grow with it.",
      .groups = segment_flags(),
      .examples = {{"wingbeat psd strain.h5 --plot psd.pdf", "Draw the noise floor and its lines."},
                   {"wingbeat psd eeg.edf --segment 640 -o psd.csv",
                    "Write a column for each channel."},
                   {"wingbeat psd eeg.edf --band alpha=8:13 --band beta=13:30",
                    "Give each channel's power in two bands."},
                   {"wingbeat psd tone.wav --window flattop --scaling spectrum",
                    "Measure the power of tones."}},
      .run = run_psd};
}

}  // namespace wingbeat::cli
