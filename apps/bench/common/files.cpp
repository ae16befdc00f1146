#include "bench/common/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace wingbeat::bench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const char* action, const fs::path& path) {
  throw std::system_error(errno, std::generic_category(),
                          std::string("cannot ") + action + " " + path.string());
}

bool write(const fs::path& path, const std::string& text, std::ios::openmode mode) {
  std::ofstream file(path, mode | std::ios::binary);
  file << text;
  file.close();
  return file.good();
}

}  // namespace

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 65536> chunk{};
  while (file.read(chunk.data(), chunk.size()) || file.gcount() > 0) {
    text.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (!file.eof()) fail("read", path);
  return text;
}

void replace_file(const fs::path& path, const std::string& text) {
  // A rename would put a plain file in the place of a link, or of a device such as /dev/null.
  const auto status = fs::symlink_status(path);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    if (!write(path, text, std::ios::trunc)) fail("write", path);
    return;
  }
  const fs::path draft = path.string() + ".part" + std::to_string(getpid());
  if (!write(draft, text, std::ios::trunc)) {
    const int reason = errno;
    unlink(draft.c_str());
    errno = reason;
    fail("write", path);
  }
  fs::rename(draft, path);
}

void append_to_file(const fs::path& path, const std::string& text) {
  if (!write(path, text, std::ios::app)) fail("write", path);
}

TemporaryDirectory::TemporaryDirectory() {
  std::string pattern = (fs::temp_directory_path() / "wingbeat-bench-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) fail("create", pattern);
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace wingbeat::bench
