#include "bench/worker/cuda_backend.hpp"

#include <dlfcn.h>

#include <array>
#include <stdexcept>

#include "bench/common/machine.hpp"
#include "bench/worker/cuda_kernels.hpp"

namespace wingbeat::bench {
namespace {

void check(cudaError_t status, const char* what) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string(what) + ": " + cudaGetErrorString(status));
  }
}

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  return cudaDeviceGetAttribute(&value, which, device) == cudaSuccess ? value : 0;
}

std::string device_name(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
  return properties.name;
}

Fields describe_device(int device) {
  const auto number = [&](cudaDeviceAttr which, int unit = 1) {
    return std::to_string(attribute(which, device) / unit);
  };
  const std::string major = number(cudaDevAttrComputeCapabilityMajor);
  const std::string minor = number(cudaDevAttrComputeCapabilityMinor);
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  int runtime = 0;
  int driver = 0;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "cudaMemGetInfo");
  cudaRuntimeGetVersion(&runtime);
  cudaDriverGetVersion(&driver);
  return Fields()
      .set("backend", "cuda")
      .set("device", device_name(device))
      .set("device_type", "gpu")
      .set("instruction_set", "sm_" + major + minor)
      .set("compute_capability", major + "." + minor)
      .set("pci_bus", number(cudaDevAttrPciBusId))
      .set("pci_device", number(cudaDevAttrPciDeviceId))
      .set("multiprocessors", number(cudaDevAttrMultiProcessorCount))
      .set("memory_mib", std::to_string(total_bytes >> 20U))
      .set("free_memory_mib", std::to_string(free_bytes >> 20U))
      .set("ecc", number(cudaDevAttrEccEnabled))
      .set("memory_clock_mhz", number(cudaDevAttrMemoryClockRate, 1000))
      .set("clock_mhz", number(cudaDevAttrClockRate, 1000))
      .set("cuda_runtime", std::to_string(runtime))
      .set("cuda_driver", std::to_string(driver));
}

}  // namespace

/// NVML comes with the driver, so it is opened at run time, and stays open.
class CudaBackend::EnergyCounter {
 public:
  explicit EnergyCounter(int device) {
    void* nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (nvml == nullptr) return;
    const auto init = reinterpret_cast<int (*)()>(dlsym(nvml, "nvmlInit_v2"));
    const auto find = reinterpret_cast<int (*)(const char*, void**)>(
        dlsym(nvml, "nvmlDeviceGetHandleByPciBusId_v2"));
    std::array<char, 32> bus{};
    if (init != nullptr && find != nullptr && init() == 0 &&
        cudaDeviceGetPCIBusId(bus.data(), static_cast<int>(bus.size()), device) == cudaSuccess &&
        find(bus.data(), &handle_) == 0) {
      read_ = reinterpret_cast<Read>(dlsym(nvml, "nvmlDeviceGetTotalEnergyConsumption"));
    }
  }

  std::optional<double> joules() const {
    unsigned long long millijoules = 0;
    if (read_ == nullptr || read_(handle_, &millijoules) != 0) return std::nullopt;
    return static_cast<double>(millijoules) * 1e-3;
  }

 private:
  using Read = int (*)(void*, unsigned long long*);
  void* handle_ = nullptr;
  Read read_ = nullptr;
};

CudaBackend::CudaBackend(const Fields& options)
    : device_(device_number(options.text("device"), "cuda").value_or(0)) {
  check(cudaSetDevice(device_), "no usable CUDA device");
  check(cudaFree(nullptr), "creating the CUDA context");
  check(cudaStreamCreate(&stream_), "cudaStreamCreate");
  check(cudaEventCreate(&start_), "cudaEventCreate");
  check(cudaEventCreate(&stop_), "cudaEventCreate");
  description_ = describe_device(device_);
}

CudaBackend::~CudaBackend() {
  scratch_.clear();
  cudaEventDestroy(start_);
  cudaEventDestroy(stop_);
  cudaStreamDestroy(stream_);
}

Fields CudaBackend::describe() const { return description_; }

std::string CudaBackend::list_devices() const {
  int count = 0;
  check(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
  std::string list;
  for (int i = 0; i < count; ++i) list += std::to_string(i) + ": " + device_name(i) + "\n";
  return list;
}

void* CudaBackend::allocate(std::size_t bytes) {
  void* buffer = nullptr;
  check(cudaMalloc(&buffer, bytes), ("allocating " + std::to_string(bytes) + " bytes").c_str());
  return buffer;
}

void CudaBackend::release(void* buffer) noexcept { cudaFree(buffer); }

void CudaBackend::upload(void* buffer, const void* host, std::size_t bytes) {
  check(cudaMemcpyAsync(buffer, host, bytes, cudaMemcpyHostToDevice, stream_), "upload");
  synchronize();
}

void CudaBackend::download(void* host, const void* buffer, std::size_t bytes) {
  check(cudaMemcpyAsync(host, buffer, bytes, cudaMemcpyDeviceToHost, stream_), "download");
  synchronize();
}

void CudaBackend::copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_), "copy");
}

void CudaBackend::synchronize() { check(cudaStreamSynchronize(stream_), "the GPU's work failed"); }

void CudaBackend::start_timer() { check(cudaEventRecord(start_, stream_), "cudaEventRecord"); }

double CudaBackend::stop_timer() {
  check(cudaEventRecord(stop_, stream_), "cudaEventRecord");
  check(cudaEventSynchronize(stop_), "the GPU's work failed");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start_, stop_), "cudaEventElapsedTime");
  return static_cast<double>(milliseconds) * 1e-3;
}

std::optional<double> CudaBackend::joules() {
  if (!energy_) energy_ = std::make_unique<EnergyCounter>(device_);
  return energy_->joules();
}

void CudaBackend::poison(void* buffer, std::size_t bytes) {
  check(cudaMemsetAsync(buffer, 0xff, bytes, stream_), "cudaMemsetAsync");
}

void CudaBackend::fill(void* buffer, const Array& array) {
  check(launch_fill(buffer, array, stream_), "filling the input");
}

double CudaBackend::power(const void* buffer, const Array& array) {
  auto* sum = static_cast<double*>(scratch_.reserve(sizeof(double)));
  check(cudaMemsetAsync(sum, 0, sizeof(double), stream_), "cudaMemsetAsync");
  check(launch_power(buffer, array, sum, stream_), "summing the power");
  double result = 0;
  download(&result, sum, sizeof result);
  return result;
}

std::vector<double> CudaBackend::gather(const void* buffer, const Array& array,
                                        const std::vector<Index>& offsets) {
  const std::size_t count = offsets.size();
  std::vector<double> values(count);
  auto* where = static_cast<Index*>(scratch_.reserve(count * (sizeof(Index) + sizeof(double))));
  auto* found = reinterpret_cast<double*>(where + count);
  upload(where, offsets.data(), count * sizeof(Index));
  check(launch_gather(buffer, array, where, static_cast<Index>(count), found, stream_),
        "gathering the output");
  download(values.data(), found, count * sizeof(double));
  return values;
}

}  // namespace wingbeat::bench
