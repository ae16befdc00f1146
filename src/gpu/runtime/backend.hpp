#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <wingbeat/device.hpp>

#include "gpu/planner/limits.hpp"

namespace wingbeat::gpu {

/// The shape of one launch. Grids, clusters and blocks have one dimension.
struct Launch {
  std::int64_t blocks = 1;
  int threads = 1;
  int shared_bytes = 0;
  /// Blocks in a cluster. It divides `blocks`.
  int cluster = 1;
  /// Programmatic dependent launch: the kernel may start before the one ahead of it has ended, and
  /// waits for it in `follow_previous_kernel`. Ignored where the device cannot do that.
  bool overlaps_previous = false;
};

/// Something that a back end has made, or null where it could not.
struct Resource {
  void* handle = nullptr;
  /// Destroys it, in its context, and never throws. For memory and kernels, it waits for the work
  /// that is queued.
  std::function<void()> release = nullptr;
};

/// A compiled kernel in a context.
struct LoadedKernel {
  Resource function;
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

/// A copy between the host and the device, of rows that lie a pitch apart on each side.
struct Copy {
  /// The most that a back end is given.
  static constexpr std::size_t widest_pitch = (std::size_t{1} << 31) - 1;

  bool to_device = true;
  void* target = nullptr;
  const void* source = nullptr;
  std::size_t row_bytes = 0;
  std::size_t rows = 1;
  std::size_t target_pitch = 0;
  std::size_t source_pitch = 0;
};

/// Names device memory to another process of the machine.
using IpcHandle = std::array<char, 64>;

struct ContextObject;
struct OwnKernels;

/// All that the runtime asks of a vendor's driver. It has no policy.
///
/// Calls act on the thread's current context, and failures throw DeviceError or OutOfMemory. A back
/// end is never destroyed, since plans may be while the process exits.
class Backend {
 public:
  Backend();
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Whether it was started by a process that then forked this one. No call may follow if so.
  bool is_inherited() const noexcept;

  virtual int device_count() = 0;
  /// Needs no context. Throws DeviceError for a device that is too old.
  virtual Limits limits(int device) = 0;

  /// The thread's context if it is on `device`, or else null.
  virtual ContextObject* current_context(int device) = 0;
  virtual ContextObject* retain_primary_context(int device) = 0;
  /// A number above 0 that no other context of the process has had; nothing if the context is gone.
  /// Null stands for the current one.
  virtual std::optional<std::uint64_t> context_id(ContextObject* context) noexcept = 0;
  virtual void push_context(ContextObject* context) = 0;
  virtual void pop_context() noexcept = 0;

  /// Differs wherever `compile` might, for one text and architecture. Starts no compiler.
  virtual std::string compiler_identity() = 0;
  /// Compiles a text against the embedded headers, to an image for `load`. If `stop` becomes true,
  /// it may throw before its end.
  virtual std::string compile(const std::string& text, int architecture,
                              const std::atomic<bool>& stop) = 0;
  /// Loads the function `trip` in full, and lets it use `shared_bytes` of dynamic shared memory.
  virtual LoadedKernel load(const std::string& image, int shared_bytes, const Limits& limits) = 0;
  virtual void launch(void* function, const Launch& launch, const void* arguments,
                      std::size_t bytes, Stream stream) = 0;

  virtual Resource allocate(std::size_t bytes) = 0;
  virtual std::size_t free_bytes() = 0;
  virtual Residence residence(const void* address) = 0;
  virtual void copy(const Copy& copy, Stream stream) = 0;
  virtual void zero(void* target, std::size_t bytes, Stream stream) = 0;

  /// A stream that does not synchronise with the default one.
  virtual Resource create_stream() = 0;
  virtual void synchronize(Stream stream) = 0;
  /// Queues a new event.
  virtual Resource record(Stream stream) = 0;
  /// Waits for the event `stop`.
  virtual double seconds_between(void* start, void* stop) = 0;

  // A back end may leave out any of the rest.

  /// For a compiler that does not take the templates in gpu/kernels.
  virtual const OwnKernels* own_kernels() const { return nullptr; }

  /// The image of the general kernel of this name that came with the library, or nothing.
  virtual std::string_view built_in(const std::string& /*name*/) { return {}; }

  /// Of `limits.blocks_per_cluster`, what this context can place when each block takes all the
  /// shared memory of a multiprocessor. A slice of a GPU may have room for fewer.
  virtual int largest_cluster(const Limits& /*limits*/) { return 1; }

  /// Locks host memory, so that copies of it neither wait nor are staged.
  virtual Resource pin(void* /*memory*/, std::size_t /*bytes*/) { return {}; }
  /// `memory` is what `allocate` returned. It must be freed only once its importers have let go.
  virtual IpcHandle export_memory(void* /*memory*/) { return {}; }
  virtual Resource import_memory(const IpcHandle& /*handle*/) { return {}; }

  /// A stream-ordered pool. It belongs to the device: releasing and limiting it need no context.
  virtual Resource create_pool(int /*device*/) { return {}; }
  /// Frees the pool's idle memory past `bytes`: now, and whenever the host has waited for a stream.
  virtual void limit_pool(void* /*pool*/, std::size_t /*bytes*/) {}
  /// Releasing it only queues its return. Under capture, the memory is the graph's.
  virtual Resource borrow(void* /*pool*/, std::size_t /*bytes*/, Stream /*stream*/) { return {}; }

  /// The mode in which a thread may allocate, load and wait while some stream is being captured.
  static constexpr int relaxed_capture_mode = 2;
  /// Sets this thread's mode, and returns the one that it had.
  virtual int exchange_capture_mode(int mode) noexcept { return mode; }
  virtual bool is_capturing(Stream /*stream*/) { return false; }
  /// Calls `release(object)` once the graph being captured and all made from it are gone, on a
  /// thread that must not call the driver.
  virtual void attach_to_graph(Stream /*stream*/, void* /*object*/, void (* /*release*/)(void*)) {}
};

}  // namespace wingbeat::gpu
