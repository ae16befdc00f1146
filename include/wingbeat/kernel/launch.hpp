#pragma once

#include "detail/config.hpp"

namespace wingbeat::kernel {

/// Calls `body.operator()<N>()` for the listed N that equals `wanted`, and says whether there is
/// one. It works on the host, to pick a kernel, and within a kernel:
///
///     with_size<256, 512, 1000>(n, [&]<int N>() { using Chosen = Fft<size(N)>; ... });
#if defined(__NVCC__) && !defined(__CUDACC_RTC__)
#pragma nv_exec_check_disable
#endif
template <int... Sizes, class Body>
[[nodiscard]] WINGBEAT_INLINE bool with_size(long long wanted, Body&& body) {
  return ((wanted == Sizes && (static_cast<void>(body.template operator()<Sizes>()), true)) || ...);
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)

/// Launches a kernel for `count` transforms, with the blocks, clusters and shared memory that
/// `Transform` needs.
template <class Transform, class... Parameters, class... Arguments>
cudaError_t launch(void (*function)(Parameters...), long long count, cudaStream_t stream,
                   Arguments&&... arguments) {
  constexpr long long most_blocks = 0x7fffffff / Transform::cluster_dim;
  if (count < 0 || count > most_blocks * Transform::transforms_per_block) {
    return cudaErrorInvalidValue;
  }
  if (count == 0) return cudaSuccess;
  // Past 48 KiB, the kernel's own static shared memory included, a kernel must opt in.
  if constexpr (Transform::shared_bytes > 32 << 10) {
    const cudaError_t error = cudaFuncSetAttribute(
        function, cudaFuncAttributeMaxDynamicSharedMemorySize, Transform::shared_bytes);
    if (error != cudaSuccess) return error;
  }
  cudaLaunchAttribute clusters{};
  clusters.id = cudaLaunchAttributeClusterDimension;
  clusters.val.clusterDim = {Transform::cluster_dim, 1, 1};
  cudaLaunchConfig_t config{};
  config.gridDim = Transform::grid_dim(count);
  config.blockDim = Transform::block_dim;
  config.dynamicSmemBytes = Transform::shared_bytes;
  config.stream = stream;
  config.attrs = &clusters;
  config.numAttrs = Transform::cluster_dim > 1 ? 1 : 0;
  return cudaLaunchKernelEx(&config, function, static_cast<Arguments&&>(arguments)...);
}

#endif

}  // namespace wingbeat::kernel
