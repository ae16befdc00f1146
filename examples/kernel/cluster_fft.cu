// 131072 points in one trip through memory, by a cluster of blocks. It needs sm_90 or later.
//
//     nvcc -std=c++20 -arch=sm_90 -Iinclude examples/kernel/cluster_fft.cu

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <wingbeat/kernel.hpp>

namespace wk = wingbeat::kernel;

using Fft = wk::Fft<wk::size(131072) + wk::cluster + wk::sm(90)>;

__global__ void __launch_bounds__(Fft::block_dim, Fft::blocks_per_sm) transform(float2* data) {
  extern __shared__ char shared[];
  float2* line = data + Fft::transform_index() * Fft::size;
  Fft::run(wk::read(line), wk::write(line), shared);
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
  // Line t is an impulse at 1001 t, so its spectrum is exp(-2 pi i k 1001 t / N).
  constexpr int count = 10;
  std::vector<float2> values(count * Fft::size);
  for (int t = 0; t < count; ++t) values[t * Fft::size + 1001 * t].x = 1;

  float2* data = to_device(values);
  check(wk::launch<Fft>(transform, count, nullptr, data));
  to_host(values, data);

  double error = 0;
  const double energy = count * Fft::size;
  for (int t = 0; t < count; ++t) {
    for (int k = 0; k < Fft::size; ++k) {
      const double angle = -2 * M_PI * k * 1001 * t / Fft::size;
      const float2 bin = values[t * Fft::size + k];
      error += std::pow(std::hypot(bin.x - std::cos(angle), bin.y - std::sin(angle)), 2);
    }
  }
  std::printf("relative error %.1e\n", std::sqrt(error / energy));
  return std::sqrt(error / energy) < 6e-7 ? 0 : 1;
}
