// The spectrum of each tile of an image, read where it lies.
//
//     nvcc -std=c++20 -arch=sm_90 -Iinclude examples/kernel/fft_2d.cu

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <wingbeat/kernel.hpp>

namespace wk = wingbeat::kernel;

constexpr int side = 64;
using Fft = wk::Fft<wk::size(side, side) + wk::r2c>;

__global__ void __launch_bounds__(Fft::block_dim, Fft::blocks_per_sm)
    transform_tiles(const float* image, int width, float2* spectra) {
  extern __shared__ char shared[];
  const long long t = Fft::transform_index();
  const float* corner = image + t / (width / side) * side * width + t % (width / side) * side;
  Fft::run([&](int row, int column) { return corner[row * width + column]; },
           wk::write(spectra + t * Fft::output_length), shared);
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
  // Tile t is an impulse in its row t and its column 2 t.
  constexpr int across = 5;
  constexpr int tiles = 4 * across;
  constexpr int width = across * side;
  std::vector<float> image(tiles * Fft::size);
  for (int t = 0; t < tiles; ++t)
    image[(t / across * side + t) * width + t % across * side + 2 * t] = 1;

  std::vector<float2> bins(tiles * Fft::output_length);
  float2* spectra = to_device(bins);
  check(wk::launch<Fft>(transform_tiles, tiles, nullptr, to_device(image), width, spectra));
  to_host(bins, spectra);

  constexpr int row = side / 2 + 1;
  double error = 0;
  const double energy = tiles * Fft::output_length;
  for (int t = 0; t < tiles; ++t) {
    for (int k = 0; k < Fft::output_length; ++k) {
      const double angle = -2 * M_PI * (k / row * t + k % row * 2 * t) / side;
      const float2 bin = bins[t * Fft::output_length + k];
      error += std::pow(std::hypot(bin.x - std::cos(angle), bin.y - std::sin(angle)), 2);
    }
  }
  std::printf("relative error %.1e\n", std::sqrt(error / energy));
  return std::sqrt(error / energy) < 5e-7 ? 0 : 1;
}
