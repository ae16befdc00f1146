#include "gpu/hip/backend.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <utility>
#include <vector>

#include <wingbeat/error.hpp>

#include "core/text.hpp"
#include "gpu/hip/rocm.hpp"

namespace wingbeat::gpu::hip {
namespace {

using abi::DeviceAttribute;
using Compile = std::function<std::string(const std::string&, int)>;

/// Before ROCm 6.2, a graph's executable did not keep what was attached to the graph.
constexpr int oldest_version = 60'200'000;

/// The runtime may be gone before static objects that hold plans are.
std::atomic<bool> has_shut_down{false};

/// The devices that were current outside this thread's scopes. It needs no destructor, since
/// static objects use it while the process exits.
struct DeviceStack {
  std::array<int, 16> devices;
  std::size_t depth;
};
thread_local DeviceStack outer_devices;

class HipBackend final : public Backend {
 public:
  HipBackend(const abi::Runtime& runtime, std::string compiler_identity, Compile compile)
      : hip_(runtime), identity_(std::move(compiler_identity)), compile_(std::move(compile)) {
    int count = 0;
    const abi::Result result = hip_.hipGetDeviceCount(&count);
    if (result == abi::no_device) {
      throw DeviceError(
          "AMD's HIP runtime sees no GPU; it needs the amdgpu driver, and access to /dev/kfd");
    }
    check(result, "count the devices");
    int version = 0;
    check(hip_.hipRuntimeGetVersion(&version), "give its version");
    if (version < oldest_version) {
      throw DeviceError(core::concat("AMD's HIP runtime is of ROCm ", version / 10'000'000, ".",
                                     version / 100'000 % 100, ", and Wingbeat needs 6.2 or later"));
    }
    for (int device = 0; device < count; ++device) devices_.push_back(device);
    // This comes after the runtime's own handlers, and so runs before them.
    std::atexit([] { has_shut_down = true; });
  }

  int device_count() override { return static_cast<int>(devices_.size()); }

  Limits limits(int device) override {
    const auto get = [&](DeviceAttribute which) { return attribute(device, which); };
    abi::DeviceProperties properties{};
    check(hip_.hipGetDevicePropertiesR0600(&properties, device), "describe a device");
    Limits found;
    found.name = properties.name.data();
    found.device = Device::hip(device);
    std::from_chars(&properties.architecture[3], &properties.architecture.back(),
                    found.architecture, 16);
    if (found.architecture < 0x900) {
      throw DeviceError(core::concat(found.name, " is ", properties.architecture.data(),
                                     ", and Wingbeat needs gfx900 or later"));
    }
    found.target = target_of(found.architecture);
    found.warp_lanes = get(DeviceAttribute::wavefront_lanes);
    found.multiprocessors = get(DeviceAttribute::multiprocessors);
    found.threads_per_block = get(DeviceAttribute::threads_per_block);
    found.threads_per_multiprocessor = get(DeviceAttribute::threads_per_multiprocessor);
    // HIP reports how many of the largest blocks fit. The hardware has at least 16 barriers.
    found.blocks_per_multiprocessor = 16;
    // ROCm 6.3 reports the registers that one wavefront on each SIMD could name. From gfx90a on,
    // but for the APU gfx90c, there are at least twice as many.
    const bool has_more = found.architecture >= 0x90a && found.architecture != 0x90c;
    found.registers_per_multiprocessor =
        std::max(get(DeviceAttribute::registers_per_multiprocessor), has_more ? 131072 : 65536);
    // Larger primes spill from a thread's 256 registers.
    found.largest_radix = 32;
    found.shared_bytes_per_block = get(DeviceAttribute::shared_bytes_per_block);
    found.shared_bytes_per_multiprocessor = found.shared_bytes_per_block;
    // HIP does not report this. Wavefronts of 64 mark the GPUs that are built for doubles.
    found.double_slowdown = found.warp_lanes == 64 ? 2 : 32;
    found.l2_bytes = static_cast<std::size_t>(get(DeviceAttribute::l2_bytes));
    // Each die of a gfx940 or its successors has an L2 of its own.
    found.shares_l2 = found.architecture < 0x940 || found.architecture >= 0x1000;
    found.memory_bytes = properties.memory_bytes;
    // Memory moves data on both edges of its clock.
    found.bytes_per_second = 2e3 * get(DeviceAttribute::memory_clock_kilohertz) *
                             get(DeviceAttribute::memory_bus_bits) / 8;
    found.cycles_per_second = 1e3 * get(DeviceAttribute::clock_kilohertz);
    // A virtual machine may hide the clocks, and the cost model divides by them.
    if (found.bytes_per_second <= 0) found.bytes_per_second = 1e10 * found.multiprocessors;
    if (found.cycles_per_second <= 0) found.cycles_per_second = 2e9;
    return found;
  }

  std::string compiler_identity() override { return identity_; }
  std::string compile(const std::string& text, int architecture,
                      const std::atomic<bool>& /*stop*/) override {
    return compile_(text, architecture);
  }

  ContextObject* current_context(int device) override {
    return current_device() == device ? retain_primary_context(device) : nullptr;
  }
  ContextObject* retain_primary_context(int device) override {
    return reinterpret_cast<ContextObject*>(&devices_.at(static_cast<std::size_t>(device)));
  }
  std::optional<std::uint64_t> context_id(ContextObject* context) noexcept override {
    if (has_shut_down) return std::nullopt;
    const int device = context != nullptr ? device_of(context) : current_device();
    if (device < 0) return std::nullopt;
    // Far from the numbers of the other back ends.
    return (static_cast<std::uint64_t>(Device::Type::hip) << 56U) + static_cast<unsigned>(device);
  }
  void push_context(ContextObject* context) override {
    outer_devices.devices.at(outer_devices.depth) = current_device();
    check(hip_.hipSetDevice(device_of(context)), "select a device");
    ++outer_devices.depth;
  }
  void pop_context() noexcept override {
    worked(hip_.hipSetDevice(outer_devices.devices[--outer_devices.depth]));
  }

  LoadedKernel load(const std::string& image, int /*shared_bytes*/,
                    const Limits& /*limits*/) override {
    // The runtime does not promise to copy it.
    const auto kept = std::make_shared<const std::string>(image);
    void* module = nullptr;
    check(hip_.hipModuleLoadData(&module, kept->data()), "load a kernel");
    const auto unload = [this, module, kept] {
      worked(hip_.hipDeviceSynchronize());
      worked(hip_.hipModuleUnload(module));
    };
    LoadedKernel kernel{{nullptr, unload}};
    void*& function = kernel.function.handle;
    try {
      check(hip_.hipModuleGetFunction(&function, module, "trip"), "find a kernel");
      kernel.registers = attribute(function, abi::FunctionAttribute::registers);
      kernel.local_bytes = attribute(function, abi::FunctionAttribute::local_bytes);
    } catch (...) {
      unload();
      throw;
    }
    return kernel;
  }

  void launch(void* function, const Launch& launch, const void* arguments, std::size_t /*bytes*/,
              Stream stream) override {
    const auto action = [&] {
      return core::concat("launch ", launch.blocks, " blocks of ", launch.threads, " threads and ",
                          launch.shared_bytes, " shared bytes");
    };
    if (launch.cluster != 1) throw DeviceError("HIP could not " + action() + " in clusters");
    if (launch.blocks > std::numeric_limits<unsigned>::max() / launch.threads) {
      throw DeviceError("HIP could not " + action() + ": 2^32 threads are too many; use a " +
                        "smaller batch");
    }
    void* parameter = const_cast<void*>(arguments);
    const abi::Result result = hip_.hipModuleLaunchKernel(
        function, static_cast<unsigned>(launch.blocks), 1, 1, static_cast<unsigned>(launch.threads),
        1, 1, static_cast<unsigned>(launch.shared_bytes), stream.handle(), &parameter, nullptr);
    if (result != abi::success) check(result, action().c_str());
  }

  Resource allocate(std::size_t bytes) override {
    void* memory = nullptr;
    if (!had_room(hip_.hipMalloc(&memory, bytes), "allocate memory")) return {};
    return {memory, [this, memory] { worked(hip_.hipFree(memory)); }};
  }
  std::size_t free_bytes() override {
    std::size_t available = 0;
    std::size_t total = 0;
    check(hip_.hipMemGetInfo(&available, &total), "measure free memory");
    return available;
  }
  Residence residence(const void* address) override {
    abi::PointerAttributes found{};
    if (!worked(hip_.hipPointerGetAttributes(&found, address))) return {};
    switch (found.type) {
      case abi::MemoryType::host:
        return {Residence::Kind::pinned, found.device};
      case abi::MemoryType::device:
        return {Residence::Kind::device, found.device};
      case abi::MemoryType::managed:
        return {Residence::Kind::managed, found.device};
      default:
        return {};
    }
  }
  void copy(const Copy& copy, Stream stream) override {
    const auto kind = copy.to_device ? abi::CopyKind::to_device : abi::CopyKind::to_host;
    check(
        copy.rows == 1
            ? hip_.hipMemcpyAsync(copy.target, copy.source, copy.row_bytes, kind, stream.handle())
            : hip_.hipMemcpy2DAsync(copy.target, copy.target_pitch, copy.source, copy.source_pitch,
                                    copy.row_bytes, copy.rows, kind, stream.handle()),
        copy.to_device ? "copy to the device" : "copy to the host");
  }
  void zero(void* target, std::size_t bytes, Stream stream) override {
    check(hip_.hipMemsetAsync(target, 0, bytes, stream.handle()), "clear memory");
  }

  Resource create_stream() override {
    void* stream = nullptr;
    check(hip_.hipStreamCreateWithFlags(&stream, abi::non_blocking_stream), "create a stream");
    return {stream, [this, stream] { worked(hip_.hipStreamDestroy(stream)); }};
  }
  void synchronize(Stream stream) override {
    check(hip_.hipStreamSynchronize(stream.handle()), "finish a stream's work");
  }
  Resource record(Stream stream) override {
    void* event = nullptr;
    check(hip_.hipEventCreate(&event), "create an event");
    const abi::Result result = hip_.hipEventRecord(event, stream.handle());
    if (result != abi::success) hip_.hipEventDestroy(event);
    check(result, "record an event");
    return {event, [this, event] { worked(hip_.hipEventDestroy(event)); }};
  }
  double seconds_between(void* start, void* stop) override {
    float milliseconds = 0;
    check(hip_.hipEventSynchronize(stop), "wait for an event");
    check(hip_.hipEventElapsedTime(&milliseconds, start, stop), "time two events");
    return 1e-3 * milliseconds;
  }

  Resource pin(void* memory, std::size_t bytes) override {
    if (!worked(hip_.hipHostRegister(memory, bytes, 0))) return {};
    return {memory, [this, memory] { worked(hip_.hipHostUnregister(memory)); }};
  }
  IpcHandle export_memory(void* memory) override {
    IpcHandle handle{};
    check(hip_.hipIpcGetMemHandle(&handle, memory), "share memory with other processes");
    return handle;
  }
  Resource import_memory(const IpcHandle& handle) override {
    void* memory = nullptr;
    check(hip_.hipIpcOpenMemHandle(&memory, handle, abi::ipc_enable_peer_access),
          "reach another process's memory");
    return {memory, [this, memory] { worked(hip_.hipIpcCloseMemHandle(memory)); }};
  }

  Resource create_pool(int device) override {
    if (attribute(device, DeviceAttribute::has_pools) == 0) return {};
    const abi::PoolProperties properties{.device = device};
    void* pool = nullptr;
    if (!worked(hip_.hipMemPoolCreate(&pool, &properties))) return {};
    return {pool, [this, pool] {
              if (!has_shut_down) worked(hip_.hipMemPoolDestroy(pool));
            }};
  }
  void limit_pool(void* pool, std::size_t bytes) override {
    std::uint64_t threshold = bytes;
    check(hip_.hipMemPoolSetAttribute(pool, abi::pool_release_threshold, &threshold),
          "limit a pool");
    check(hip_.hipMemPoolTrimTo(pool, bytes), "trim a pool");
  }
  Resource borrow(void* pool, std::size_t bytes, Stream stream) override {
    void* memory = nullptr;
    const abi::Result result = hip_.hipMallocFromPoolAsync(&memory, bytes, pool, stream.handle());
    if (!had_room(result, "allocate workspace")) return {};
    return {memory, [=, this] { worked(hip_.hipFreeAsync(memory, stream.handle())); }};
  }

  int exchange_capture_mode(int mode) noexcept override {
    worked(hip_.hipThreadExchangeStreamCaptureMode(&mode));
    return mode;
  }
  bool is_capturing(Stream stream) override {
    int status = abi::not_capturing;
    check(hip_.hipStreamIsCapturing(stream.handle(), &status), "query a stream");
    return status != abi::not_capturing;
  }
  void attach_to_graph(Stream stream, void* object, void (*release)(void*)) override {
    void* owner = nullptr;
    abi::Result result =
        hip_.hipUserObjectCreate(&owner, object, release, 1, abi::user_object_no_destructor_sync);
    if (result != abi::success) release(object);
    check(result, "attach a plan to a graph");
    int status = abi::not_capturing;
    unsigned long long id = 0;
    void* graph = nullptr;
    void** nodes = nullptr;
    std::size_t count = 0;
    result = hip_.hipStreamGetCaptureInfo_v2(stream.handle(), &status, &id, &graph, &nodes, &count);
    if (result == abi::success) {
      result = hip_.hipGraphRetainUserObject(graph, owner, 1, abi::graph_user_object_move);
    }
    if (result != abi::success) hip_.hipUserObjectRelease(owner, 1);
    check(result, "attach a plan to a graph");
  }

 private:
  static int device_of(ContextObject* context) { return *reinterpret_cast<int*>(context); }
  /// -1 if the runtime has failed.
  int current_device() const noexcept {
    int device = -1;
    return worked(hip_.hipGetDevice(&device)) ? device : -1;
  }
  int attribute(int device, DeviceAttribute which) const {
    int value = 0;
    check(hip_.hipDeviceGetAttribute(&value, which, device), "describe a device");
    return value;
  }
  int attribute(void* function, abi::FunctionAttribute which) const {
    int value = 0;
    check(hip_.hipFuncGetAttribute(&value, which, function), "describe a kernel");
    return value;
  }

  /// Clears a failure, which the caller's next `hipGetLastError` would take for its own.
  bool worked(abi::Result result) const noexcept {
    if (result != abi::success) hip_.hipGetLastError();
    return result == abi::success;
  }
  void check(abi::Result result, const char* action) const {
    if (worked(result)) return;
    const std::string message = core::concat(
        "HIP could not ", action, ": ", hip_.hipGetErrorString(result), " (error ", result, ")");
    if (result == abi::out_of_memory) throw OutOfMemory(message);
    throw DeviceError(message);
  }
  bool had_room(abi::Result result, const char* action) const {
    if (result != abi::out_of_memory) check(result, action);
    return worked(result);
  }

  abi::Runtime hip_;
  std::string identity_;
  Compile compile_;
  /// HIP has no contexts, but a current device. The address of each one's number stands for one.
  std::vector<int> devices_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const abi::Runtime& runtime, std::string compiler_identity,
                                      Compile compile) {
  return std::make_unique<HipBackend>(runtime, std::move(compiler_identity), std::move(compile));
}

std::unique_ptr<Backend> open_backend() {
  const std::string path = find_runtime();
  const abi::Runtime runtime = bind_runtime(path);
  const Hiprtc hiprtc(path);
  return make_backend(runtime, hiprtc.identity(), std::bind_front(&Hiprtc::compile, hiprtc));
}

}  // namespace wingbeat::gpu::hip
