#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bench/common/array.hpp"
#include "bench/common/fields.hpp"
#include "system/stopwatch.hpp"

namespace wingbeat::bench {

/// Where a library runs: its memory, its queue and its clock. Libraries on one backend are timed
/// and checked by the same code.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// At least `backend` (host, cuda or opencl), `device` and `device_type` (cpu or gpu).
  virtual Fields describe() const = 0;
  /// Each device with the ID that selects it, one to a line.
  virtual std::string list_devices() const = 0;

  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* buffer) noexcept = 0;
  /// These two return when the bytes have arrived.
  virtual void upload(void* buffer, const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, const void* buffer, std::size_t bytes) = 0;
  /// Queues a plain copy: the floor.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void synchronize() = 0;

  /// The time of the work that is queued between the two. By default, on the host's clock.
  virtual void start_timer();
  virtual double stop_timer();
  /// A counter of the device's energy, where it has one.
  virtual std::optional<double> joules() { return std::nullopt; }

  // By default these pass through a copy on the host.

  /// Sets every scalar to NaN.
  virtual void poison(void* buffer, std::size_t bytes);
  /// Writes the benchmark's input.
  virtual void fill(void* buffer, const Array& array);
  /// The sum of the squared magnitudes of the whole logical array.
  virtual double power(const void* buffer, const Array& array);
  /// The scalars at the given offsets.
  virtual std::vector<double> gather(const void* buffer, const Array& array,
                                     const std::vector<Index>& offsets);

 private:
  /// Host memory for the work that a device does not do itself.
  std::byte* staging(std::size_t bytes);

  std::vector<std::byte> staging_;
  system::Stopwatch timer_;
};

/// Main memory and the calling thread.
Backend& host_backend();

/// Memory of a backend that grows when it must, so that a run of problems allocates seldom.
class Buffer {
 public:
  explicit Buffer(Backend& backend) : backend_(backend) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { clear(); }

  /// The contents are lost where it grows.
  void* reserve(std::size_t bytes);
  void clear() noexcept;
  void* data() const { return data_; }

 private:
  Backend& backend_;
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace wingbeat::bench
