#include "bench/harness/library.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <stdexcept>

namespace wingbeat::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view worker_prefix = "client-";

void add_search_path(Library& library, const fs::path& directory) {
  if (!fs::is_directory(directory)) {
    throw std::invalid_argument("path=" + directory.string() + " is not a directory");
  }
  const fs::path lib = fs::is_directory(directory / "lib") ? directory / "lib" : directory;
  std::string search = fs::absolute(lib).string();
  const char* inherited = std::getenv("LD_LIBRARY_PATH");
  if (inherited != nullptr && *inherited != '\0') search += std::string(":") + inherited;
  library.environment["LD_LIBRARY_PATH"] = search;
}

void apply_option(Library& library, const std::string& option) {
  const std::vector<std::string> client_keys{"device",    "threads",    "effort",
                                             "rigor",     "wisdom",     "wisdom_sp",
                                             "wisdom_dp", "time_limit", "isa"};
  const auto equals = option.find('=');
  const std::string key = option.substr(0, equals);
  const std::string value = equals == std::string::npos ? "" : option.substr(equals + 1);
  if (value.empty()) throw std::invalid_argument("option '" + option + "' needs KEY=VALUE");

  if (key == "label") {
    library.label = value;
  } else if (key == "path") {
    add_search_path(library, value);
  } else if (key == "env") {
    const auto split_at = value.find('=');
    if (split_at == std::string::npos) throw std::invalid_argument("env= needs NAME=VALUE");
    library.environment[value.substr(0, split_at)] = value.substr(split_at + 1);
  } else if (key == "threads" && parse_integer(value).value_or(0) < 1) {
    throw std::invalid_argument("threads=" + value + " is not a positive whole number");
  } else if (key == "isa" && value != "avx2") {
    throw std::invalid_argument("isa=" + value + " is not avx2");
  } else if (std::ranges::find(client_keys, key) != client_keys.end()) {
    // A colon separates options, so an OpenCL device 1:0 is written 1.0 here.
    library.options.set(key, key == "device" ? join(split(value, "."), ":") : value);
  } else {
    throw std::invalid_argument("unknown option '" + key + "'; a library takes label, path, env, " +
                                join(client_keys, ", "));
  }
}

Library parse_library(const std::string& specification) {
  const auto parts = split(specification, ":");
  const std::string& name = parts.front();
  const bool is_path = name.find('/') != std::string::npos;
  Library library;
  library.worker =
      is_path ? fs::path(name) : helper_directory() / (std::string(worker_prefix) + name);
  if (!fs::is_regular_file(library.worker)) {
    throw std::invalid_argument("there is no client '" + name + "'; this build has " +
                                join(installed_clients(), ", "));
  }
  for (std::size_t i = 1; i < parts.size(); ++i) apply_option(library, parts[i]);
  if (library.label.empty()) {
    library.label = is_path ? library.worker.filename().string() : name;
    for (const auto& option : parts) {
      const std::string value = option.substr(option.rfind('=') + 1);
      if (option.starts_with("effort=") || option.starts_with("rigor=")) {
        library.label += "-" + value;
      }
    }
  }
  return library;
}

}  // namespace

fs::path helper_directory() {
  const fs::path programs = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = (programs / WINGBEAT_BENCH_INSTALLED_HELPERS).lexically_normal();
  return fs::is_directory(installed) ? installed : programs.parent_path() / "lib/wingbeat-bench";
}

std::vector<std::string> installed_clients() {
  std::set<std::string> sorted;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(helper_directory(), ignored)) {
    const std::string file = entry.path().filename().string();
    if (file.starts_with(worker_prefix)) sorted.insert(file.substr(worker_prefix.size()));
  }
  std::vector<std::string> names;
  for (const bool own : {true, false}) {
    for (const auto& name : sorted) {
      if (name.starts_with("wingbeat") == own) names.push_back(name);
    }
  }
  return names;
}

std::vector<Library> parse_libraries(const LibraryChoice& choice) {
  std::vector<Library> libraries;
  std::set<std::string> labels;
  for (const auto& specification : choice.names.empty() ? installed_clients() : choice.names) {
    Library library = parse_library(specification);
    library.options.add_defaults(choice.defaults);
    library.timeout_seconds = choice.timeout_seconds;
    const std::string stem = library.label;
    for (int copy = 2; !labels.insert(library.label).second; ++copy) {
      library.label = stem + "-" + std::to_string(copy);
    }
    libraries.push_back(std::move(library));
  }
  return libraries;
}

}  // namespace wingbeat::bench
