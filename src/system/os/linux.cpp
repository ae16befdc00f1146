#include <dlfcn.h>
#include <link.h>
#include <linux/futex.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <span>
#include <utility>

#include "system/control_groups.hpp"
#include "system/cores.hpp"
#include "system/file.hpp"
#include "system/libraries.hpp"
#include "system/memory.hpp"
#include "system/os/posix.hpp"
#include "system/process.hpp"
#include "system/process_wide.hpp"

namespace wingbeat::system {
namespace {

bool is_forked_child = false;
[[maybe_unused]] const int fork_handler = at_fork(nullptr, nullptr, [] { is_forked_child = true; });

/// The first loaded library for which `matches(library)` holds, or null.
template <class Matches>
const link_map* find_library(const Matches& matches) {
  const link_map* library = nullptr;
  auto search = [&] {
    for (library = _r_debug.r_map; library && !matches(*library);) library = library->l_next;
  };
  // dl_iterate_phdr holds the lock under which libraries are unloaded. glibc's fork neither waits
  // for that lock nor frees it, so a child must do without, and our own use of it holds fork off.
  if (is_forked_child) return search(), library;
  const ProcessWide<link_map> no_fork;
  const auto once = [](dl_phdr_info* /*first*/, std::size_t /*size*/, void* call) {
    return (*static_cast<decltype(search)*>(call))(), 1;
  };
  dl_iterate_phdr(once, &search);
  return library;
}

bool is_named(const link_map& library, std::string_view stem) {
  const std::string_view path = library.l_name;
  return path.substr(path.rfind('/') + 1).starts_with(stem);
}

/// If `cores` is one of an OpenMP runtime's places, widens it to them all. The runtime chose them
/// within the mask that the process started with, and by OMP_PLACES.
bool widen_to_places(const char* runtime, cpu_set_t& cores) {
  const auto symbol = [&](const char* name) { return loaded_symbol(runtime, name); };
  const auto count = reinterpret_cast<int (*)()>(symbol("omp_get_num_places"));
  const auto size = reinterpret_cast<int (*)(int)>(symbol("omp_get_place_num_procs"));
  const auto list = reinterpret_cast<void (*)(int, int*)>(symbol("omp_get_place_proc_ids"));
  if (count == nullptr || size == nullptr || list == nullptr) return false;
  cpu_set_t all{};
  bool is_bound = false;
  for (int index = 0; index < count(); ++index) {
    std::array<int, CPU_SETSIZE> members{};
    if (size(index) > CPU_SETSIZE) return false;
    list(index, members.data());
    cpu_set_t place{};
    for (const int core : std::span(members).first(size(index))) CPU_SET(core, &place);
    is_bound = is_bound || CPU_EQUAL(&place, &cores);
    CPU_OR(&all, &all, &place);
  }
  if (!is_bound || CPU_EQUAL(&all, &cores)) return false;
  cores = all;
  return true;
}

void undo_openmp_binding(cpu_set_t& cores) {
  const auto names = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};
  if (std::ranges::none_of(names, [](const char* name) { return std::getenv(name); })) return;
  // Python's wheels each bring a runtime of their own, and only the first saw the whole mask.
  for (const link_map* runtime = nullptr;;) {
    bool is_later = runtime == nullptr;
    runtime = find_library([&](const link_map& library) {
      const auto stems = {"libgomp", "libomp", "libiomp", "libnvomp"};
      return std::exchange(is_later, is_later || &library == runtime) &&
             std::ranges::any_of(stems, [&](const char* stem) { return is_named(library, stem); });
    });
    if (runtime == nullptr || widen_to_places(runtime->l_name, cores)) return;
  }
}

/// The first thread's mask, which taskset and schedulers set. With OMP_PROC_BIND, OpenMP has bound
/// that thread to one place, and every thread that it starts inherits that, so this undoes it.
/// The result is empty on a machine with more cores than the type holds.
cpu_set_t allowed_cores() {
  cpu_set_t cores{};
  if (sched_getaffinity(getpid(), sizeof cores, &cores) == 0) undo_openmp_binding(cores);
  return cores;
}

void unbind(pthread_t thread) {
  const cpu_set_t cores = allowed_cores();
  pthread_setaffinity_np(thread, sizeof cores, &cores);
}

}  // namespace

