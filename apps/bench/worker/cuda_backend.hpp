#pragma once

#include <cuda_runtime_api.h>

#include "bench/worker/backend.hpp"

namespace wingbeat::bench {

/// One stream of a GPU's primary context, timed with events.
class CudaBackend final : public Backend {
 public:
  /// The option `device` is a GPU's number; any other value means the first.
  explicit CudaBackend(const Fields& options);
  ~CudaBackend() override;

  int device() const { return device_; }
  cudaStream_t stream() const { return stream_; }

  Fields describe() const override;
  std::string list_devices() const override;

  void* allocate(std::size_t bytes) override;
  void release(void* buffer) noexcept override;
  void upload(void* buffer, const void* host, std::size_t bytes) override;
  void download(void* host, const void* buffer, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void synchronize() override;

  void start_timer() override;
  double stop_timer() override;
  std::optional<double> joules() override;

  void poison(void* buffer, std::size_t bytes) override;
  void fill(void* buffer, const Array& array) override;
  double power(const void* buffer, const Array& array) override;
  std::vector<double> gather(const void* buffer, const Array& array,
                             const std::vector<Index>& offsets) override;

 private:
  class EnergyCounter;

  int device_;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  Fields description_;
  Buffer scratch_{*this};
  std::unique_ptr<EnergyCounter> energy_;
};

}  // namespace wingbeat::bench
