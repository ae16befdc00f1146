#include "giant/arrays.hpp"

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

#include "core/element.hpp"
#include "core/text.hpp"
#include "giant/files/endpoint.hpp"
#include "plan/file.hpp"

namespace wingbeat::test {
namespace {

bool is_single(ElementType type) { return core::precision_of(type) == Precision::f32; }

}  // namespace

std::string encode(const Values& values, ElementType type) {
  std::string bytes;
  const auto add = [&](auto number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  const auto add_part = [&](long double part) {
    is_single(type) ? add(static_cast<float>(part)) : add(static_cast<double>(part));
  };
  for (const Value& value : values) {
    add_part(value.real());
    if (core::is_complex(type)) add_part(value.imag());
  }
  return bytes;
}

Values decode(const std::string& bytes, ElementType type) {
  std::size_t at = 0;
  const auto take = [&](auto number) -> long double {
    std::memcpy(&number, bytes.data() + at, sizeof number);
    at += sizeof number;
    return number;
  };
  const auto take_part = [&] { return is_single(type) ? take(float{}) : take(double{}); };
  Values values;
  while (at < bytes.size()) {
    values.emplace_back(take_part());
    if (core::is_complex(type)) values.back().imag(take_part());
  }
  return values;
}

View view_of(std::string& bytes, ElementType type) {
  return {bytes.data(), type, std::ssize(bytes) / core::bytes_of(type), MemorySpace::host};
}

int occurrences(const std::string& text, const std::string& words) {
  int count = 0;
  for (auto at = text.find(words); at != std::string::npos; at = text.find(words, at + 1)) ++count;
  return count;
}

TestFolder::TestFolder() : path_(std::filesystem::temp_directory_path() / "wingbeat-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) giant::fail_io("write", path_);
}

TestFolder::~TestFolder() { std::filesystem::remove_all(path_); }

std::string TestFolder::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(path(name)) << bytes;
  return path(name);
}

std::string TestFolder::read(const std::string& name) const { return plan::read_file(path(name)); }

void TestFolder::flip(const std::string& name, Extent byte) const {
  const auto time = std::filesystem::last_write_time(path(name));
  std::string bytes = read(name);
  bytes.at(byte) ^= 1;
  std::filesystem::last_write_time(write(name, bytes), time);
}

std::string TestFolder::names() const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    names.insert(entry.path().filename());
  }
  return core::join(std::vector(names.begin(), names.end()), " ");
}

}  // namespace wingbeat::test