std::string path_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

std::string user_cache_folder() {
  if (std::string named = path_variable("XDG_CACHE_HOME"); !named.empty()) return named;
  const std::string home = path_variable("HOME");
  return home.empty() ? "" : home + "/.cache";
}

// Cores and threads.

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

std::int64_t cache_bytes(int level) {
  // Only x86 answers sysconf, and AMD's answer adds up the third levels of all the dies.
  std::int64_t answer = 0;
#if defined(_SC_LEVEL1_DCACHE_SIZE)
  const std::array names{_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE};
  answer = std::max(sysconf(names[level - 1]), 0L);
#endif
  if (level < 3 && answer > 0) return answer;
  const std::string index = std::to_string(level == 1 ? 0 : level);
  std::int64_t kibibytes = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/cache/index" + index + "/size") >> kibibytes;
  return kibibytes > 0 ? kibibytes << 10 : answer;
}

int count_cores() {
  const cpu_set_t allowed = allowed_cores();
  const long cores = CPU_COUNT(&allowed) > 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(std::max(std::min<long>(cores, cpu_quota().value_or(cores)), 1L));
}

void unbind_thread() { unbind(pthread_self()); }

// On Linux, niceness belongs to a thread.
void lower_thread_priority() { [[maybe_unused]] const int niceness = nice(10); }

bool start_worker_thread(void (*run)()) {
  pthread_t thread{};
  if (!posix::start_thread(thread, run)) return false;
  unbind(thread);
  pthread_setname_np(thread, "wingbeat");
  pthread_detach(thread);
  return true;
}

// Unlike std::atomic's waiting, a futex keeps no state elsewhere that a fork could leave stale.
void sleep_while_equal(std::atomic<int>& value, int seen) {
  syscall(SYS_futex, &value, FUTEX_WAIT_PRIVATE, seen, nullptr, nullptr, 0);
}

void wake_sleeper(std::atomic<int>& value) {
  syscall(SYS_futex, &value, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
}

// Memory.

std::byte* map_pages(std::size_t bytes, Pages pages) {
  if (pages != Pages::huge) return posix::map(bytes, pages == Pages::at_once ? MAP_POPULATE : 0);
  std::byte* mapped = posix::map(bytes + huge_page_bytes);
  if (mapped == nullptr) return nullptr;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapped) % huge_page_bytes;
  std::byte* data = mapped + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(data + bytes, huge_page_bytes - lead);
  madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

// This needs room for only the difference.
std::byte* grow_pages(std::byte* data, std::size_t bytes, std::size_t new_bytes, Pages pages) {
  void* grown = mremap(data, bytes, new_bytes, MREMAP_MAYMOVE);
  if (grown == MAP_FAILED) return nullptr;
  if (pages == Pages::huge) madvise(grown, new_bytes, MADV_HUGEPAGE);
  return static_cast<std::byte*>(grown);
}

void trim_heap() noexcept {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

// Libraries.

const char* loaded_library(std::string_view stem, const void* code) {
  const auto address = reinterpret_cast<std::uintptr_t>(code);
  const link_map* found = find_library([&](const link_map& library) {
    // A library's code lies between its start and its dynamic section.
    const auto end = reinterpret_cast<std::uintptr_t>(library.l_ld);
    return (code == nullptr || (library.l_addr <= address && address < end)) &&
           is_named(library, stem);
  });
  return found != nullptr ? found->l_name : nullptr;
}

void* loaded_symbol(const char* library, const char* name) {
  void* handle = library != nullptr ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (handle == nullptr) return nullptr;
  void* symbol = dlsym(handle, name);
  dlclose(handle);
  return symbol;
}

int before_exit(void (*call)()) {
  struct Watch {
    void (*call)();
    ~Watch() { call(); }
  };
  // What is local to the exiting thread is destroyed first.
  if (::syscall(SYS_gettid) == ::getpid()) thread_local const Watch watch{call};
  return std::atexit(call);
}

std::string opencl_loader_name() { return "libOpenCL.so.1"; }

}  // namespace wingbeat::system
