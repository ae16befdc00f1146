// Circular convolution in one trip through memory: transform, multiply, and transform back.
//
//     nvcc -std=c++20 -arch=sm_90 -Iinclude examples/kernel/convolution.cu

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <wingbeat/kernel.hpp>

namespace wk = wingbeat::kernel;

using Fft = wk::Fft<wk::size(4096)>;

__global__ void __launch_bounds__(Fft::block_dim, Fft::blocks_per_sm)
    convolve(const float2* input, const float2* filter, float2* output) {
  extern __shared__ char shared[];
  const long long first = Fft::transform_index() * Fft::size;
  Fft::convolve(wk::read(input + first), wk::result() * wk::read(filter), wk::write(output + first),
                shared);
}

/// The filter's spectrum, from its taps.
__global__ void __launch_bounds__(Fft::block_dim)
    prepare(const float* taps, int length, float2* filter) {
  extern __shared__ char shared[];
  Fft::run(wk::zero_pad(wk::read(taps), length), wk::write(filter), shared);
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
  constexpr int count = 20;
  const std::vector<float> taps{0.5F, -1, 2, 0.25F, 1};
  const int length = static_cast<int>(taps.size());
  std::vector<float2> signal(count * Fft::size);
  for (float2& value : signal) value = {std::rand() % 201 - 100.0F, std::rand() % 201 - 100.0F};

  float2* filter = to_device(std::vector<float2>(Fft::size));
  std::vector<float2> result(signal.size());
  float2* output = to_device(result);
  check(wk::launch<Fft>(prepare, 1, nullptr, to_device(taps), length, filter));
  check(wk::launch<Fft>(convolve, count, nullptr, to_device(signal), filter, output));
  to_host(result, output);

  double error = 0;
  double energy = 0;
  for (int i = 0; i < count * Fft::size; ++i) {
    double re = 0;
    double im = 0;
    for (int j = 0; j < length; ++j) {
      const float2 earlier = signal[i / Fft::size * Fft::size + (i + Fft::size - j) % Fft::size];
      re += taps[j] * earlier.x;
      im += taps[j] * earlier.y;
    }
    error += std::pow(std::hypot(result[i].x - re, result[i].y - im), 2);
    energy += re * re + im * im;
  }
  std::printf("relative error %.1e\n", std::sqrt(error / energy));
  return std::sqrt(error / energy) < 8e-7 ? 0 : 1;
}
