#include "plan/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>

#include <wingbeat/error.hpp>

#include "core/text.hpp"

namespace wingbeat::plan {
namespace {

[[noreturn]] void fail(const char* action, const std::string& path, const std::string& cause) {
  throw IoError(core::concat("cannot ", action, " ", core::quote(path), ": ", cause));
}

std::string last_error() { return std::generic_category().message(errno); }

class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ < 0) return;
    // Closing alone would leave a lock with any child that was forked meanwhile.
    flock(number_, LOCK_UN);
    close(number_);
  }

  int number() const { return number_; }

 private:
  int number_;
};

bool write_all(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(file.number(), text.data(), text.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
  }
  return fsync(file.number()) == 0;
}

}  // namespace

std::string read_file(const std::string& path) {
  // Opening a pipe would otherwise wait for a writer.
  const Descriptor file(path, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  if (file.number() < 0 || fstat(file.number(), &status) != 0) fail("read", path, last_error());
  if (!S_ISREG(status.st_mode)) fail("read", path, "it is not a regular file");

  std::string text;
  std::array<char, 4096> piece{};
  for (;;) {
    const ssize_t count = read(file.number(), piece.data(), piece.size());
    if (count == 0) return text;
    if (count < 0 && errno != EINTR) fail("read", path, last_error());
    if (count > 0) text.append(piece.data(), static_cast<std::size_t>(count));
  }
}

void update_file(const std::string& path,
                 const std::function<std::string(std::string_view)>& update) {
  // Where the path is a link, the file behind it is replaced.
  std::error_code error;
  std::filesystem::path target = std::filesystem::absolute(path, error);
  if (!error) target = std::filesystem::weakly_canonical(target, error);
  if (error) fail("write", path, error.message());

  // The folder is locked, since the file is about to be another. Some file systems have no locks,
  // and there an update may be lost to another but never mixed with it.
  const Descriptor folder(target.parent_path(), O_RDONLY | O_DIRECTORY);
  if (folder.number() < 0) fail("write", path, last_error());
  flock(folder.number(), LOCK_EX);

  struct stat status {};
  const bool exists = stat(target.c_str(), &status) == 0;
  const std::string text = update(exists ? read_file(path) : std::string());

  const std::string draft = core::concat(target.native(), ".", std::random_device()(), ".tmp");
  const Descriptor file(draft, O_WRONLY | O_CREAT | O_EXCL);
  if (file.number() < 0) fail("write", path, last_error());
  if (exists) fchmod(file.number(), status.st_mode & 0777);
  if (!write_all(file, text) || rename(draft.c_str(), target.c_str()) != 0) {
    const std::string cause = last_error();
    unlink(draft.c_str());
    fail("write", path, cause);
  }
}

}  // namespace wingbeat::plan
