#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <wingbeat/giant.hpp>

#include "giant/files/file.hpp"

namespace wingbeat::giant {

/// An input or the output, checked against the shape that it must have.
struct Endpoint {
  /// `role` names the array in messages. These throw InvalidArgument, or IoError for a file that
  /// cannot be read.
  static Endpoint input(const GiantArray& array, const char* role,
                        const std::vector<Extent>& shape);
  static Endpoint output(const GiantArray& array, ElementType type,
                         const std::vector<Extent>& shape);

  static bool names_file(const GiantArray& array) { return !array.memory_; }

  bool is_file() const { return memory == nullptr && !path.empty(); }
  /// Whether writing one could change the other.
  bool overlaps(const Endpoint& other) const;
  /// Throws IoError unless an input's file is still as it was planned for. Returns what tells it
  /// from others: its size, the time of its last write, and a hash of samples.
  std::string identify(const File& file) const;

  ElementType type = ElementType::float32;
  Extent bytes = 0;
  /// An input's is never written.
  std::byte* memory = nullptr;
  /// Absolute, with links resolved.
  std::string path = {};
  /// Where a file's elements start, and for a .npy file what stands before them.
  Extent offset = 0;
  std::string header = {};

 private:
  static Endpoint locate(const GiantArray& array, const char* role);
  void require_size(const GiantArray& array, const char* role, const std::vector<Extent>& shape);
};

/// The file that writing to `path` makes, through any links. Its folder must exist.
std::string output_path(const std::string& path);

}  // namespace wingbeat::giant
