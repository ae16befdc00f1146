#include "gpu/cuda/backend.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include <wingbeat/error.hpp>

#include "gpu/cuda/abi.hpp"
#include "gpu/cuda/built_in.hpp"
#include "gpu/cuda/nvrtc.hpp"
#include "gpu/runtime/library.hpp"
#include "system/libraries.hpp"

namespace wingbeat::gpu::cuda {
namespace {

using abi::DeviceAttribute;
using abi::FunctionAttribute;

constexpr int oldest_architecture = 75;
constexpr int portable_cluster_blocks = 8;

/// The driver tells how large a cluster may be only for a given kernel.
constexpr const char* empty_kernel =
    ".version 7.8\n.target sm_90\n.address_size 64\n.visible .entry trip() { ret; }\n";

abi::Address address_of(const void* pointer) { return reinterpret_cast<abi::Address>(pointer); }

void* pointer_to(abi::Address address) { return reinterpret_cast<void*>(address); }

class CudaBackend final : public Backend {
 public:
  CudaBackend() : version_(start()) {
    try {
      nvrtc_.emplace(find_nvrtc(version_ / 1000));
    } catch (const DeviceError& error) {
      no_compiler_ = error.what();
    }
  }

  int device_count() override {
    int count = 0;
    check(cu_.cuDeviceGetCount(&count), "count the devices");
    return count;
  }

  Limits limits(int device) override {
    const auto get = [&](DeviceAttribute which) { return attribute(device, which); };
    std::array<char, 256> name{};
    check(cu_.cuDeviceGetName(name.data(), name.size() - 1, handle_of(device)), "name a device");
    Limits found;
    found.name = name.data();
    found.architecture = 10 * get(DeviceAttribute::major) + get(DeviceAttribute::minor);
    found.device = Device::cuda(device);
    found.target = "sm_" + std::to_string(found.architecture);
    if (found.architecture < oldest_architecture) {
      throw DeviceError(found.name + " is " + found.target + ", and Wingbeat needs sm_" +
                        std::to_string(oldest_architecture) + " or later");
    }
    // Before CUDA 12.3 a graph has no edge for such a launch.
    found.overlaps_launches = found.architecture >= 90 && version_ >= 12030;
    found.prefetches = found.architecture >= 90;
    found.multiprocessors = get(DeviceAttribute::multiprocessors);
    found.threads_per_block = get(DeviceAttribute::threads_per_block);
    found.threads_per_multiprocessor = get(DeviceAttribute::threads_per_multiprocessor);
    found.blocks_per_multiprocessor = get(DeviceAttribute::blocks_per_multiprocessor);
    found.registers_per_multiprocessor = get(DeviceAttribute::registers_per_multiprocessor);
    found.shared_bytes_per_block = get(DeviceAttribute::opt_in_shared_bytes);
    found.shared_bytes_per_multiprocessor = get(DeviceAttribute::shared_bytes_per_multiprocessor);
    found.reserved_shared_bytes = get(DeviceAttribute::reserved_shared_bytes);
    found.blocks_per_cluster =
        get(DeviceAttribute::has_clusters) != 0 ? portable_cluster_blocks : 1;
    found.double_slowdown = get(DeviceAttribute::double_slowdown);
    found.l2_bytes = static_cast<std::size_t>(get(DeviceAttribute::l2_bytes));
    check(cu_.cuDeviceTotalMem_v2(&found.memory_bytes, handle_of(device)), "size a device");
    // Memory moves data on both edges of its clock.
    found.bytes_per_second = 2e3 * get(DeviceAttribute::memory_clock_kilohertz) *
                             get(DeviceAttribute::memory_bus_bits) / 8;
    found.cycles_per_second = 1e3 * get(DeviceAttribute::clock_kilohertz);
    return found;
  }

  std::string compiler_identity() override { return nvrtc_ ? nvrtc_->identity() : "none"; }
  std::string compile(const std::string& text, int architecture,
                      const std::atomic<bool>& stop) override {
    if (!nvrtc_) throw DeviceError(no_compiler_);
    return nvrtc_->compile(text, architecture, {}, &stop).image;
  }
  std::string_view built_in(const std::string& name) override { return built_in_kernel(name); }

