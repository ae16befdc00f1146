#pragma once

#include <fftw3.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <complex>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <numbers>
#include <string>
#include <vector>

namespace wingbeat::test {

struct DestroyPlan {
  void operator()(fftw_plan plan) const { fftw_destroy_plan(plan); }
  void operator()(fftwf_plan plan) const { fftwf_destroy_plan(plan); }
};
using OwnedPlan = std::unique_ptr<fftw_plan_s, DestroyPlan>;

/// Takes a string that is for the caller to free.
inline std::string taken(char* text) {
  std::string copy = text != nullptr ? text : "(null)";
  std::free(text);
  return copy;
}

inline std::string contents_of(const std::string& path) {
  std::string text;
  std::FILE* file = std::fopen(path.c_str(), "r");
  if (file == nullptr) return text;
  for (int c = std::getc(file); c != EOF; c = std::getc(file)) text += static_cast<char>(c);
  std::fclose(file);
  return text;
}

inline bool holds(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

/// Starts with no wisdom and no settings, and has a file to use.
class DropInTest : public testing::Test {
 protected:
  void TearDown() override {
    unsetenv("WINGBEAT_FFTW_LOG");
    std::remove(path.c_str());
  }
  void SetUp() override {
    fftw_cleanup();
    fftwf_cleanup();
  }

  const std::string path = testing::TempDir() + "wingbeat-fftw-" + std::to_string(getpid());
};

/// The forward transform of an impulse at index 1, on arrays of its own.
struct Impulse {
  explicit Impulse(int its_length)
      : length(its_length), from(2 * static_cast<std::size_t>(length)), to(from) {
    from[2] = 1;
  }

  fftw_complex* in() { return reinterpret_cast<fftw_complex*>(from.data()); }
  fftw_complex* out() { return reinterpret_cast<fftw_complex*>(to.data()); }
  OwnedPlan plan(unsigned flags) {
    return OwnedPlan(fftw_plan_dft_1d(length, in(), out(), FFTW_FORWARD, flags));
  }
  /// Checks the bin a quarter of the way along, and clears it.
  bool is_transformed() {
    const int k = length / 4;
    fftw_complex& bin = out()[k];
    const std::complex<double> root = std::polar(1.0, -2 * std::numbers::pi * k / length);
    const bool right = std::abs(std::complex(bin[0], bin[1]) - root) < 1e-14;
    bin[0] = bin[1] = 0;
    return right;
  }
  bool runs(const OwnedPlan& with) {
    fftw_execute_dft(with.get(), in(), out());
    return is_transformed();
  }

  int length;
  std::vector<double> from;
  std::vector<double> to;
};

}  // namespace wingbeat::test
