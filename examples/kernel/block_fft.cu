// A batch of FFTs, each by a block, through a load and a store.
//
//     nvcc -std=c++20 -arch=sm_90 -Iinclude examples/kernel/block_fft.cu

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <wingbeat/kernel.hpp>

namespace wk = wingbeat::kernel;

using Fft = wk::Fft<wk::size(4096)>;

__global__ void __launch_bounds__(Fft::block_dim, Fft::blocks_per_sm) transform(float2* data) {
  extern __shared__ char shared[];
  float2* line = data + Fft::transform_index() * Fft::size;
  Fft::run([&](int i) { return line[i]; }, [&](int k, Fft::Complex bin) { line[k] = bin; }, shared);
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
  // Line t is an impulse at t, so its spectrum is exp(-2 pi i k t / N).
  constexpr int count = 100;
  std::vector<float2> values(count * Fft::size);
  for (int t = 0; t < count; ++t) values[t * Fft::size + t].x = 1;

  float2* data = to_device(values);
  transform<<<Fft::grid_dim(count), Fft::block_dim, Fft::shared_bytes>>>(data);
  check(cudaGetLastError());
  to_host(values, data);

  double error = 0;
  const double energy = count * Fft::size;
  for (int t = 0; t < count; ++t) {
    for (int k = 0; k < Fft::size; ++k) {
      const double angle = -2 * M_PI * k * t / Fft::size;
      const float2 bin = values[t * Fft::size + k];
      error += std::pow(std::hypot(bin.x - std::cos(angle), bin.y - std::sin(angle)), 2);
    }
  }
  std::printf("relative error %.1e\n", std::sqrt(error / energy));
  return std::sqrt(error / energy) < 5e-7 ? 0 : 1;
}
