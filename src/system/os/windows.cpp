#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN

#include <malloc.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "system/cores.hpp"
#include "system/file.hpp"
#include "system/libraries.hpp"
#include "system/memory.hpp"
#include "system/process.hpp"
#include "system/text.hpp"

namespace wingbeat::system {
namespace {

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

/// For the callers that read `errno`.
int fail() {
  errno = last_error().default_error_condition().value();
  return -1;
}

/// The program or library that holds an address, or null.
HMODULE module_of(const void* address, DWORD flag) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flag,
                     static_cast<const wchar_t*>(address), &module);
  return module;
}

DWORD WINAPI call(void* function) {
  reinterpret_cast<void (*)()>(function)();
  return 0;
}

}  // namespace

int process_id() { return static_cast<int>(GetCurrentProcessId()); }

std::string path_variable(const char* name) {
  const wchar_t* value = _wgetenv(to_path(name).c_str());
  return value != nullptr ? to_text(value) : "";
}

int at_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) { return 0; }

// Cores and threads.

std::string processor_name() {
  std::array<char, 256> name{};
  DWORD size = name.size();
  const LSTATUS status =
      RegGetValueA(HKEY_LOCAL_MACHINE, R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                   "ProcessorNameString", RRF_RT_REG_SZ, nullptr, name.data(), &size);
  const std::string text = status == ERROR_SUCCESS ? name.data() : "CPU";
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::int64_t cache_bytes(int level) {
  DWORD bytes = 0;
  GetLogicalProcessorInformation(nullptr, &bytes);
  std::vector<SYSTEM_LOGICAL_PROCESSOR_INFORMATION> parts(
      bytes / sizeof(SYSTEM_LOGICAL_PROCESSOR_INFORMATION));
  if (!GetLogicalProcessorInformation(parts.data(), &bytes)) return 0;
  for (const auto& part : parts) {
    const bool is_cache = part.Relationship == RelationCache && part.Cache.Type != CacheInstruction;
    if (is_cache && part.Cache.Level == level) return part.Cache.Size;
  }
  return 0;
}

int count_cores() {
  // The masks tell of one group of 64 cores, and only if the process is kept to it.
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &all);
  const auto machine = static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
  return std::max(own != all ? std::popcount(own) : machine, 1);
}

// A thread starts with the process's mask, and not its starter's.
void unbind_thread() {}

void lower_thread_priority() { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST); }

bool start_worker_thread(void (*run)()) {
  // The thread runs our code until the process ends, so FreeLibrary must not unmap that.
  module_of(reinterpret_cast<void*>(run), GET_MODULE_HANDLE_EX_FLAG_PIN);
  HANDLE thread = CreateThread(nullptr, 0, call, reinterpret_cast<void*>(run), 0, nullptr);
  return thread != nullptr && CloseHandle(thread);
}

void sleep_while_equal(std::atomic<int>& value, int seen) {
  WaitOnAddress(&value, &seen, sizeof seen, INFINITE);
}

void wake_sleeper(std::atomic<int>& value) { WakeByAddressSingle(&value); }

// Memory.

std::size_t physical_memory_bytes() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : 0;
}

