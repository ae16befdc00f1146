#pragma once

// What libwingbeat lends to libwingbeat_mpi beyond its public interface. It is exported but not
// installed, and may change in any release: the two libraries are built together.

#include <string>

#include <wingbeat/plan.hpp>

namespace wingbeat::bridge {

/// `device`, with `automatic` replaced. Throws DeviceError where there is no such device.
WINGBEAT_API Device usable_device(Device device);

/// Whether signals, tiles and boxes stay in host memory for a device. OpenCL has no kernels for the
/// work around their transforms, and no MPI takes its buffers, so only the transforms run there.
constexpr bool works_on_host(Device device) {
  return device == Device::cpu() || device.type() == Device::Type::opencl;
}

/// Names the hardware of `options`, for wisdom.
WINGBEAT_API std::string fingerprint(const PlanOptions& options);
/// A key is "FINGERPRINT PROBLEM". The choice is empty where there is no wisdom.
WINGBEAT_API std::string recall(const std::string& key);
WINGBEAT_API void remember(const std::string& key, const std::string& choice);

}  // namespace wingbeat::bridge
