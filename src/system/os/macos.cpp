#include <dlfcn.h>
#include <malloc/malloc.h>
#include <pthread/qos.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "system/cores.hpp"
#include "system/file.hpp"
#include "system/libraries.hpp"
#include "system/memory.hpp"
#include "system/os/posix.hpp"
#include "system/process.hpp"

namespace wingbeat::system {
namespace {

/// 0 if there is no such setting. One of 32 bits fills the low half.
std::int64_t setting(const std::string& name) {
  std::int64_t value = 0;
  std::size_t size = sizeof value;
  return sysctlbyname(name.c_str(), &value, &size, nullptr, 0) == 0 ? value : 0;
}

}  // namespace

std::string path_variable(const char* name) {
  const char* value = issetugid() == 0 ? std::getenv(name) : nullptr;
  return value != nullptr ? value : "";
}

std::string user_cache_folder() {
  const std::string home = path_variable("HOME");
  return home.empty() ? "" : home + "/Library/Caches";
}

// Cores and threads.

std::string processor_name() {
  std::array<char, 256> name{};
  std::size_t size = name.size() - 1;
  const bool known = sysctlbyname("machdep.cpu.brand_string", name.data(), &size, nullptr, 0) == 0;
  return known ? name.data() : "CPU";
}

// Level 0 has the fastest cores. A cluster of them shares the second cache, which is the last.
std::int64_t cache_bytes(int level) {
  if (level == 1) return setting("hw.perflevel0.l1dcachesize");
  const std::int64_t sharers = level == 2 ? setting("hw.perflevel0.cpusperl2") : 1;
  return setting("hw.perflevel0.l2cachesize") / std::max<std::int64_t>(sharers, 1);
}

int count_cores() { return std::max(static_cast<int>(setting("hw.activecpu")), 1); }

// No thread is ever bound.
void unbind_thread() {}

void lower_thread_priority() { pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0); }

bool start_worker_thread(void (*run)()) {
  // The thread runs our code until the process ends, so dlclose must not unmap that.
  dlopen(file_of(reinterpret_cast<void*>(run)).c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  pthread_t thread{};
  return posix::start_thread(thread, run) && pthread_detach(thread) == 0;
}

// libc++ waits without a lock. The count of sleepers that a fork leaves only costs a vain call.
void sleep_while_equal(std::atomic<int>& value, int seen) { value.wait(seen); }

void wake_sleeper(std::atomic<int>& value) { value.notify_all(); }

// Memory.

std::byte* map_pages(std::size_t bytes, Pages /*pages*/) { return posix::map(bytes); }

std::byte* grow_pages(std::byte* data, std::size_t bytes, std::size_t new_bytes, Pages pages) {
  std::byte* grown = map_pages(new_bytes, pages);
  if (grown != nullptr) unmap_pages(data, bytes);
  return grown;
}

void trim_heap() noexcept { malloc_zone_pressure_relief(nullptr, 0); }

// Libraries. NVIDIA has made none for macOS since CUDA 10.

const char* loaded_library(std::string_view /*stem*/, const void* /*code*/) { return nullptr; }
void* loaded_symbol(const char* /*library*/, const char* /*name*/) { return nullptr; }

std::string opencl_loader_name() { return "/System/Library/Frameworks/OpenCL.framework/OpenCL"; }

std::string cuda_driver_name() { return "/usr/local/cuda/lib/libcuda.dylib"; }
std::string nvrtc_name(int /*major*/) { return "libnvrtc.dylib"; }
std::string nvrtc_builtins_name(int /*major*/, int /*minor*/) { return "libnvrtc-builtins.dylib"; }
std::string installed_nvrtc(int /*oldest_major*/, int /*newest_major*/) { return ""; }

int before_exit(void (*call)()) { return std::atexit(call); }

}  // namespace wingbeat::system