// Large pages need a privilege that few users have.
std::byte* map_pages(std::size_t bytes, Pages /*pages*/) {
  return static_cast<std::byte*>(
      VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void unmap_pages(std::byte* data, std::size_t /*bytes*/) { VirtualFree(data, 0, MEM_RELEASE); }

std::byte* grow_pages(std::byte* data, std::size_t bytes, std::size_t new_bytes, Pages pages) {
  std::byte* grown = map_pages(new_bytes, pages);
  if (grown != nullptr) unmap_pages(data, bytes);
  return grown;
}

void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
  return _aligned_malloc(std::max<std::size_t>(bytes, 1), alignment);
}

void free_aligned(void* memory) { _aligned_free(memory); }

void trim_heap() noexcept { _heapmin(); }

// Libraries.

void* open_library(const std::string& name) {
  // A bare name is not looked for in the current folder, which may be anyone's.
  std::filesystem::path path = to_path(name).make_preferred();
  if (path.has_parent_path()) path = std::filesystem::absolute(path);
  return LoadLibraryExW(path.c_str(), nullptr,
                        LOAD_LIBRARY_SEARCH_DEFAULT_DIRS |
                            (path.is_absolute() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0));
}

std::string loader_error() { return last_error().message(); }

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

std::string file_of(const void* address) {
  HMODULE module = module_of(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
  constexpr DWORD longest = 32768;
  std::wstring path(longest, L'\0');
  path.resize(module != nullptr ? GetModuleFileNameW(module, path.data(), longest) : 0);
  return to_text(path);
}

const char* loaded_library(std::string_view /*stem*/, const void* /*code*/) { return nullptr; }
void* loaded_symbol(const char* /*library*/, const char* /*name*/) { return nullptr; }

std::string opencl_loader_name() { return "OpenCL.dll"; }

std::string cuda_driver_name() { return "nvcuda.dll"; }
std::string nvrtc_name(int major) { return concat("nvrtc64_", major, "0_0.dll"); }
std::string nvrtc_builtins_name(int major, int minor) {
  return concat("nvrtc-builtins64_", major, minor, ".dll");
}

std::string installed_nvrtc(int oldest_major, int newest_major) {
  for (int major = newest_major; major >= oldest_major; --major) {
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
      const std::string root = path_variable(variable);
      for (const char* folder : {"/bin/x64/", "/bin/"}) {
        std::string path = concat(root, folder, nvrtc_name(major));
        if (!root.empty() && Descriptor(path, O_RDONLY)) return path;
      }
    }
  }
  return "";
}

// Files.

// Text that is not UTF-8 is in the process's code page, as `main` gets its arguments.
std::filesystem::path to_path(const std::string& text) {
  const int size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  int length =
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text.data(), size, wide.data(), size);
  if (length == 0) length = MultiByteToWideChar(CP_ACP, 0, text.data(), size, wide.data(), size);
  wide.resize(length);
  return wide;
}

std::string to_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

// The C library's `open` would keep the file from being renamed, as a draft is.
int open_file(const std::string& path, int flags, int /*mode*/) {
  const DWORD writing = (flags & O_APPEND) != 0 ? FILE_APPEND_DATA : GENERIC_WRITE;
  const DWORD access = ((flags & O_WRONLY) != 0 ? 0 : GENERIC_READ) |
                       ((flags & (O_WRONLY | O_RDWR)) != 0 ? writing : 0);
  const DWORD if_new = (flags & O_TRUNC) != 0 ? CREATE_ALWAYS : OPEN_ALWAYS;
  const DWORD if_old = (flags & O_TRUNC) != 0 ? TRUNCATE_EXISTING : OPEN_EXISTING;
  const DWORD creation = (flags & O_EXCL) != 0    ? CREATE_NEW
                         : (flags & O_CREAT) != 0 ? if_new
                                                  : if_old;
  HANDLE file = CreateFileW(to_path(path).c_str(), access,
                            FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                            creation, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE) return fail();
  const int number = _open_osfhandle(reinterpret_cast<std::intptr_t>(file), O_BINARY | O_NOINHERIT);
  if (number < 0) CloseHandle(file);
  return number;
}

std::FILE* open_to_read(const std::string& path) { return _wfopen(to_path(path).c_str(), L"rN"); }

std::string user_cache_folder() { return path_variable("LOCALAPPDATA"); }

// A folder inherits its rights, and those of a user's profile keep other users out.

bool is_private_folder(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_directory(to_path(path), error);
}

void make_private_folders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(to_path(path), error);
}

Descriptor open_own_file(const std::string& path) { return {path, O_RDONLY}; }

void with_folder_locked(const std::filesystem::path& path, const std::function<void()>& action) {
  std::wstring folded = path.native();
  CharLowerW(folded.data());
  const std::string name = "wingbeat-" + hex(fnv1a(folded));
  const auto unlock = [](HANDLE locked) {
    ReleaseMutex(locked);
    CloseHandle(locked);
  };
  const std::unique_ptr<void, decltype(unlock)> mutex(CreateMutexA(nullptr, FALSE, name.c_str()));
  WaitForSingleObject(mutex.get(), INFINITE);
  action();
}

bool is_writable(const std::string& path) { return _waccess(to_path(path).c_str(), 2) == 0; }

void publish(int file, const std::string& draft, const std::filesystem::path& target, Sync sync) {
  if (sync == Sync::yes && _commit(file) != 0) throw FileError("write", to_text(target));
  const DWORD flags = MOVEFILE_REPLACE_EXISTING | (sync == Sync::yes ? MOVEFILE_WRITE_THROUGH : 0);
  if (!MoveFileExW(to_path(draft).c_str(), target.c_str(), flags)) {
    const std::error_code error = last_error();
    throw FileError("write", to_text(target), error.message());
  }
}

// Other threads are ended before any library's statics are destroyed.
int before_exit(void (* /*call*/)()) { return 0; }

}  // namespace wingbeat::system
