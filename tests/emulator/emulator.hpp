#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "cuda/driver.hpp"
#include "emulator/architectures.hpp"
#include "emulator/heap.hpp"
#include "emulator/queue.hpp"

namespace wingbeat::emulator {

/// A CUDA driver that runs kernels on the host, and is stricter than a real one.
///
/// A kernel's fault is thrown by the next wait for its stream, and the device goes on working. Each
/// thread has a default stream of its own.
class Emulator : public cuda::Driver {
 public:
  explicit Emulator(const std::vector<cuda::Limits>& devices);

  int device_count() override { return static_cast<int>(devices_.size()); }
  cuda::Limits limits(int device) override { return device_at(device).limits; }
  std::string compiler_identity() override;
  std::string compile(const std::string& text, int architecture) override;

  cuda::ContextObject* current_context(int device) override;
  cuda::ContextObject* retain_primary_context(int device) override;
  std::optional<std::uint64_t> context_id(cuda::ContextObject* context) noexcept override;
  void push_context(cuda::ContextObject* context) override;
  void pop_context() noexcept override;

  cuda::LoadedKernel load(const std::string& image, int shared_bytes,
                          const cuda::Limits& limits) override;
  void unload(cuda::ModuleObject* module) noexcept override;
  void launch(cuda::FunctionObject* function, const cuda::Launch& shape, const void* arguments,
              std::size_t bytes, Stream stream) override;

  std::byte* allocate(std::size_t bytes) override;
  void free(std::byte* memory) noexcept override;
  std::size_t free_bytes() override;
  cuda::Residence residence(const void* address) override;
  void copy_to_device(void* target, const void* source, std::size_t bytes, Stream stream) override;
  void copy_to_host(void* target, const void* source, std::size_t bytes, Stream stream) override;
  void copy_rows(const cuda::RowCopy& copy, Stream stream) override;
  bool pin(void* memory, std::size_t bytes) override;
  void unpin(void* memory) noexcept override;
  void zero(void* target, std::size_t bytes, Stream stream) override;

  /// Processes share no memory here, so the first two throw DeviceError.
  cuda::IpcHandle export_memory(std::byte* memory) override;
  std::byte* import_memory(const cuda::IpcHandle& handle) override;
  void close_memory(std::byte* /*imported*/) noexcept override {}

  cuda::PoolObject* create_pool(int device) override;
  void destroy_pool(cuda::PoolObject* pool) noexcept override;
  void trim_pool(cuda::PoolObject* pool) override;
  std::byte* borrow(cuda::PoolObject* pool, std::size_t bytes, Stream stream) override;
  void give_back(std::byte* memory, Stream stream) noexcept override;

  Stream create_stream() override;
  void destroy_stream(Stream stream) noexcept override;
  void synchronize(Stream stream) override;
  cuda::EventObject* create_event() override;
  void destroy_event(cuda::EventObject* event) noexcept override;
  void record(cuda::EventObject* event, Stream stream) override;
  double seconds_between(cuda::EventObject* start, cuda::EventObject* stop) override;

  int exchange_capture_mode(int mode) noexcept override;
  bool is_capturing(Stream stream) override;
  void attach_to_graph(Stream stream, void* object, void (*release)(void*)) override;

  // What a CUDA program would do for itself.

  cuda::ContextObject* create_context(int device);
  void destroy_context(cuda::ContextObject* context);
  /// In the global mode, which forbids other threads to allocate or wait too.
  void begin_capture(Stream stream);
  /// Throws DeviceError if the capture was spoiled.
  std::shared_ptr<const Graph> end_capture(Stream stream);
  void launch_graph(const std::shared_ptr<const Graph>& graph, Stream stream);

  // What only an emulator can tell.

  /// The work on a stream that has not run yet.
  std::size_t queued(Stream stream) { return queue_of(stream)->size(); }
  int compiles() const { return compiles_; }

 protected:
  /// Throws DeviceError if the current device could not launch this.
  void check_launch(const cuda::Launch& shape, int shared_bytes, int most_threads);

 private:
  struct Context {
    int device;
    std::uint64_t id;
    bool alive = true;
  };
  struct Device {
    cuda::Limits limits;
    Context* primary = nullptr;
    std::size_t used_bytes = 0;
  };
  struct Pool {
    int device;
    std::size_t lent_bytes = 0;
    std::size_t reserved_bytes = 0;
  };

  /// The thread's contexts. It needs no destructor, since static objects use it while the process
  /// exits.
  struct ContextStack {
    std::array<Context*, 16> contexts{};
    std::size_t depth = 0;

    Context* top() const { return depth != 0 ? contexts[depth - 1] : nullptr; }
  };

  static ContextStack& context_stack();
  static Context& current();
  Device& device_at(int device) { return devices_.at(static_cast<std::size_t>(device)); }
  std::shared_ptr<Queue> queue_of(Stream stream);
  std::vector<std::shared_ptr<Queue>> all_queues();
  void drain_all() noexcept;
  /// Spoils the captures in progress, unless the thread's mode is relaxed, and says if it did.
  bool spoil_captures() noexcept;
  void forbid_in_capture(const char* action);
  void require_device_memory(const void* address, std::size_t bytes) const;
  /// Counts bytes as used, if the device has them. The caller holds the lock.
  bool reserve(int device, std::size_t bytes);

  Heap heap_;
  std::atomic<int> compiles_{0};
  std::mutex mutex_;
  /// By their handles. Those of a destroyed context are never unloaded.
  std::map<void*, std::shared_ptr<void>> modules_;
  std::vector<Device> devices_;
  std::deque<Context> contexts_;
  std::deque<Pool> pools_;
  std::map<std::byte*, Pool*> loans_;
  std::map<const void*, const void*> pinned_ends_;
  std::map<void*, std::shared_ptr<Queue>> streams_;
  std::map<std::pair<std::thread::id, int>, std::shared_ptr<Queue>> default_streams_;
};

/// Makes an emulator of these devices the process's driver.
Emulator& install_emulator(const std::vector<cuda::Limits>& devices);

}  // namespace wingbeat::emulator
