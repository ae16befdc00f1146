#include "cuda/engine.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <wingbeat/error.hpp>

#include "cuda/registry.hpp"

namespace wingbeat::cuda {
namespace {

constexpr int oldest_architecture = 75;

/// The outcome of opening the driver. It is never destroyed, as plans may be while the process
/// exits.
struct Registry {
  std::unique_ptr<Driver> driver;
  std::vector<std::unique_ptr<GpuEngine>> engines;
  /// Why there is no driver.
  std::string failure;
};

std::once_flag opening;
std::atomic<const Registry*> opened{nullptr};

void open_with(std::unique_ptr<Driver> replacement) {
  auto made = std::make_unique<Registry>();
  try {
    made->driver = replacement ? std::move(replacement) : open_system_driver();
    const int count = made->driver->device_count();
    for (int device = 0; device < count; ++device) {
      made->engines.push_back(std::make_unique<GpuEngine>(*made->driver, device));
    }
  } catch (const Error& error) {
    made->engines.clear();
    made->driver.reset();
    made->failure = error.what();
  }
  opened.store(made.release());
}

const Registry& registry() {
  if (opened.load() == nullptr) std::call_once(opening, open_with, nullptr);
  return *opened.load();
}

}  // namespace

Driver& driver() {
  const Registry& known = registry();
  if (!known.driver) throw DeviceError(known.failure);
  require_own_process(*known.driver);
  return *known.driver;
}

void install_driver(std::unique_ptr<Driver> replacement) {
  const Driver* wanted = replacement.get();
  std::call_once(opening, open_with, std::move(replacement));
  if (registry().driver.get() != wanted) throw DeviceError("a CUDA driver is already in use");
}

int device_count() noexcept {
  try {
    const Registry& known = registry();
    return known.driver && !known.driver->is_inherited() ? static_cast<int>(known.engines.size())
                                                         : 0;
  } catch (...) {
    return 0;
  }
}

const GpuEngine& gpu_engine(int device) {
  const Registry& known = registry();
  const auto refuse = [&](const std::string& reason) {
    throw DeviceError("cuda:" + std::to_string(device) + " cannot be used: " + reason);
  };
  if (!known.driver) refuse(known.failure);
  require_own_process(*known.driver);
  const auto count = static_cast<int>(known.engines.size());
  if (device < 0 || device >= count) {
    refuse("this machine has " + std::to_string(count) + (count == 1 ? " GPU" : " GPUs") +
           ", numbered from 0");
  }
  const GpuEngine& found = *known.engines[static_cast<std::size_t>(device)];
  if (found.limits().architecture < oldest_architecture) {
    refuse(found.limits().name + " is sm_" + std::to_string(found.limits().architecture) +
           ", and Wingbeat needs sm_" + std::to_string(oldest_architecture) + " or later");
  }
  return found;
}

const core::Engine& engine(int device) { return gpu_engine(device); }

void release_memory() {
  const Registry* known = opened.load();
  if (known == nullptr) return;
  for (const auto& each : known->engines) each->release_memory();
}

}  // namespace wingbeat::cuda
