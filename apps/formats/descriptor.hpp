#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <utility>

namespace wingbeat::formats {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  /// On failure `errno` says why.
  [[nodiscard]] bool write_all(const char* data, std::size_t count) const {
    for (std::size_t done = 0; done < count;) {
      const auto put = ::write(number_, data + done, count - done);
      if (put < 0 && errno != EINTR) return false;
      if (put > 0) done += put;
    }
    return true;
  }

 private:
  int number_;
};

}  // namespace wingbeat::formats