  ContextObject* current_context(int device) override {
    ContextObject* context = nullptr;
    int current = -1;
    check(cu_.cuCtxGetCurrent(&context), "find the current context");
    if (context == nullptr || cu_.cuCtxGetDevice(&current) != abi::success) return nullptr;
    return current == handle_of(device) ? context : nullptr;
  }
  ContextObject* retain_primary_context(int device) override {
    ContextObject* context = nullptr;
    check(cu_.cuDevicePrimaryCtxRetain(&context, handle_of(device)), "start a context");
    return context;
  }
  std::optional<std::uint64_t> context_id(ContextObject* context) noexcept override {
    // Asking with no context current would be an error in the log of a user's sanitizer.
    if (context == nullptr) cu_.cuCtxGetCurrent(&context);
    unsigned long long id = 0;
    if (context == nullptr || cu_.cuCtxGetId(context, &id) != abi::success) return std::nullopt;
    return id + 1;
  }
  void push_context(ContextObject* context) override {
    check(cu_.cuCtxPushCurrent_v2(context), "enter a context");
  }
  void pop_context() noexcept override {
    ContextObject* popped = nullptr;
    cu_.cuCtxPopCurrent_v2(&popped);
  }

  LoadedKernel load(const std::string& image, int shared_bytes, const Limits& limits) override {
    void* module = nullptr;
    check(cu_.cuModuleLoadData(&module, image.c_str()), "load a kernel");
    LoadedKernel kernel{{nullptr, [this, module] { cu_.cuModuleUnload(module); }}};
    void*& function = kernel.function.handle;
    try {
      // Where modules load lazily, this call is what loads the function.
      check(cu_.cuModuleGetFunction(&function, module, "trip"), "find a kernel");
      check(cu_.cuFuncSetAttribute(function, FunctionAttribute::dynamic_shared_bytes, shared_bytes),
            "give a kernel its shared memory");
      if (limits.blocks_per_cluster > 1) {
        // It only lifts a check. Where it is refused, so is the launch of such a cluster.
        cu_.cuFuncSetAttribute(function, FunctionAttribute::allow_non_portable_clusters, 1);
      }
      kernel.registers = attribute(function, FunctionAttribute::registers);
      kernel.local_bytes = attribute(function, FunctionAttribute::local_bytes);
    } catch (...) {
      kernel.function.release();
      throw;
    }
    return kernel;
  }

  int largest_cluster(const Limits& limits) override {
    Resource probe;
    try {
      probe = load(empty_kernel, limits.shared_bytes_per_block, limits).function;
    } catch (const DeviceError&) {  // The driver's own compiler is absent, or is turned off.
      return limits.blocks_per_cluster;
    }
    const abi::LaunchConfig config{{static_cast<unsigned>(limits.blocks_per_cluster), 1, 1},
                                   {static_cast<unsigned>(limits.threads_per_block), 1, 1},
                                   static_cast<unsigned>(limits.shared_bytes_per_block),
                                   nullptr,
                                   nullptr,
                                   0};
    int blocks = 1;
    const abi::Result result =
        cu_.cuOccupancyMaxPotentialClusterSize(&blocks, probe.handle, &config);
    probe.release();
    check(result, "say how large a cluster may be");
    return std::clamp(blocks, 1, limits.blocks_per_cluster);
  }

  void launch(void* function, const Launch& launch, const void* arguments, std::size_t /*bytes*/,
              Stream stream) override {
    if (launch.blocks > std::numeric_limits<int>::max()) fail_launch(launch, "too many blocks");
    std::array<abi::LaunchAttribute, 2> attributes{};
    unsigned count = 0;
    if (launch.cluster > 1) {
      attributes[count++] = {abi::LaunchAttributeId::cluster_dimension,
                             {static_cast<unsigned>(launch.cluster), 1, 1}};
    }
    if (launch.overlaps_previous) {
      attributes[count++] = {abi::LaunchAttributeId::programmatic_serialization, {1}};
    }
    const abi::LaunchConfig config{
        {static_cast<unsigned>(launch.blocks), 1, 1}, {static_cast<unsigned>(launch.threads), 1, 1},
        static_cast<unsigned>(launch.shared_bytes),   stream.handle(),
        count != 0 ? attributes.data() : nullptr,     count};
    void* parameter = const_cast<void*>(arguments);
    const abi::Result result = cu_.cuLaunchKernelEx(&config, function, &parameter, nullptr);
    if (result == abi::out_of_memory) fail(result, "launch a kernel");
    if (result != abi::success) fail_launch(launch, describe(result));
  }

