// The C++ interface, one part at a time. The snippets of docs/library.md come from here.

#include <algorithm>
#include <cmath>
#include <complex>
#include <filesystem>
#include <iostream>
#include <numbers>
#include <vector>

#include <wingbeat/wingbeat.hpp>

namespace wb = wingbeat;

namespace {

void one_line() {
  std::vector<double> samples(8000);  // One second of a tone.
  for (int i = 0; i < 8000; ++i) samples[i] = std::sin(2 * std::numbers::pi * 440 * i / 8000);

  const auto spectrum = wb::rfft(samples);
  const auto again = wb::irfft(spectrum, std::ssize(samples));

  const auto peak = std::ranges::max_element(spectrum, {}, [](auto bin) { return std::abs(bin); });
  std::cout << "peak: " << peak - spectrum.begin() << " Hz\n";
  std::cout << "round trip error: " << std::abs(again[1] - samples[1]) << "\n";
}

void planned() {
  const auto problem = wb::Problem::r2c<float>({108, 192}).batch(4).norm(wb::Norm::forward);
  const wb::Plan plan(problem, {.device = wb::Device::automatic()});

  std::vector<float> frames(problem.input_size(), 3);
  std::vector<std::complex<float>> spectra(problem.output_size());
  plan.execute(frames, spectra);
  std::cout << plan.explain();

  std::cout << "frame 3, mean: " << spectra[3 * problem.output_distance()].real() << "\n";
}

void layouts() {
  const std::vector<float> matrix{1, 2, 3, 4, 5, 3};
  std::vector<std::complex<float>> bins(4);
  // The columns of a 3x2 matrix that is stored in Fortran order.
  wb::Plan(wb::Problem::r2c<float>({3, 2}).axes({0}).input_strides({1, 3})).execute(matrix, bins);
  std::cout << "column sums: " << bins[0].real() << " " << bins[1].real() << "\n";

  // In place: 4 samples, padded to hold 3 bins.
  std::vector<float> data{1, 2, 3, 4, 0, 0};
  wb::Plan(wb::Problem::r2c<float>({4}).in_place()).execute(data);
  std::cout << "in place: " << data[0] << "\n";

  // Real and imaginary parts in arrays of their own.
  std::vector<float> real{1, 1};
  std::vector<float> imaginary{0, 0};
  const wb::Plan plan(wb::Problem::parse("c2c:f32:2:isplit"));
  plan.execute(wb::View::split(real, imaginary), bins);
  std::cout << "split: " << bins[0].real() << "\n";
}

void errors() {
  std::vector<float> samples(1000);
  std::vector<std::complex<float>> bins(500);
  try {
    wb::Plan(wb::Problem::r2c<float>({1000})).execute(samples, bins);
  } catch (const wb::Error& error) {
    std::cout << error.what() << "\n";
  }
}

void wisdom() {
  const auto problem = wb::Problem::c2c<float>({1920}).batch(16);

  if (std::filesystem::exists("tour.wisdom")) wb::load_wisdom("tour.wisdom");
  const wb::Plan plan(problem, {.effort = wb::Effort::measure});
  wb::save_wisdom("tour.wisdom");

  std::cout << "wisdom: " << wb::load_wisdom("tour.wisdom").loaded << " loaded\n";
  std::filesystem::remove("tour.wisdom");
}

}  // namespace

int main() {
  one_line();
  planned();
  layouts();
  errors();
  wisdom();
}
