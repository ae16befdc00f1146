#pragma once

// Launches of the kernels that make and check data on a GPU. All pointers are to its memory.

#include <cuda_runtime_api.h>

#include "bench/common/array.hpp"

namespace wingbeat::bench {

cudaError_t launch_fill(void* data, const Array& array, cudaStream_t stream);
/// Adds the array's power to `*sum`.
cudaError_t launch_power(const void* data, const Array& array, double* sum, cudaStream_t stream);
cudaError_t launch_gather(const void* data, const Array& array, const Index* offsets, Index count,
                          double* values, cudaStream_t stream);

}  // namespace wingbeat::bench