  Resource allocate(std::size_t bytes) override {
    abi::Address address = 0;
    const abi::Result result = cu_.cuMemAlloc_v2(&address, bytes);
    if (result == abi::out_of_memory) return {};
    check(result, "allocate memory");
    return {pointer_to(address), [this, address] { cu_.cuMemFree_v2(address); }};
  }
  std::size_t free_bytes() override {
    std::size_t available = 0;
    std::size_t total = 0;
    check(cu_.cuMemGetInfo_v2(&available, &total), "measure free memory");
    return available;
  }
  Residence residence(const void* address) override {
    std::array names{abi::PointerAttribute::memory_type, abi::PointerAttribute::is_managed,
                     abi::PointerAttribute::device};
    unsigned type = 0;
    unsigned managed = 0;
    int device = 0;
    std::array<void*, names.size()> values{&type, &managed, &device};
    // For an address that it does not know, the driver succeeds and gives type 0.
    check(
        cu_.cuPointerGetAttributes(names.size(), names.data(), values.data(), address_of(address)),
        "look up an address");
    if (type == 0) return {};
    if (managed != 0) return {Residence::Kind::managed, device};
    return {type == abi::host_memory_type ? Residence::Kind::pinned : Residence::Kind::device,
            device};
  }
  void copy(const Copy& copy, Stream stream) override {
    const char* action = copy.to_device ? "copy to the device" : "copy to the host";
    if (copy.rows == 1) {
      check(copy.to_device ? cu_.cuMemcpyHtoDAsync_v2(address_of(copy.target), copy.source,
                                                      copy.row_bytes, stream.handle())
                           : cu_.cuMemcpyDtoHAsync_v2(copy.target, address_of(copy.source),
                                                      copy.row_bytes, stream.handle()),
            action);
      return;
    }
    // The driver reads only the address that goes with the type of memory.
    const auto end = [](const void* address, std::size_t pitch, bool on_device) {
      return abi::CopyEnd{
          .memory_type = on_device ? abi::device_memory_type : abi::host_memory_type,
          .host = const_cast<void*>(address),
          .device = address_of(address),
          .pitch = pitch};
    };
    const abi::Copy2d rows{end(copy.source, copy.source_pitch, !copy.to_device),
                           end(copy.target, copy.target_pitch, copy.to_device), copy.row_bytes,
                           copy.rows};
    check(cu_.cuMemcpy2DAsync_v2(&rows, stream.handle()), action);
  }
  void zero(void* target, std::size_t bytes, Stream stream) override {
    check(cu_.cuMemsetD8Async(address_of(target), 0, bytes, stream.handle()), "clear memory");
  }

  Resource create_stream() override {
    void* stream = nullptr;
    check(cu_.cuStreamCreate(&stream, abi::non_blocking_stream), "create a stream");
    return {stream, [this, stream] { cu_.cuStreamDestroy_v2(stream); }};
  }
  void synchronize(Stream stream) override {
    check(cu_.cuStreamSynchronize(stream.handle()), "finish a stream's work");
  }
  Resource record(Stream stream) override {
    void* event = nullptr;
    check(cu_.cuEventCreate(&event, 0), "create an event");
    const abi::Result result = cu_.cuEventRecord(event, stream.handle());
    if (result != abi::success) cu_.cuEventDestroy_v2(event);
    check(result, "record an event");
    return {event, [this, event] { cu_.cuEventDestroy_v2(event); }};
  }
  double seconds_between(void* start, void* stop) override {
    float milliseconds = 0;
    check(cu_.cuEventSynchronize(stop), "wait for an event");
    check(cu_.cuEventElapsedTime(&milliseconds, start, stop), "time two events");
    return 1e-3 * milliseconds;
  }

  Resource pin(void* memory, std::size_t bytes) override {
    if (cu_.cuMemHostRegister_v2(memory, bytes, 0) != abi::success) return {};
    return {memory, [this, memory] { cu_.cuMemHostUnregister(memory); }};
  }
  IpcHandle export_memory(void* memory) override {
    IpcHandle handle{};
    check(cu_.cuIpcGetMemHandle(&handle, address_of(memory)), "share memory with other processes");
    return handle;
  }
  Resource import_memory(const IpcHandle& handle) override {
    abi::Address address = 0;
    check(cu_.cuIpcOpenMemHandle_v2(&address, handle, abi::ipc_enable_peer_access),
          "reach another process's memory");
    return {pointer_to(address), [this, address] { cu_.cuIpcCloseMemHandle(address); }};
  }

