#include "compat/fftw/real_fftw.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "plan/process_wide.hpp"

namespace wingbeat::fftw {
namespace {

/// Whether a loaded library is libfftw3[f]`suffix`.
bool is_named(const dl_phdr_info& library, Precision precision, std::string_view suffix) {
  const std::string_view stem = precision == Precision::f32 ? "libfftw3f" : "libfftw3";
  std::string_view name = library.dlpi_name;
  name.remove_prefix(name.rfind('/') + 1);
  return name.starts_with(stem) && name.substr(stem.size()).starts_with(suffix);
}

bool holds(const dl_phdr_info& library, const void* code) {
  const auto offset = reinterpret_cast<std::uintptr_t>(code) - library.dlpi_addr;
  return std::any_of(
      library.dlpi_phdr, library.dlpi_phdr + library.dlpi_phnum, [&](const auto& segment) {
        return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
      });
}

struct LibraryList {};

/// Visits the loaded libraries until `visit` returns true. Unlike `dlsym`, this also reaches those
/// that came with a plug-in or a Python module.
template <class Visit>
void visit_libraries(Visit visit) {
  // glibc's fork neither waits for this call's lock nor frees it in the child, so ours holds it
  // off.
  const plan::ProcessWide<LibraryList> lock;
  dl_iterate_phdr([](dl_phdr_info* library, std::size_t /*size*/,
                     void* data) { return (*static_cast<Visit*>(data))(*library) ? 1 : 0; },
                  &visit);
}

/// The path of the loaded library libfftw3[f]`suffix`, or null.
const char* loaded_library(Precision precision, std::string_view suffix) {
  const char* path = nullptr;
  visit_libraries([&](const dl_phdr_info& library) {
    if (is_named(library, precision, suffix)) path = library.dlpi_name;
    return path != nullptr;
  });
  return path;
}

/// This library may itself have been installed under FFTW's name.
bool is_ours(void* symbol) {
  static const char marker = 0;
  Dl_info theirs;
  Dl_info ours;
  return dladdr(symbol, &theirs) != 0 && dladdr(&marker, &ours) != 0 &&
         theirs.dli_fbase == ours.dli_fbase;
}

}  // namespace

void* real_fftw_symbol(Precision precision, const char* name) {
  for (const char* suffix : {".so", "_threads.so", "_omp.so"}) {
    const char* path = loaded_library(precision, suffix);
    void* library = path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (library == nullptr) continue;
    void* symbol = dlsym(library, name);
    dlclose(library);
    if (symbol != nullptr && !is_ours(symbol)) return symbol;
  }
  return nullptr;
}

bool has_fftw_mpi(Precision precision) { return loaded_library(precision, "_mpi.so") != nullptr; }

bool is_in_real_fftw(Precision precision, void* code) {
  bool named = false;
  visit_libraries([&](const dl_phdr_info& library) {
    if (!holds(library, code)) return false;
    named = is_named(library, precision, ".so");
    return true;
  });
  return named && !is_ours(code);
}

}  // namespace wingbeat::fftw
