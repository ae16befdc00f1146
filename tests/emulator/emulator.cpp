// The emulator's devices, contexts, kernels and memory. Its streams are in emulator_streams.cpp.

#include "emulator/emulator.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include <wingbeat/error.hpp>

#include "core/text.hpp"
#include "emulator/grid.hpp"
#include "emulator/hip_runtime.hpp"
#include "emulator/host_compiler.hpp"
#include "gpu/gpu.hpp"
#include "gpu/runtime/disk_cache.hpp"

namespace wingbeat::emulator {
namespace {

struct Module {
  HostKernel kernel;
  std::uint64_t context;
  int shared_bytes;
  /// Each launch starts its blocks and threads in the other order from the last.
  std::atomic<unsigned> launches{0};
};

/// Work in a queue or a graph holds a module weakly, and so notices if it is unloaded too soon.
using ModuleHandle = std::shared_ptr<Module>;

template <class... Pieces>
[[noreturn]] void fail(const Pieces&... pieces) {
  throw DeviceError(core::concat("emulator: ", pieces...));
}

}  // namespace

Emulator::Emulator(const std::vector<gpu::Limits>& devices) {
  for (gpu::Limits each : devices) {
    each.device =
        wingbeat::Device::parse(core::concat(each.interface_name(), ":", devices_.size()));
    devices_.push_back({each});
  }
}

std::string Emulator::compiler_identity() { return host_compiler_identity(); }

std::string Emulator::compile(const std::string& text, int /*architecture*/,
                              const std::atomic<bool>& /*stop*/) {
  ++compiles_;
  // The library keeps an image for each architecture, and here they are all the same.
  const gpu::DiskCache cache = gpu::DiskCache::of_user();
  const std::string key = host_compiler_identity() + "\n" + text;
  if (const std::optional<std::string> kept = cache.find(key)) return *kept;
  std::string image = compile_for_host(text);
  cache.store(key, image);
  return image;
}

Emulator::ContextStack& Emulator::context_stack() {
  thread_local ContextStack stack;
  return stack;
}

Emulator::Context& Emulator::current() {
  Context* context = context_stack().top();
  if (context == nullptr || !context->alive) fail("no context is current");
  return *context;
}

gpu::ContextObject* Emulator::current_context(int device) {
  if (!context_id(nullptr) || current().device != device) return nullptr;
  return reinterpret_cast<gpu::ContextObject*>(&current());
}

gpu::ContextObject* Emulator::retain_primary_context(int device) {
  const std::scoped_lock lock(mutex_);
  Context*& primary = device_at(device).primary;
  if (primary == nullptr || !primary->alive) {
    primary = &contexts_.emplace_back(Context{device, contexts_.size() + 1});
  }
  return reinterpret_cast<gpu::ContextObject*>(primary);
}

gpu::ContextObject* Emulator::create_context(int device) {
  const std::scoped_lock lock(mutex_);
  return reinterpret_cast<gpu::ContextObject*>(
      &contexts_.emplace_back(Context{device, contexts_.size() + 1}));
}

void Emulator::destroy_context(gpu::ContextObject* context) {
  drain_all();
  reinterpret_cast<Context*>(context)->alive = false;
}

std::optional<std::uint64_t> Emulator::context_id(gpu::ContextObject* context) noexcept {
  const auto* found = reinterpret_cast<Context*>(context);
  if (found == nullptr) found = context_stack().top();
  if (found == nullptr || !found->alive) return std::nullopt;
  return found->id;
}

void Emulator::push_context(gpu::ContextObject* context) {
  ContextStack& stack = context_stack();
  stack.contexts.at(stack.depth++) = reinterpret_cast<Context*>(context);
}

void Emulator::pop_context() noexcept { --context_stack().depth; }

gpu::LoadedKernel Emulator::load(const std::string& image, int shared_bytes,
                                 const gpu::Limits& limits) {
  forbid_in_capture("load a kernel");
  if (shared_bytes < 0 || shared_bytes > limits.shared_bytes_per_block) {
    fail("a kernel asks for ", shared_bytes, " shared bytes, of ", limits.shared_bytes_per_block);
  }
  auto owner =
      std::make_shared<ModuleHandle>(new Module{HostKernel(image), current().id, shared_bytes});
  ModuleHandle* handle = owner.get();
  const std::scoped_lock lock(mutex_);
  modules_[handle] = std::move(owner);
  const auto unload = [this, handle] {
    spoil_captures();
    drain_all();
    const std::scoped_lock unloading(mutex_);
    modules_.erase(handle);
  };
  return {.function = {handle, unload}, .registers = 32};
}

int Emulator::largest_cluster(const gpu::Limits& limits) {
  return room_ > 0 ? std::min(room_.load(), limits.blocks_per_cluster) : limits.blocks_per_cluster;
}

void Emulator::check_launch(const gpu::Launch& shape, int shared_bytes, int most_threads) {
  const gpu::Limits& limits = device_at(current().device).limits;
  const auto require = [](const char* what, std::int64_t value, int least, int most) {
    if (value < least || value > most) {
      fail("a launch has ", value, " ", what, "; the limits are ", least, " and ", most);
    }
  };
  require("blocks", shape.blocks, 1, std::numeric_limits<int>::max());
  require("threads", shape.threads, 1, std::min(limits.threads_per_block, most_threads));
  require("shared bytes", shape.shared_bytes, 0, shared_bytes);
  // Of these architectures, a whole sm_90 alone has clusters past the portable size.
  require(
      "blocks in a cluster", shape.cluster, 1,
      limits.architecture == 90 && room_ == 0 ? most_blocks_in_cluster : largest_cluster(limits));
  if (shape.blocks % shape.cluster != 0) {
    fail("a launch has ", shape.blocks, " blocks, in clusters of ", shape.cluster);
  }
  if (shape.overlaps_previous && !limits.overlaps_launches) fail("launches overlap from sm_90 on");
}

std::size_t Emulator::argument_bytes(void* function) {
  return (*static_cast<ModuleHandle*>(function))->kernel.entry().argument_bytes;
}

void Emulator::launch(void* function, const gpu::Launch& shape, const void* arguments,
                      std::size_t bytes, Stream stream) {
  const ModuleHandle& module = *static_cast<ModuleHandle*>(function);
  const Entry& entry = module->kernel.entry();
  if (module->context != current().id) fail("a kernel is launched outside its context");
  check_launch(shape, module->shared_bytes, entry.most_threads);
  constexpr std::size_t most_argument_bytes = 4096;
  if (bytes != entry.argument_bytes || bytes > most_argument_bytes) {
    fail("a kernel that takes ", entry.argument_bytes, " bytes is given ", bytes);
  }
  const auto* first = static_cast<const std::byte*>(arguments);
  const auto lanes = static_cast<unsigned>(device_at(current().device).limits.warp_lanes);
  queue_of(stream)->push(
      [this, shape, lanes, copy = std::vector(first, first + bytes), weak = std::weak_ptr(module)] {
        const ModuleHandle loaded = weak.lock();
        if (!loaded) fail("a kernel was unloaded before it ran");
        run_grid({loaded->kernel.entry(), shape, lanes, copy.data(), loaded->launches++ % 2 != 0,
                  [this](const void* address) { return heap_.locate(address); }});
        heap_.check_margins();
      });
}

bool Emulator::reserve(int device, std::size_t bytes) {
  Device& found = device_at(device);
  if (bytes > found.limits.memory_bytes - found.used_bytes) return false;
  found.used_bytes += bytes;
  return true;
}

gpu::Resource Emulator::allocate(std::size_t bytes) {
  forbid_in_capture("allocate");
  if (bytes == 0) fail("an allocation of no bytes");
  const std::scoped_lock lock(mutex_);
  if (!reserve(current().device, bytes)) return {};
  std::byte* memory = heap_.allocate(current().device, bytes);
  return {memory, [this, memory] { free(memory); }};
}

void Emulator::free(void* memory) {
  spoil_captures();
  drain_all();
  const std::scoped_lock lock(mutex_);
  if (const auto owner = heap_.owner_of(memory, 1)) {
    device_at(owner->device).used_bytes -= owner->bytes;
  }
  heap_.free(static_cast<std::byte*>(memory));
}

std::size_t Emulator::free_bytes() {
  const std::scoped_lock lock(mutex_);
  const Device& device = device_at(current().device);
  return device.limits.memory_bytes - device.used_bytes;
}

gpu::Residence Emulator::residence(const void* address) {
  const auto owner = heap_.owner_of(address, 1);
  if (owner) return {gpu::Residence::Kind::device, owner->device};
  const std::scoped_lock lock(mutex_);
  const auto next = pinned_ends_.upper_bound(address);
  if (next == pinned_ends_.begin() || address >= std::prev(next)->second) return {};
  return {gpu::Residence::Kind::pinned};
}

void Emulator::require_device_memory(const void* address, std::size_t bytes) const {
  if (!heap_.owner_of(address, bytes)) fail(bytes, " bytes do not fit at ", heap_.locate(address));
}

void Emulator::copy(const gpu::Copy& copy, Stream stream) {
  for (const std::size_t pitch : {copy.target_pitch, copy.source_pitch}) {
    if (copy.rows > 1 && (pitch < copy.row_bytes || pitch > gpu::Copy::widest_pitch)) {
      fail("rows of ", copy.row_bytes, " bytes have a pitch of ", pitch);
    }
  }
  const auto reach = [&](std::size_t pitch) { return (copy.rows - 1) * pitch + copy.row_bytes; };
  require_device_memory(copy.to_device ? copy.target : copy.source,
                        reach(copy.to_device ? copy.target_pitch : copy.source_pitch));
  const auto* first = static_cast<const std::byte*>(copy.source);
  // The driver reads pageable memory before the call returns.
  const bool is_staged = copy.to_device && residence(first).kind == gpu::Residence::Kind::pageable;
  queue_of(stream)->push([=, staged = std::vector(
                                 first, first + (is_staged ? reach(copy.source_pitch) : 0))] {
    for (std::size_t row = 0; row < copy.rows; ++row) {
      std::memcpy(static_cast<std::byte*>(copy.target) + row * copy.target_pitch,
                  (is_staged ? staged.data() : first) + row * copy.source_pitch, copy.row_bytes);
    }
  });
}

gpu::Resource Emulator::pin(void* memory, std::size_t bytes) {
  forbid_in_capture("pin memory");
  const std::scoped_lock lock(mutex_);
  if (!pinned_ends_.emplace(memory, static_cast<std::byte*>(memory) + bytes).second) return {};
  return {memory, [this, memory] {
            const std::scoped_lock unpinning(mutex_);
            pinned_ends_.erase(memory);
          }};
}

void Emulator::zero(void* target, std::size_t bytes, Stream stream) {
  require_device_memory(target, bytes);
  queue_of(stream)->push([=] { std::memset(target, 0, bytes); });
}

gpu::Resource Emulator::create_pool(int device) {
  const std::scoped_lock lock(mutex_);
  Pool* pool = &pools_.emplace_back(Pool{device});
  return {pool, [this, pool] { limit_pool(pool, 0); }};
}

void Emulator::limit_pool(void* pool, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  static_cast<Pool*>(pool)->threshold = bytes;
  trim(*static_cast<Pool*>(pool));
}

void Emulator::trim(Pool& pool) {
  const std::size_t kept = std::clamp(pool.threshold, pool.lent_bytes, pool.reserved_bytes);
  device_at(pool.device).used_bytes -= std::exchange(pool.reserved_bytes, kept) - kept;
}

// Each loan has pages of its own, for their guards. The pool is only the count of its peak.
gpu::Resource Emulator::borrow(void* pool, std::size_t bytes, Stream stream) {
  const std::shared_ptr<Queue> queue = queue_of(stream);
  const std::shared_ptr<Graph> graph = queue->graph();
  const std::scoped_lock lock(mutex_);
  Pool& found = *static_cast<Pool*>(pool);
  if (graph) {
    std::byte* memory = heap_.allocate(found.device, bytes);
    graph->attachments.emplace_back(memory, [this](std::byte* owned) { heap_.free(owned); });
    return {memory, [] {}};
  }
  if (const std::size_t idle = found.reserved_bytes - found.lent_bytes; bytes > idle) {
    if (!reserve(found.device, bytes - idle)) return {};
    found.reserved_bytes += bytes - idle;
  }
  found.lent_bytes += bytes;
  std::byte* memory = heap_.allocate(found.device, bytes);
  return {memory, [this, queue, memory, bytes, &found] {
            const std::scoped_lock returning(mutex_);
            found.lent_bytes -= bytes;
            queue->push([this, memory] { heap_.free(memory); });
          }};
}

Emulator& install_emulator(const std::vector<gpu::Limits>& devices) {
  auto made = std::make_unique<Emulator>(devices);
  Emulator& emulator = *made;
  const Device::Type type = devices.front().device.type();
  gpu::install_backend(type == Device::Type::hip ? behind_hip(std::move(made)) : std::move(made),
                       type);
  return emulator;
}

}  // namespace wingbeat::emulator
