// The emulator's devices, contexts, kernels and memory. Its streams are in emulator_streams.cpp.

#include "emulator/emulator.hpp"

#include <cstring>
#include <limits>

#include <wingbeat/error.hpp>

#include "core/text.hpp"
#include "cuda/registry.hpp"
#include "emulator/grid.hpp"
#include "emulator/host_compiler.hpp"

namespace wingbeat::emulator {
namespace {

struct Module {
  HostKernel kernel;
  std::uint64_t context;
  int shared_bytes;
  /// Each launch starts its threads in the other order from the last.
  std::atomic<unsigned> launches{0};
};

/// Work in a queue or a graph holds a module weakly, and so notices if it is unloaded too soon.
using ModuleHandle = std::shared_ptr<Module>;

template <class... Pieces>
[[noreturn]] void fail(const Pieces&... pieces) {
  throw DeviceError(core::concat("emulator: ", pieces...));
}

}  // namespace

Emulator::Emulator(const std::vector<cuda::Limits>& devices) {
  for (const cuda::Limits& each : devices) devices_.push_back({each});
}

std::string Emulator::compiler_identity() { return host_compiler_identity(); }

std::string Emulator::compile(const std::string& text, int /*architecture*/) {
  ++compiles_;
  return compile_for_host(text);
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

cuda::ContextObject* Emulator::current_context(int device) {
  if (!context_id(nullptr) || current().device != device) return nullptr;
  return reinterpret_cast<cuda::ContextObject*>(&current());
}

cuda::ContextObject* Emulator::retain_primary_context(int device) {
  const std::scoped_lock lock(mutex_);
  Context*& primary = device_at(device).primary;
  if (primary == nullptr || !primary->alive) {
    primary = &contexts_.emplace_back(Context{device, contexts_.size() + 1});
  }
  return reinterpret_cast<cuda::ContextObject*>(primary);
}

cuda::ContextObject* Emulator::create_context(int device) {
  const std::scoped_lock lock(mutex_);
  return reinterpret_cast<cuda::ContextObject*>(
      &contexts_.emplace_back(Context{device, contexts_.size() + 1}));
}

void Emulator::destroy_context(cuda::ContextObject* context) {
  drain_all();
  reinterpret_cast<Context*>(context)->alive = false;
}

std::optional<std::uint64_t> Emulator::context_id(cuda::ContextObject* context) noexcept {
  const auto* found = reinterpret_cast<Context*>(context);
  if (found == nullptr) found = context_stack().top();
  if (found == nullptr || !found->alive) return std::nullopt;
  return found->id;
}

void Emulator::push_context(cuda::ContextObject* context) {
  ContextStack& stack = context_stack();
  stack.contexts.at(stack.depth++) = reinterpret_cast<Context*>(context);
}

void Emulator::pop_context() noexcept { --context_stack().depth; }

cuda::LoadedKernel Emulator::load(const std::string& image, int shared_bytes,
                                  const cuda::Limits& limits) {
  forbid_in_capture("load a kernel");
  if (shared_bytes < 0 || shared_bytes > limits.shared_bytes_per_block) {
    fail("a kernel asks for ", shared_bytes, " shared bytes, of ", limits.shared_bytes_per_block);
  }
  auto owner =
      std::make_shared<ModuleHandle>(new Module{HostKernel(image), current().id, shared_bytes});
  ModuleHandle* handle = owner.get();
  const std::scoped_lock lock(mutex_);
  modules_[handle] = std::move(owner);
  return {.module = reinterpret_cast<cuda::ModuleObject*>(handle),
          .function = reinterpret_cast<cuda::FunctionObject*>(handle),
          .registers = 32};
}

void Emulator::unload(cuda::ModuleObject* module) noexcept {
  spoil_captures();
  drain_all();
  const std::scoped_lock lock(mutex_);
  modules_.erase(module);
}

void Emulator::check_launch(const cuda::Launch& shape, int shared_bytes, int most_threads) {
  const cuda::Limits& limits = device_at(current().device).limits;
  const auto require = [](const char* what, std::int64_t value, int least, int most) {
    if (value < least || value > most) {
      fail("a launch has ", value, " ", what, "; the limits are ", least, " and ", most);
    }
  };
  require("blocks", shape.blocks, 1, std::numeric_limits<int>::max());
  require("threads", shape.threads, 1, std::min(limits.threads_per_block, most_threads));
  require("shared bytes", shape.shared_bytes, 0, shared_bytes);
  // Of these architectures, sm_90 alone has clusters past the portable size.
  require("blocks in a cluster", shape.cluster, 1,
          limits.architecture == 90 ? most_blocks_in_cluster : limits.blocks_per_cluster);
  if (shape.blocks % shape.cluster != 0) {
    fail("a launch has ", shape.blocks, " blocks, in clusters of ", shape.cluster);
  }
  if (shape.overlaps_previous && limits.architecture < 90) fail("launches overlap from sm_90 on");
}

void Emulator::launch(cuda::FunctionObject* function, const cuda::Launch& shape,
                      const void* arguments, std::size_t bytes, Stream stream) {
  const ModuleHandle& module = *reinterpret_cast<ModuleHandle*>(function);
  const Entry& entry = module->kernel.entry();
  if (module->context != current().id) fail("a kernel is launched outside its context");
  check_launch(shape, module->shared_bytes, entry.most_threads);
  constexpr std::size_t most_argument_bytes = 4096;
  if (bytes != entry.argument_bytes || bytes > most_argument_bytes) {
    fail("a kernel that takes ", entry.argument_bytes, " bytes is given ", bytes);
  }
  const auto* first = static_cast<const std::byte*>(arguments);
  queue_of(stream)->push(
      [this, shape, copy = std::vector(first, first + bytes), weak = std::weak_ptr(module)] {
        const ModuleHandle loaded = weak.lock();
        if (!loaded) fail("a kernel was unloaded before it ran");
        run_grid({loaded->kernel.entry(), shape, copy.data(), loaded->launches++ % 2 != 0,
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

std::byte* Emulator::allocate(std::size_t bytes) {
  forbid_in_capture("allocate");
  if (bytes == 0) fail("an allocation of no bytes");
  const std::scoped_lock lock(mutex_);
  return reserve(current().device, bytes) ? heap_.allocate(current().device, bytes) : nullptr;
}

void Emulator::free(std::byte* memory) noexcept {
  spoil_captures();
  drain_all();
  const std::scoped_lock lock(mutex_);
  if (const auto owner = heap_.owner_of(memory, 1)) {
    device_at(owner->device).used_bytes -= owner->bytes;
  }
  heap_.free(memory);
}

std::size_t Emulator::free_bytes() {
  const std::scoped_lock lock(mutex_);
  const Device& device = device_at(current().device);
  return device.limits.memory_bytes - device.used_bytes;
}

cuda::Residence Emulator::residence(const void* address) {
  const auto owner = heap_.owner_of(address, 1);
  if (owner) return {cuda::Residence::Kind::device, owner->device};
  const std::scoped_lock lock(mutex_);
  const auto next = pinned_ends_.upper_bound(address);
  if (next == pinned_ends_.begin() || address >= std::prev(next)->second) return {};
  return {cuda::Residence::Kind::pinned};
}

void Emulator::require_device_memory(const void* address, std::size_t bytes) const {
  if (!heap_.owner_of(address, bytes)) fail(bytes, " bytes do not fit at ", heap_.locate(address));
}

void Emulator::copy_to_device(void* target, const void* source, std::size_t bytes, Stream stream) {
  require_device_memory(target, bytes);
  const auto* first = static_cast<const std::byte*>(source);
  queue_of(stream)->push([target, copy = std::vector(first, first + bytes)] {
    std::memcpy(target, copy.data(), copy.size());
  });
}

void Emulator::copy_to_host(void* target, const void* source, std::size_t bytes, Stream stream) {
  require_device_memory(source, bytes);
  queue_of(stream)->push([=] { std::memcpy(target, source, bytes); });
}

void Emulator::copy_rows(const cuda::RowCopy& copy, Stream stream) {
  for (const std::size_t pitch : {copy.host_pitch, copy.device_pitch}) {
    if (pitch < copy.row_bytes || pitch > cuda::RowCopy::widest_pitch) {
      fail("rows of ", copy.row_bytes, " bytes have a pitch of ", pitch);
    }
  }
  require_device_memory(copy.device, (copy.rows - 1) * copy.device_pitch + copy.row_bytes);
  queue_of(stream)->push([copy] {
    for (std::size_t row = 0; row < copy.rows; ++row) {
      std::byte* const host = copy.host + row * copy.host_pitch;
      std::byte* const device = copy.device + row * copy.device_pitch;
      std::memcpy(copy.to_device ? device : host, copy.to_device ? host : device, copy.row_bytes);
    }
  });
}

bool Emulator::pin(void* memory, std::size_t bytes) {
  forbid_in_capture("pin memory");
  const std::scoped_lock lock(mutex_);
  return pinned_ends_.emplace(memory, static_cast<std::byte*>(memory) + bytes).second;
}

void Emulator::unpin(void* memory) noexcept {
  const std::scoped_lock lock(mutex_);
  pinned_ends_.erase(memory);
}

cuda::IpcHandle Emulator::export_memory(std::byte* /*memory*/) {
  fail("memory cannot be shared with other processes");
}

std::byte* Emulator::import_memory(const cuda::IpcHandle& /*handle*/) {
  fail("another process's memory cannot be reached");
}

void Emulator::zero(void* target, std::size_t bytes, Stream stream) {
  require_device_memory(target, bytes);
  queue_of(stream)->push([=] { std::memset(target, 0, bytes); });
}

cuda::PoolObject* Emulator::create_pool(int device) {
  const std::scoped_lock lock(mutex_);
  return reinterpret_cast<cuda::PoolObject*>(&pools_.emplace_back(Pool{device}));
}

void Emulator::destroy_pool(cuda::PoolObject* pool) noexcept { Emulator::trim_pool(pool); }

void Emulator::trim_pool(cuda::PoolObject* pool) {
  const std::scoped_lock lock(mutex_);
  Pool& found = *reinterpret_cast<Pool*>(pool);
  device_at(found.device).used_bytes -= found.reserved_bytes - found.lent_bytes;
  found.reserved_bytes = found.lent_bytes;
}

// Each loan has pages of its own, for their guards. The pool is only the count of its peak.
std::byte* Emulator::borrow(cuda::PoolObject* pool, std::size_t bytes, Stream stream) {
  const std::shared_ptr<Graph> graph = queue_of(stream)->graph();
  const std::scoped_lock lock(mutex_);
  Pool& found = *reinterpret_cast<Pool*>(pool);
  if (graph) {
    std::byte* memory = heap_.allocate(found.device, bytes);
    graph->attachments.emplace_back(memory, [this](std::byte* owned) { heap_.free(owned); });
    return memory;
  }
  if (const std::size_t idle = found.reserved_bytes - found.lent_bytes; bytes > idle) {
    if (!reserve(found.device, bytes - idle)) return nullptr;
    found.reserved_bytes += bytes - idle;
  }
  found.lent_bytes += bytes;
  return loans_.emplace(heap_.allocate(found.device, bytes), &found).first->first;
}

void Emulator::give_back(std::byte* memory, Stream stream) noexcept {
  const std::shared_ptr<Queue> queue = queue_of(stream);
  const std::scoped_lock lock(mutex_);
  const auto loan = loans_.extract(memory);
  const auto owner = heap_.owner_of(memory, 1);
  if (loan.empty() || !owner) return;  // It is a graph's.
  loan.mapped()->lent_bytes -= owner->bytes;
  queue->push([this, memory] { heap_.free(memory); });
}

Emulator& install_emulator(const std::vector<cuda::Limits>& devices) {
  cuda::install_driver(std::make_unique<Emulator>(devices));
  return static_cast<Emulator&>(cuda::driver());
}

}  // namespace wingbeat::emulator
