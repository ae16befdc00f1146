#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <wingbeat/device.hpp>

#include "cuda/limits.hpp"

namespace wingbeat::cuda {

/// The shape of one launch. Grids, clusters and blocks have one dimension.
struct Launch {
  std::int64_t blocks = 1;
  int threads = 1;
  int shared_bytes = 0;
  /// Blocks in a cluster. It divides `blocks`.
  int cluster = 1;
  /// Programmatic dependent launch: the kernel may start before the one ahead of it has ended, and
  /// must wait for it with `griddepcontrol.wait`. Ignored before sm_90.
  bool overlaps_previous = false;
};

// The driver's objects, which are opaque here.
struct ContextObject;
struct EventObject;
struct FunctionObject;
struct ModuleObject;
struct PoolObject;

/// A compiled kernel in a context.
struct LoadedKernel {
  ModuleObject* module = nullptr;
  FunctionObject* function = nullptr;
  int registers = 0;
  int local_bytes = 0;
};

/// What an address points to.
struct Residence {
  /// `pageable` is any address that the driver does not know.
  enum class Kind { pageable, pinned, device, managed };

  Kind kind = Kind::pageable;
  int device = 0;
};

/// Rows of bytes that lie a pitch apart in host memory, and another in device memory.
struct RowCopy {
  /// The most that a pitch may be.
  static constexpr std::size_t widest_pitch = (std::size_t{1} << 31) - 1;

  std::byte* host = nullptr;
  std::byte* device = nullptr;
  std::size_t host_pitch = 0;
  std::size_t device_pitch = 0;
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
  bool to_device = true;
};

/// Names device memory to another process of the machine.
using IpcHandle = std::array<char, 64>;

/// All that the engine asks of CUDA. The tests hold a second implementation, so it has no policy.
///
/// Calls act on the thread's current context, and failures throw DeviceError or OutOfMemory. A
/// driver is never destroyed, since plans may be while the process exits.
class Driver {
 public:
  Driver();
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  /// Whether it was started by a process that then forked this one. No call may follow if so.
  bool is_inherited() const noexcept;

  virtual int device_count() = 0;
  virtual Limits limits(int device) = 0;

  /// Differs wherever `compile` might, for one text and architecture. Starts no compiler.
  virtual std::string compiler_identity() = 0;
  /// Compiles a text against the embedded headers, to an image for `load`.
  virtual std::string compile(const std::string& text, int architecture) = 0;

  /// The thread's context if it is on `device`, or else null.
  virtual ContextObject* current_context(int device) = 0;
  virtual ContextObject* retain_primary_context(int device) = 0;
  /// A number that no other context of the process has had; nothing if the context is gone. Null
  /// stands for the current one.
  virtual std::optional<std::uint64_t> context_id(ContextObject* context) noexcept = 0;
  virtual void push_context(ContextObject* context) = 0;
  virtual void pop_context() noexcept = 0;

  /// Loads the function `trip` in full, and lets it use `shared_bytes` of dynamic shared memory.
  virtual LoadedKernel load(const std::string& image, int shared_bytes, const Limits& limits) = 0;
  /// Waits for the work that is queued.
  virtual void unload(ModuleObject* module) noexcept = 0;
  virtual void launch(FunctionObject* function, const Launch& launch, const void* arguments,
                      std::size_t bytes, Stream stream) = 0;

  /// Null where there is no room.
  virtual std::byte* allocate(std::size_t bytes) = 0;
  /// Waits for the work that is queued.
  virtual void free(std::byte* memory) noexcept = 0;
  virtual std::size_t free_bytes() = 0;
  virtual Residence residence(const void* address) = 0;
  virtual void copy_to_device(void* target, const void* source, std::size_t bytes,
                              Stream stream) = 0;
  virtual void copy_to_host(void* target, const void* source, std::size_t bytes, Stream stream) = 0;
  virtual void copy_rows(const RowCopy& copy, Stream stream) = 0;
  /// Locks host memory, so that copies of it neither wait nor are staged. False where refused.
  virtual bool pin(void* memory, std::size_t bytes) = 0;
  virtual void unpin(void* memory) noexcept = 0;
  virtual void zero(void* target, std::size_t bytes, Stream stream) = 0;

  /// `memory` is what `allocate` returned. It must be freed only once its importers have closed it.
  virtual IpcHandle export_memory(std::byte* memory) = 0;
  virtual std::byte* import_memory(const IpcHandle& handle) = 0;
  virtual void close_memory(std::byte* imported) noexcept = 0;

  /// A stream-ordered pool that keeps its memory until trimmed, or null if the device has none.
  virtual PoolObject* create_pool(int device) = 0;
  virtual void destroy_pool(PoolObject* pool) noexcept = 0;
  virtual void trim_pool(PoolObject* pool) = 0;
  /// Null where there is no room. Under capture, the memory is the graph's.
  virtual std::byte* borrow(PoolObject* pool, std::size_t bytes, Stream stream) = 0;
  virtual void give_back(std::byte* memory, Stream stream) noexcept = 0;

  /// A stream that does not synchronise with the default one.
  virtual Stream create_stream() = 0;
  virtual void destroy_stream(Stream stream) noexcept = 0;
  virtual void synchronize(Stream stream) = 0;
  virtual EventObject* create_event() = 0;
  virtual void destroy_event(EventObject* event) noexcept = 0;
  virtual void record(EventObject* event, Stream stream) = 0;
  /// Waits for `stop`.
  virtual double seconds_between(EventObject* start, EventObject* stop) = 0;

  /// The mode in which a thread may allocate, load and wait while some stream is being captured.
  static constexpr int relaxed_capture_mode = 2;
  /// Sets this thread's mode, and returns the one that it had.
  virtual int exchange_capture_mode(int mode) noexcept = 0;
  virtual bool is_capturing(Stream stream) = 0;
  /// Calls `release(object)` once the graph being captured and all made from it are gone, on a
  /// thread that must not call the driver.
  virtual void attach_to_graph(Stream stream, void* object, void (*release)(void*)) = 0;
};

/// Opens the machine's CUDA driver, and finds NVRTC. Throws DeviceError, saying what is missing.
std::unique_ptr<Driver> open_system_driver();

}  // namespace wingbeat::cuda