  Resource create_pool(int device) override {
    if (attribute(device, DeviceAttribute::has_pools) == 0) return {};
    const abi::PoolProperties properties{.device = device};
    void* pool = nullptr;
    // A pool reserves addresses, which a limit on virtual memory may refuse.
    if (cu_.cuMemPoolCreate(&pool, &properties) != abi::success) return {};
    return {pool, [this, pool] { cu_.cuMemPoolDestroy(pool); }};
  }
  void limit_pool(void* pool, std::size_t bytes) override {
    std::uint64_t threshold = bytes;
    check(cu_.cuMemPoolSetAttribute(pool, abi::pool_release_threshold, &threshold), "limit a pool");
    check(cu_.cuMemPoolTrimTo(pool, bytes), "trim a pool");
  }
  Resource borrow(void* pool, std::size_t bytes, Stream stream) override {
    abi::Address address = 0;
    const abi::Result result = cu_.cuMemAllocFromPoolAsync(&address, bytes, pool, stream.handle());
    if (result == abi::out_of_memory) return {};
    check(result, "allocate workspace");
    return {pointer_to(address), [=, this] { cu_.cuMemFreeAsync(address, stream.handle()); }};
  }

  int exchange_capture_mode(int mode) noexcept override {
    cu_.cuThreadExchangeStreamCaptureMode(&mode);
    return mode;
  }
  bool is_capturing(Stream stream) override {
    int status = abi::not_capturing;
    check(cu_.cuStreamIsCapturing(stream.handle(), &status), "query a stream");
    return status != abi::not_capturing;
  }
  void attach_to_graph(Stream stream, void* object, void (*release)(void*)) override {
    void* owner = nullptr;
    abi::Result result =
        cu_.cuUserObjectCreate(&owner, object, release, 1, abi::user_object_no_destructor_sync);
    if (result != abi::success) {
      release(object);
      fail(result, "attach a plan to a graph");
    }
    int status = abi::not_capturing;
    std::uint64_t id = 0;
    void* graph = nullptr;
    result = cu_.cuStreamGetCaptureInfo_v2(stream.handle(), &status, &id, &graph, nullptr, nullptr);
    if (result == abi::success) {
      result = cu_.cuGraphRetainUserObject(graph, owner, 1, abi::graph_user_object_move);
    }
    if (result != abi::success) {
      cu_.cuUserObjectRelease(owner, 1);
      fail(result, "attach a plan to a graph");
    }
  }

 private:
  /// Fills `cu_` and starts the driver. Returns its version: 12040 for CUDA 12.4.
  int start() {
    const Library library(system::cuda_driver_name(), "no NVIDIA driver was found");
#define WINGBEAT_BIND(name, ...) library.bind(cu_.name, #name);
    WINGBEAT_CUDA_FUNCTIONS(WINGBEAT_BIND)
#undef WINGBEAT_BIND
    const abi::Result result = cu_.cuInit(0);
    if (result == abi::no_device) throw DeviceError("the NVIDIA driver sees no GPU");
    check(result, "start");
    int version = 0;
    check(cu_.cuDriverGetVersion(&version), "give its version");
    return version;
  }

  int handle_of(int device) const {
    int handle = 0;
    check(cu_.cuDeviceGet(&handle, device), "find a device");
    return handle;
  }
  int attribute(int device, DeviceAttribute which) const {
    int value = 0;
    check(cu_.cuDeviceGetAttribute(&value, which, handle_of(device)), "describe a device");
    return value;
  }
  int attribute(void* function, FunctionAttribute which) const {
    int value = 0;
    check(cu_.cuFuncGetAttribute(&value, which, function), "describe a kernel");
    return value;
  }

  std::string describe(abi::Result result) const {
    const char* name = nullptr;
    const char* meaning = nullptr;
    cu_.cuGetErrorName(result, &name);
    cu_.cuGetErrorString(result, &meaning);
    if (name == nullptr || meaning == nullptr) return "error " + std::to_string(result);
    return std::string(meaning) + " (" + name + ")";
  }
  void check(abi::Result result, const char* action) const {
    if (result != abi::success) fail(result, action);
  }
  [[noreturn]] void fail(abi::Result result, const char* action) const {
    const std::string message = std::string("CUDA could not ") + action + ": " + describe(result);
    if (result == abi::out_of_memory) throw OutOfMemory(message);
    throw DeviceError(message);
  }
  [[noreturn]] static void fail_launch(const Launch& launch, const std::string& reason) {
    throw DeviceError("CUDA could not launch " + std::to_string(launch.blocks) + " blocks of " +
                      std::to_string(launch.threads) + " threads and " +
                      std::to_string(launch.shared_bytes) + " shared bytes, in clusters of " +
                      std::to_string(launch.cluster) + ": " + reason);
  }

  abi::Functions cu_;
  int version_;
  std::optional<Nvrtc> nvrtc_;
  /// Why there is none.
  std::string no_compiler_;
};

}  // namespace

std::unique_ptr<Backend> open_backend() { return std::make_unique<CudaBackend>(); }

}  // namespace wingbeat::gpu::cuda
