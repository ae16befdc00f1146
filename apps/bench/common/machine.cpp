#include "bench/common/machine.hpp"

#include <sys/utsname.h>

#include <fstream>

namespace wingbeat::bench {
namespace {

std::string cpuinfo(std::string_view key) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const auto colon = line.find(':');
    const std::string_view view = line;
    if (colon != std::string::npos && trim(view.substr(0, colon)) == key) {
      return std::string(trim(view.substr(colon + 1)));
    }
  }
  return "";
}

std::string vector_extensions() {
  std::vector<std::string> found;
  for (const auto& flag : split(cpuinfo("flags") + " " + cpuinfo("Features"), " ")) {
    for (const char* known : {"sse2", "avx", "avx2", "avx512f", "asimd", "sve"}) {
      if (flag == known) found.push_back(flag);
    }
  }
  return join(found, " ");
}

}  // namespace

std::string processor_name() {
  std::string name = cpuinfo("model name");
  if (name.empty()) return "unnamed processor";
  // Virtual machines give one name to every generation.
  const std::string family = cpuinfo("cpu family");
  if (!family.empty()) name += " (family " + family + ", model " + cpuinfo("model") + ")";
  return name;
}

Fields describe_machine() {
  utsname names{};
  uname(&names);
  Fields machine;
  machine.set("hostname", names.nodename)
      .set("system", std::string(names.sysname) + " " + names.release + " " + names.machine)
      .set("processor", processor_name())
      .set("vector_extensions", vector_extensions())
      .set("cores", std::to_string(system::count_cores()))
      .set("memory_bytes", std::to_string(system::physical_memory_bytes()));
  return machine;
}

std::string backend_named(const std::string& device) {
  const std::string name = device.substr(0, device.find(':'));
  return name == "cuda" || name == "hip" || name == "opencl" ? name : "";
}

std::optional<int> device_number(const std::string& device, const std::string& backend) {
  if (device == backend) return 0;
  return parse_integer(device.starts_with(backend + ":") ? device.substr(backend.size() + 1)
                                                         : device);
}

}  // namespace wingbeat::bench
