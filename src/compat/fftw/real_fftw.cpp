#include "compat/fftw/real_fftw.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string_view>

namespace wingbeat::fftw {
namespace {

/// The path of the loaded library libfftw3[f]`suffix`, or null. Unlike `dlsym`, this finds one that
/// came with a plug-in or a Python module.
const char* loaded_library(Precision precision, std::string_view suffix) {
  struct Search {
    std::string_view stem;
    std::string_view suffix;
    const char* path = nullptr;
  } search{precision == Precision::f32 ? "libfftw3f" : "libfftw3", suffix};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        std::string_view name = library->dlpi_name;
        name.remove_prefix(name.rfind('/') + 1);
        if (!name.starts_with(wanted.stem)) return 0;
        if (!name.substr(wanted.stem.size()).starts_with(wanted.suffix)) return 0;
        wanted.path = library->dlpi_name;
        return 1;
      },
      &search);
  return search.path;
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

}  // namespace wingbeat::fftw
