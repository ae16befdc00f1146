// Finds the gravitational wave GW150914 in LIGO's data with a matched filter.
//
//     example_matched_filter GW150914_H1.hdf5 GW150914_4_template.hdf5 [DEVICE]
//
// The files are the LIGO Open Science Center's, from its tutorial on this event.

#include <hdf5.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include <wingbeat/signal.hpp>
#include <wingbeat/wingbeat.hpp>

namespace wb = wingbeat;
using Complex = std::complex<double>;

namespace {

constexpr double rate = 4096;

std::vector<double> read(const std::string& path, const char* name) {
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
  if (dataset < 0) throw std::runtime_error("cannot open " + path + " at " + name);
  std::vector<double> values(H5Sget_simple_extent_npoints(H5Dget_space(dataset)));
  if (H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0) {
    throw std::runtime_error("cannot read " + path);
  }
  H5close();
  return values;
}

/// The signal-to-noise ratio of the waveform at each shift. Strain is near 1e-19, and its squares
/// need double.
std::vector<Complex> match(const std::vector<double>& strain, const std::vector<double>& waveform,
                           wb::Device device) {
  const wb::Extent n = std::ssize(strain);
  if (std::ssize(waveform) != 2 * n) throw std::runtime_error("the template must be 2 x samples");
  const auto noise = wb::welch(strain, {.rate = rate,
                                        .window = wb::Window("blackman"),
                                        .segment = 4 * 4096,
                                        .detrend = wb::Detrend::none});

  const std::vector<double> taper = wb::Window("tukey:0.125").symmetric().weights(n);
  std::vector<Complex> data(n);
  std::vector<Complex> filter(n);
  for (wb::Extent i = 0; i < n; ++i) {
    data[i] = strain[i] * taper[i];
    filter[i] = Complex(waveform[i], waveform[n + i]) * taper[i];
  }

  // Each frequency of the waveform counts for less, the more noise it has.
  std::vector<Complex> spectrum = wb::fft(filter);
  double variance = 0;
  for (wb::Extent k = 0; k < n; ++k) {
    const double place = std::min(k, n - k) * rate / n / noise.frequencies[1];
    const auto bin = std::min(static_cast<std::size_t>(place), noise.values.size() - 2);
    const double density = std::lerp(noise.values[bin], noise.values[bin + 1], place - bin);
    variance += std::norm(spectrum[k]) / density / rate / n;
    spectrum[k] /= density;
  }
  for (Complex& bin : spectrum) bin *= 2 / rate / std::sqrt(variance);

  const wb::ConvolutionPlan plan({n}, wb::ifft(spectrum), {n},
                                 {.mode = wb::ConvolutionMode::circular, .correlate = true},
                                 {.device = device});
  std::vector<Complex> ratio(n);
  plan.execute(data, ratio);
  // The merger is in the middle of the waveform.
  std::rotate(ratio.begin(), ratio.begin() + n / 2, ratio.end());
  return ratio;
}

}  // namespace

int main(int count, char** words) try {
  if (count < 3) throw std::runtime_error("give the strain's file and the template's");
  const auto ratio = match(read(words[1], "strain/Strain"), read(words[2], "template"),
                           wb::Device::parse(count > 3 ? words[3] : "auto"));
  const auto peak = std::ranges::max_element(ratio, {}, [](Complex z) { return std::abs(z); });
  const auto sample = peak - ratio.begin();
  std::printf("SNR %.2f at sample %td (%.4f s)\n", std::abs(*peak), sample, sample / rate);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
