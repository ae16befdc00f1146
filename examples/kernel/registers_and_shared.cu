// The other two ways to run, on registers and on shared memory, with a size chosen at run time.
//
//     nvcc -std=c++20 -arch=sm_90 -Iinclude examples/kernel/registers_and_shared.cu

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <wingbeat/kernel.hpp>

namespace wk = wingbeat::kernel;

template <int N>
using Sized = wk::Fft<wk::size(N) + wk::r2c + wk::transforms_per_block(1)>;

/// Removes the bins from `cutoff` on.
template <class Fft>
__global__ void __launch_bounds__(Fft::block_dim) low_pass(float* data, int cutoff) {
  extern __shared__ char shared[];
  float* line = data + Fft::transform_index() * Fft::size;
  float samples[Fft::elements_per_thread];
  wk::Complex<float> bins[Fft::elements_per_thread];
#pragma unroll
  for (int slot = 0; slot < Fft::elements_per_thread; ++slot) {
    const int i = Fft::input_index(slot);
    samples[slot] = i >= 0 ? line[i] : 0;
  }
  Fft::run_on_registers(samples, bins, shared);
#pragma unroll
  for (int slot = 0; slot < Fft::elements_per_thread; ++slot) {
    if (Fft::output_index(slot) >= cutoff) bins[slot] = {};
  }
  Fft::Inverse::run_on_registers(bins, samples, shared);
#pragma unroll
  for (int slot = 0; slot < Fft::elements_per_thread; ++slot) {
    const int i = Fft::input_index(slot);
    if (i >= 0) line[i] = samples[slot];
  }
}

/// Writes the difference of each bin from the next, which another thread has computed.
template <class Fft>
__global__ void __launch_bounds__(Fft::block_dim) differences(const float* data, float2* steps) {
  extern __shared__ char shared[];
  const long long t = Fft::transform_index();
  for (int i = Fft::thread_index(); i < Fft::size; i += Fft::threads_per_transform) {
    Fft::shared_input(shared)[i] = data[t * Fft::size + i];
  }
  Fft::run_on_shared(shared);
  const auto* bins = Fft::shared_output(shared);
  for (int k = Fft::thread_index(); k < Fft::size / 2; k += Fft::threads_per_transform) {
    steps[t * (Fft::size / 2) + k] = bins[k + 1] - bins[k];
  }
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

int main(int argc, char** argv) {
  // An impulse has a flat spectrum, so that the filter's edge is its only step.
  const int length = argc > 1 ? std::atoi(argv[1]) : 360;
  constexpr int cutoff = 50;
  std::vector<float> impulse(1024);
  std::vector<float2> found(512);
  impulse[0] = 1;
  float* data = to_device(impulse);
  float2* steps = to_device(found);

  const bool listed = wk::with_size<256, 360>(length, [&]<int N>() {
    check(wk::launch<Sized<N>>(low_pass<Sized<N>>, 1, nullptr, data, cutoff));
    check(wk::launch<Sized<N>>(differences<Sized<N>>, 1, nullptr, data, steps));
  });
  if (!listed) {
    std::fprintf(stderr, "the length must be 256 or 360\n");
    return 2;
  }
  to_host(found, steps);

  double error = 0;
  for (int k = 0; k < length / 2; ++k) {
    error += std::pow(std::hypot(found[k].x + (k + 1 == cutoff ? 1 : 0), found[k].y), 2);
  }
  std::printf("relative error %.1e\n", std::sqrt(error / cutoff));
  return std::sqrt(error / cutoff) < 1e-6 ? 0 : 1;
}
