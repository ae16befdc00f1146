#include "formats/module.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <climits>

#include "formats/text.hpp"

namespace wingbeat::formats {
namespace {

std::string program_folder() {
  std::string path(PATH_MAX, '\0');
  const auto length = ::readlink("/proc/self/exe", path.data(), path.size());
  if (length < 0) fail("cannot find the program's own folder: {}", system_error_text());
  path.resize(length);
  return path.substr(0, path.rfind('/'));
}

}  // namespace

const void* module_table(std::string_view name) {
  // The folder of an installation, then that of the build tree.
  for (const char* folder : {WINGBEAT_MODULE_FOLDER, "../lib/wingbeat"}) {
    const std::string path = text("{}/{}/{}.so", program_folder(), folder, name);
    if (::access(path.c_str(), F_OK) != 0) continue;
    void* const module = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* const entry = module != nullptr ? ::dlsym(module, "wingbeat_module") : nullptr;
    if (entry == nullptr) fail("the {} module does not load: {}", name, ::dlerror());
    return reinterpret_cast<decltype(&wingbeat_module)>(entry)();
  }
  fail("this needs the {0} module, which was not built; install {0}'s headers and build again",
       name);
}

bool has_module(std::string_view name) {
  try {
    return module_table(name) != nullptr;
  } catch (const IoError&) {
    return false;
  }
}

}  // namespace wingbeat::formats
