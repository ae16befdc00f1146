#include "bench/worker/cuda_kernels.hpp"

namespace wingbeat::bench {
namespace {

constexpr int blocks = 2048;
constexpr int threads = 256;
constexpr Index grid_stride = Index{blocks} * threads;

__device__ Index first_index() { return Index{blockIdx.x} * threads + threadIdx.x; }

__global__ void fill(void* data, Array array) {
  const Index columns = array.columns();
  for (Index i = first_index(); i < array.rows() * columns; i += grid_stride) {
    const Index row = i / columns;
    const Index mirror = array.is_symmetric() ? array.mirror_row(row) : 0;
    write_input(data, array, row, mirror, i - row * columns);
  }
}

__global__ void power(const void* data, Array array, double* total) {
  const Index columns = array.columns();
  double sum = 0;
  for (Index i = first_index(); i < array.rows() * columns; i += grid_stride) {
    const Index row = i / columns;
    sum += power_at(data, array, row, i - row * columns);
  }
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffffU, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__global__ void gather(const void* data, Array array, const Index* offsets, Index count,
                       double* values) {
  for (Index i = first_index(); i < count; i += grid_stride)
    values[i] = array.load(data, offsets[i]);
}

/// An error that a library met and handled earlier must not be taken for this launch's.
template <class Launch>
cudaError_t launched(const Launch& launch) {
  cudaGetLastError();
  launch();
  return cudaGetLastError();
}

}  // namespace

cudaError_t launch_fill(void* data, const Array& array, cudaStream_t stream) {
  return launched([&] { fill<<<blocks, threads, 0, stream>>>(data, array); });
}

cudaError_t launch_power(const void* data, const Array& array, double* sum, cudaStream_t stream) {
  return launched([&] { power<<<blocks, threads, 0, stream>>>(data, array, sum); });
}

cudaError_t launch_gather(const void* data, const Array& array, const Index* offsets, Index count,
                          double* values, cudaStream_t stream) {
  return launched(
      [&] { gather<<<blocks, threads, 0, stream>>>(data, array, offsets, count, values); });
}

}  // namespace wingbeat::bench
