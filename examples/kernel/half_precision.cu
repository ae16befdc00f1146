// Real FFTs of data that is stored in half precision. The arithmetic is in float, and `ortho`
// scales the bins before they are rounded, which keeps them in range.
//
//     nvcc -std=c++20 -arch=sm_90 -Iinclude examples/kernel/half_precision.cu

#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <wingbeat/kernel.hpp>

namespace wk = wingbeat::kernel;

using Fft = wk::Fft<wk::size(256) + wk::r2c + wk::precision<__half> + wk::ortho>;

__global__ void __launch_bounds__(Fft::block_dim, Fft::blocks_per_sm)
    transform(const __half* samples, __half2* bins, int count) {
  extern __shared__ char shared[];
  const long long t = Fft::transform_index();
  // A block runs several transforms of this size, so the last block may have some to spare.
  Fft::run(wk::read(samples + t * Fft::input_length), wk::write(bins + t * Fft::output_length),
           shared, {.active = t < count});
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
  // Line t is a cosine of t + 1 cycles. Unscaled, its bin would overflow.
  constexpr int count = 101;
  constexpr double amplitude = 1000;
  std::vector<__half> samples(count * Fft::input_length);
  for (int t = 0; t < count; ++t) {
    for (int i = 0; i < Fft::size; ++i) {
      samples[t * Fft::size + i] = amplitude * std::cos(2 * M_PI * (t + 1) * i / Fft::size);
    }
  }

  std::vector<__half2> spectra(count * Fft::output_length);
  __half2* bins = to_device(spectra);
  check(wk::launch<Fft>(transform, count, nullptr, to_device(samples), bins, count));
  to_host(spectra, bins);

  const double peak = amplitude * std::sqrt(Fft::size) / 2;
  double error = 0;
  const double energy = count * peak * peak;
  for (int t = 0; t < count; ++t) {
    for (int k = 0; k < Fft::output_length; ++k) {
      const float2 bin = __half22float2(spectra[t * Fft::output_length + k]);
      error += std::pow(std::hypot(bin.x - (k == t + 1 ? peak : 0), bin.y), 2);
    }
  }
  std::printf("relative error %.1e\n", std::sqrt(error / energy));
  return std::sqrt(error / energy) < 5e-4 ? 0 : 1;
}
