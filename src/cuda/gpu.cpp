#include "cuda/gpu.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <exception>
#include <system_error>
#include <thread>

#include <wingbeat/error.hpp>

#include "cuda/disk_cache.hpp"

namespace wingbeat::cuda {
namespace {

// Kernels that no plan holds stay loaded for the next plan, until there are this many in all.
constexpr std::size_t kept_kernels = 1024;

/// Calls `task(i)` for each i below `count`, a core for each, and throws the first failure.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next{0};
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        task(i);
      } catch (...) {
        failures[i] = std::current_exception();
      }
    }
  };
  const std::size_t threads = std::min<std::size_t>(count, std::thread::hardware_concurrency());
  std::vector<std::thread> helpers;
  helpers.reserve(threads);
  while (helpers.size() + 1 < threads) {
    try {
      helpers.emplace_back(work);
    } catch (const std::system_error&) {
      break;  // The threads that did start take the rest.
    }
  }
  work();
  for (std::thread& helper : helpers) helper.join();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

/// One image for each text, from the disk cache or else from the compiler.
std::vector<std::string> images_of(const std::vector<const std::string*>& texts, Driver& driver,
                                   int architecture) {
  const DiskCache cache = DiskCache::of_user();
  const std::string target =
      driver.compiler_identity() + "\nsm_" + std::to_string(architecture) + "\n";
  std::vector<std::string> images(texts.size());
  std::vector<std::size_t> misses;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (auto image = cache.find(target + *texts[i])) {
      images[i] = std::move(*image);
    } else {
      misses.push_back(i);
    }
  }
  if (misses.empty()) return images;

  in_parallel(misses.size(), [&](std::size_t miss) {
    const std::size_t i = misses[miss];
    images[i] = driver.compile(*texts[i], architecture);
    cache.store(target + *texts[i], images[i]);
  });
  cache.prune();
  return images;
}

class Event {
 public:
  explicit Event(Driver& driver) : driver_(driver), handle_(driver.create_event()) {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { driver_.destroy_event(handle_); }

  EventObject* handle() const { return handle_; }

 private:
  Driver& driver_;
  EventObject* handle_;
};

}  // namespace

Kernel::Kernel(const Context& context, const std::string& image, int shared_bytes,
               const Limits& limits)
    : context_(context) {
  const SetupScope scope(context);
  loaded_ = context.driver->load(image, shared_bytes, limits);
}

Kernel::~Kernel() {
  release_in(context_, [&](Driver& driver) { driver.unload(loaded_.module); });
}

DeviceMemory& DeviceMemory::operator=(DeviceMemory&& other) noexcept {
  if (this != &other) {
    reset();
    context_ = other.context_;
    data_ = std::exchange(other.data_, nullptr);
    size_ = std::exchange(other.size_, 0);
  }
  return *this;
}

void DeviceMemory::reset() noexcept {
  if (data_ == nullptr) return;
  release_in(context_, [&](Driver& driver) { driver.free(data_); });
  data_ = nullptr;
  size_ = 0;
}

Gpu::Loan& Gpu::Loan::operator=(Loan&& other) noexcept {
  if (this != &other) {
    if (pooled_ != nullptr) driver_->give_back(pooled_, stream_);
    driver_ = other.driver_;
    pooled_ = std::exchange(other.pooled_, nullptr);
    stream_ = other.stream_;
    owned_ = std::move(other.owned_);
  }
  return *this;
}

Gpu::Gpu(const Context& context, Limits limits) : context_(context), limits_(std::move(limits)) {
  const SetupScope scope(context_);
  planning_stream_ = context_.driver->create_stream();
  pool_ = context_.driver->create_pool(context_.device);
}

Gpu::~Gpu() {
  release_in(context_, [&](Driver& driver) { driver.destroy_stream(planning_stream_); });
  // A pool belongs to the device, and so outlives the context.
  if (pool_ != nullptr && !context_.driver->is_inherited()) context_.driver->destroy_pool(pool_);
}

