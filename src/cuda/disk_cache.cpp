#include "cuda/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>
#include <utility>
#include <vector>

namespace wingbeat::cuda {
namespace {

// A file is `preamble(key)`, the image, and the digest of both.
constexpr std::string_view extension = ".kernel";
constexpr std::size_t digest_size = 16;

std::string preamble(std::string_view key) {
  return ("wingbeat kernel 1\n" + std::to_string(key.size()) + "\n").append(key);
}

class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  int descriptor() const { return descriptor_; }

  /// Calls `read` or `write` until all the bytes have moved.
  template <class Call>
  bool transfer(Call call, std::string& bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t moved = call(descriptor_, bytes.data() + done, bytes.size() - done);
      if (moved < 0 && errno == EINTR) continue;
      if (moved <= 0) return false;
      done += static_cast<std::size_t>(moved);
    }
    return true;
  }

 private:
  int descriptor_;
};

void make_folders(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::string short_digest(std::string_view bytes) {
  std::uint64_t hash = bytes.size();
  for (std::size_t at = 0; at < bytes.size(); at += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
    // Each step is a bijection, so a change within one word always changes the result.
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93U;
    hash ^= hash >> 29;
  }
  std::string digits(digest_size, '0');
  for (char& digit : digits) {
    digit = "0123456789abcdef"[hash >> 60];
    hash <<= 4;
  }
  return digits;
}

DiskCache::DiskCache(std::string folder, std::uint64_t capacity)
    : folder_(std::move(folder)), capacity_(capacity) {}

DiskCache DiskCache::of_user() {
  for (const auto& [name, below] : {std::pair{"WINGBEAT_CACHE_DIR", "/kernels"},
                                    {"XDG_CACHE_HOME", "/wingbeat/kernels"},
                                    {"HOME", "/.cache/wingbeat/kernels"}}) {
    if (const std::string root = variable(name); !root.empty()) return DiskCache(root + below);
  }
  return DiskCache("");
}

bool DiskCache::is_private() const {
  struct stat status {};
  return stat(folder_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string DiskCache::path_of(std::string_view key) const {
  return (folder_ + "/" + short_digest(key)).append(extension);
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
  if (!is_private()) return std::nullopt;
  const File file(open(path_of(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status {};
  if (fstat(file.descriptor(), &status) != 0 || status.st_uid != geteuid()) return std::nullopt;

  const std::string start = preamble(key);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size < start.size() + digest_size || size > capacity_) return std::nullopt;
  std::string bytes(size, '\0');
  if (!file.transfer(read, bytes)) return std::nullopt;
  const std::string_view body = std::string_view(bytes).substr(0, size - digest_size);
  if (!body.starts_with(start) || !bytes.ends_with(short_digest(body))) return std::nullopt;

  // The time of change stands for the time of last use, to within an hour.
  if (std::time(nullptr) - status.st_mtime > 3600) futimens(file.descriptor(), nullptr);
  return std::string(body.substr(start.size()));
}

void DiskCache::store(std::string_view key, std::string_view image) const {
  if (folder_.empty()) return;
  make_folders(folder_);
  if (!is_private()) return;

  std::string bytes = preamble(key).append(image);
  bytes += short_digest(bytes);
  const std::string path = path_of(key);
  std::string draft = path + ".XXXXXX";
  const File file(mkostemp(draft.data(), O_CLOEXEC));
  if (file.descriptor() < 0) return;
  if (!file.transfer(write, bytes) || std::rename(draft.c_str(), path.c_str()) != 0) {
    unlink(draft.c_str());
  }
}

void DiskCache::prune() const {
  if (!is_private()) return;
  const auto close_listing = [](DIR* listing) { closedir(listing); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(opendir(folder_.c_str()));
  if (!listing) return;

  struct Entry {
    std::time_t used;
    std::uint64_t bytes;
    std::string name;
  };
  std::vector<Entry> entries;
  std::uint64_t total = 0;
  while (const dirent* found = readdir(listing.get())) {
    // This takes in the drafts of writers that were killed, and no file of anyone else's.
    const std::string_view name = found->d_name;
    struct stat status {};
    if (name.find(extension) != digest_size ||
        fstatat(dirfd(listing.get()), found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
      continue;
    }
    entries.push_back({status.st_mtime, static_cast<std::uint64_t>(status.st_size), found->d_name});
    total += entries.back().bytes;
  }
  if (total <= capacity_) return;

  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.used < b.used; });
  for (const Entry& entry : entries) {
    if (total <= capacity_ / 4 * 3) break;
    unlinkat(dirfd(listing.get()), entry.name.c_str(), 0);
    total -= entry.bytes;
  }
}

}  // namespace wingbeat::cuda
