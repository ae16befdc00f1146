#include "cli/arguments/questions.hpp"

#include "cli/report/units.hpp"

namespace wingbeat::cli {
namespace {

constexpr Flag lowest_flag{"fmin", "FREQUENCY",
                           "List and draw nothing under this frequency: 50, 2.5k, 2/day."};
constexpr Flag highest_flag{"fmax", "FREQUENCY", "List and draw nothing over this frequency."};
constexpr Flag peaks_flag{"peaks", "N", "List up to this many peaks; by default 5."};
constexpr Flag prominence_flag{"prominence", "DB",
                               "List only peaks that stand this far over the median around them."};
constexpr Flag band_flag{.name = "band",
                         .value = "[NAME=]LOW:HIGH",
                         .help = "Give the power in this band. Repeat the flag for several.",
                         .repeats = true};
constexpr Flag distortion_flag{"thd", "", "Give the THD, SNR and SINAD of the strongest tone."};
constexpr Flag radial_flag{
    "radial", "", "Average an image's or a volume's spectrum over rings, in the file's own units."};
constexpr Flag frequency_axis_flag{"frequency-axis", "SCALE", "The scale of a plot's frequencies.",
                                   "linear log"};
constexpr Flag level_axis_flag{"level-axis", "SCALE", "The scale of the levels in a plot of lines.",
                               "linear db"};

Range checked(Range range, Range whole, std::string_view flags, const formats::Sampling& sampling) {
  if (std::max(range.low, whole.low) < std::min(range.high, whole.high)) return range;
  formats::fail("{} must take a part of the spectrum, which runs from {} to {} {}", flags,
                frequency_text(whole.low, 5), frequency_text(whole.high, 5),
                frequency_unit(sampling));
}

}  // namespace

std::vector<FlagGroup> with_questions(std::vector<FlagGroup> groups, Scope scope) {
  Flags flags{&lowest_flag, &highest_flag, &peaks_flag, &prominence_flag};
  if (scope >= Scope::bands) flags.push_back(&band_flag);
  if (scope == Scope::all) flags.insert(flags.end(), {&distortion_flag, &radial_flag});
  flags.insert(flags.end(), {&frequency_axis_flag, &level_axis_flag});
  groups.insert(groups.begin() + 1, {"Answers and plots", flags});
  return groups;
}

Questions::Questions(const Arguments& arguments)
    : peaks(arguments.integer(peaks_flag, 1, 100)),
      distortion(arguments.has(distortion_flag)),
      radial(arguments.has(radial_flag)),
      logarithmic_frequency(arguments.choice(frequency_axis_flag, {false, true})),
      decibels(arguments.string(level_axis_flag) != "linear") {
  if (arguments.has(prominence_flag)) {
    const auto level = formats::to_double(arguments.string(prominence_flag));
    if (!level) throw UsageError("--prominence takes a number of decibels, such as 20");
    prominence = std::pow(10, *level / 20);
  }
  lowest_ = Measure::given(Measure::frequency, arguments, lowest_flag);
  highest_ = Measure::given(Measure::frequency, arguments, highest_flag);
  for (const std::string& band : arguments.strings(band_flag)) {
    const std::size_t equals = band.rfind('=');
    const auto ends = formats::split(std::string_view(band).substr(equals + 1), ':');
    if (ends.size() != 2) {
      throw UsageError("--band {} is not a band, such as alpha=8:13", formats::quote(band));
    }
    bands_.push_back({formats::printable(band.substr(0, equals)),
                      Measure(Measure::frequency, band_flag, ends[0]),
                      Measure(Measure::frequency, band_flag, ends[1])});
  }
}

Range Questions::range(const formats::Sampling& sampling, Range whole) const {
  Range range;
  if (lowest_) range.low = lowest_->in_unit_of(sampling);
  if (highest_) range.high = highest_->in_unit_of(sampling);
  return has_range() ? checked(range, whole, "--fmin and --fmax", sampling) : range;
}

std::vector<Band> Questions::bands(const formats::Sampling& sampling, Range whole) const {
  std::vector<Band> all;
  all.reserve(bands_.size());
  for (const auto& [name, low, high] : bands_) {
    all.push_back({name, checked({low.in_unit_of(sampling), high.in_unit_of(sampling)}, whole,
                                 "--band " + formats::quote(name), sampling)});
  }
  return all;
}

}  // namespace wingbeat::cli