std::vector<std::shared_ptr<const Kernel>> Gpu::kernels(const std::vector<KernelSource>& sources) {
  require_own_process(*context_.driver);
  std::map<KernelKey, std::shared_ptr<const Kernel>> wanted;
  std::vector<const std::string*> missing;
  {
    const std::scoped_lock lock(mutex_);
    for (const KernelSource& source : sources) {
      const KernelKey key{source.text, source.shared_bytes};
      const auto found = kernels_.find(key);
      wanted[key] = found != kernels_.end() ? found->second : nullptr;
    }
  }
  for (const auto& [key, kernel] : wanted) {
    if (!kernel) missing.push_back(&key.first);
  }

  if (!missing.empty()) {
    const std::vector<std::string> images =
        images_of(missing, *context_.driver, limits_.architecture);
    drop_idle_kernels(kept_kernels);
    auto image = images.begin();
    for (auto& [key, kernel] : wanted) {
      if (kernel) continue;
      const auto loaded = std::make_shared<const Kernel>(context_, *image++, key.second, limits_);
      const std::scoped_lock lock(mutex_);
      kernel = kernels_.try_emplace(key, loaded).first->second;
    }
  }

  std::vector<std::shared_ptr<const Kernel>> result;
  result.reserve(sources.size());
  for (const KernelSource& source : sources) {
    result.push_back(wanted.at({source.text, source.shared_bytes}));
  }
  return result;
}

void Gpu::drop_idle_kernels(std::size_t allowed) {
  // Unloading waits for the device, so it happens once the lock is released.
  std::vector<std::shared_ptr<const Kernel>> idle;
  const std::scoped_lock lock(mutex_);
  if (kernels_.size() <= allowed) return;
  for (auto entry = kernels_.begin(); entry != kernels_.end();) {
    if (entry->second.use_count() == 1) {
      idle.push_back(std::move(entry->second));
      entry = kernels_.erase(entry);
    } else {
      ++entry;
    }
  }
}

DeviceMemory Gpu::allocate(std::size_t bytes) {
  DeviceMemory memory;
  if (bytes == 0) return memory;
  const SetupScope scope(context_);
  std::byte* data = context_.driver->allocate(bytes);
  if (data == nullptr && pool_ != nullptr) {
    context_.driver->trim_pool(pool_);
    data = context_.driver->allocate(bytes);
  }
  if (data == nullptr) throw_out_of_memory(bytes);
  memory.context_ = context_;
  memory.data_ = data;
  memory.size_ = bytes;
  return memory;
}

DeviceMemory Gpu::upload(std::span<const std::byte> bytes) {
  DeviceMemory memory = allocate(bytes.size());
  if (bytes.empty()) return memory;
  const SetupScope scope(context_);
  context_.driver->copy_to_device(memory.data(), bytes.data(), bytes.size(), planning_stream_);
  context_.driver->synchronize(planning_stream_);
  return memory;
}

void Gpu::zero(void* memory, std::size_t bytes, Stream stream) const {
  if (bytes != 0) context_.driver->zero(memory, bytes, stream);
}

void Gpu::synchronize(Stream stream) const {
  const SetupScope scope(context_);
  context_.driver->synchronize(stream);
}

double Gpu::seconds(const std::function<void(Stream)>& work) const {
  const SetupScope scope(context_);
  Driver& driver = *context_.driver;
  const Event start(driver);
  const Event stop(driver);
  driver.record(start.handle(), planning_stream_);
  work(planning_stream_);
  driver.record(stop.handle(), planning_stream_);
  return driver.seconds_between(start.handle(), stop.handle());
}

Gpu::Loan Gpu::borrow(std::size_t bytes, Stream stream) {
  Loan loan;
  if (bytes == 0) return loan;
  Driver& driver = *context_.driver;
  if (pool_ == nullptr) {
    if (driver.is_capturing(stream)) {
      throw DeviceError(limits_.name + " has no stream-ordered memory here, so a captured " +
                        "transform needs a workspace of " + std::to_string(bytes) +
                        " bytes from the caller");
    }
    return Loan(allocate(bytes));
  }
  loan.driver_ = &driver;
  loan.stream_ = stream;
  // The pool cannot enlarge a block that queued work still holds, so similar needs ask for the
  // same.
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 4, 1);
  loan.pooled_ = driver.borrow(pool_, (bytes + step - 1) / step * step, stream);
  if (loan.pooled_ == nullptr) loan.pooled_ = driver.borrow(pool_, bytes, stream);
  if (loan.pooled_ == nullptr) {
    // What the failed request did reserve would be kept from everyone else.
    const SetupScope scope(context_);
    driver.trim_pool(pool_);
    throw_out_of_memory(bytes);
  }
  return loan;
}

void Gpu::release_memory() {
  if (!context_.is_alive()) return;
  drop_idle_kernels(0);
  const SetupScope scope(context_);
  if (pool_ != nullptr) context_.driver->trim_pool(pool_);
}

void Gpu::throw_out_of_memory(std::size_t bytes) const {
  throw OutOfMemory("cuda:" + std::to_string(context_.device) + " (" + limits_.name +
                    ") is out of memory: " + std::to_string(bytes) + " bytes are needed and " +
                    std::to_string(context_.driver->free_bytes()) +
                    " are free; use a smaller batch, or cap max_workspace_bytes");
}

}  // namespace wingbeat::cuda
