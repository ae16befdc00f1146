// An FFT down each column of a matrix, by one thread in its own registers.
//
//     nvcc -std=c++20 -arch=sm_90 -Iinclude examples/kernel/thread_fft.cu

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <wingbeat/kernel.hpp>

namespace wk = wingbeat::kernel;

using Fft = wk::Fft<wk::size(12) + wk::precision<double> + wk::thread>;

__global__ void transform_columns(double2* matrix, int columns) {
  const long long column = Fft::transform_index();
  if (column >= columns) return;
  Fft::Complex values[Fft::size];
  for (int i = 0; i < Fft::size; ++i) {
    const double2 value = matrix[i * columns + column];
    values[i] = {value.x, value.y};
  }
  Fft::run_on_registers(values, values, nullptr);
  for (int k = 0; k < Fft::size; ++k) matrix[k * columns + column] = values[k];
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
  // Column c is a tone, all of which lands in bin c modulo the size.
  constexpr int columns = 1000;
  std::vector<double2> values(Fft::size * columns);
  for (int i = 0; i < Fft::size; ++i) {
    for (int c = 0; c < columns; ++c) {
      const double angle = 2 * M_PI * (i * c % Fft::size) / Fft::size;
      values[i * columns + c] = {std::cos(angle), std::sin(angle)};
    }
  }

  double2* matrix = to_device(values);
  check(wk::launch<Fft>(transform_columns, columns, nullptr, matrix, columns));
  to_host(values, matrix);

  double error = 0;
  const double energy = columns * Fft::size * Fft::size;
  for (int k = 0; k < Fft::size; ++k) {
    for (int c = 0; c < columns; ++c) {
      const double2 bin = values[k * columns + c];
      error += std::pow(std::hypot(bin.x - (k == c % Fft::size ? Fft::size : 0), bin.y), 2);
    }
  }
  std::printf("relative error %.1e\n", std::sqrt(error / energy));
  return std::sqrt(error / energy) < 2e-15 ? 0 : 1;
}
