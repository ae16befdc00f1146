// Welch's periodogram: the mean power of windowed segments that overlap by half. Only the samples
// are read from memory, and only the sums are written.
//
//     nvcc -std=c++20 -arch=sm_90 -Iinclude examples/kernel/welch.cu

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <wingbeat/kernel.hpp>

namespace wk = wingbeat::kernel;

using Fft = wk::Fft<wk::size(4096) + wk::r2c>;

/// Each channel's segments are shared among this many blocks.
constexpr int parts = 16;

__global__ void __launch_bounds__(Fft::block_dim, Fft::blocks_per_sm)
    welch(const float* samples, int length, float* power) {
  extern __shared__ char shared[];
  constexpr int hop = Fft::size / 2;
  const int segments = length / hop - 1;
  const long long channel = Fft::transform_index() / parts;
  wk::Sum<Fft> sum;
  for (int s = Fft::transform_index() % parts; s < segments; s += parts) {
    const auto windowed = wk::read(samples + channel * length + s * hop) * wk::hann<Fft::size>();
    Fft::run(windowed, sum.add(wk::power(wk::result())), shared);
  }
  sum.flush(wk::atomic_accumulate(power + channel * Fft::output_length, wk::result() / segments));
}

/// The same in less time. Two real segments are the parts of one complex segment, and their power
/// is the mean of that in bins k and -k.
using Paired = wk::Fft<wk::size(Fft::size)>;

__global__ void __launch_bounds__(Paired::block_dim, Paired::blocks_per_sm)
    welch_in_pairs(const float* samples, int length, float* power) {
  extern __shared__ char shared[];
  constexpr int hop = Fft::size / 2;
  const int segments = length / hop - 1;
  const long long channel = Paired::transform_index() / parts;
  wk::Sum<Paired> sum;
  for (int s = Paired::transform_index() % parts * 2; s < segments; s += 2 * parts) {
    const float* x = samples + channel * length + s * hop;
    const auto pair = [&](int i) { return float2{x[i], s + 1 < segments ? x[i + hop] : 0}; };
    Paired::run(pair * wk::hann<Fft::size>(), sum.add(wk::power(wk::result())), shared);
  }
  sum.flush([&](int k, float total) {
    const float share = total / (k % hop == 0 ? segments : 2 * segments);
    atomicAdd(power + channel * Fft::output_length + min(k, Fft::size - k), share);
  });
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  const bool no_gpu = error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver ||
                      error == cudaErrorNoKernelImageForDevice;
  std::exit(no_gpu ? 77 : 1);
}

template <class T>
T* to_device(const std::vector<T>& values) {
  T* data = nullptr;
  check(cudaMalloc(&data, values.size() * sizeof(T)));
  check(cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
  return data;
}

template <class T>
void to_host(std::vector<T>& values, const T* data) {
  check(cudaMemcpy(values.data(), data, values.size() * sizeof(T), cudaMemcpyDefault));
}

int main() {
  // Channel c is a cosine in bin 100 + c. Hann's window leaves it an amplitude of N / 4 there, and
  // N / 8 on each side.
  constexpr int channels = 8;
  constexpr int length = 1 << 17;
  std::vector<float> samples(channels * length);
  for (int c = 0; c < channels; ++c) {
    for (int i = 0; i < length; ++i) {
      samples[c * length + i] = std::cos(2 * M_PI * ((100 + c) * i % Fft::size) / Fft::size);
    }
  }

  std::vector<float> spectra(2 * channels * Fft::output_length);
  float* power = to_device(spectra);
  const float* input = to_device(samples);
  check(wk::launch<Fft>(welch, channels * parts, nullptr, input, length, power));
  check(wk::launch<Paired>(welch_in_pairs, channels * parts, nullptr, input, length,
                           power + channels * Fft::output_length));
  to_host(spectra, power);

  double error = 0;
  double energy = 0;
  for (int c = 0; c < 2 * channels; ++c) {
    for (int k = 0; k < Fft::output_length; ++k) {
      const int distance = std::abs(k - 100 - c % channels);
      const double expected = distance > 1 ? 0 : std::pow(Fft::size / 4 >> distance, 2);
      error += std::pow(spectra[c * Fft::output_length + k] - expected, 2);
      energy += expected * expected;
    }
  }
  std::printf("relative error %.1e\n", std::sqrt(error / energy));
  return std::sqrt(error / energy) < 1e-6 ? 0 : 1;
}
