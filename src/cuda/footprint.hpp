#pragma once

// What a program of compiled or of instant trips says of the memory that it holds and writes.

#include <cstddef>
#include <vector>

#include "cuda/gpu.hpp"
#include "cuda/planner/job.hpp"

namespace wingbeat::cuda {

inline std::size_t total_bytes(const std::vector<DeviceMemory>& memories) noexcept {
  std::size_t bytes = 0;
  for (const DeviceMemory& memory : memories) bytes += memory.size();
  return bytes;
}

inline bool writes_input(const Job& job) noexcept {
  return job.output.place.buffer == core::Buffer::input;
}

}  // namespace wingbeat::cuda
