#include "formats/memory_limit.hpp"

#include <fstream>

#include "formats/text.hpp"

namespace wingbeat::formats {

std::optional<Extent> memory_limit(const std::string& root) {
  std::optional<Extent> least;
  std::ifstream groups(root + "/proc/self/cgroup");
  // A line is NUMBER:CONTROLLERS:GROUP, and version 2 names no controller.
  for (std::string line; std::getline(groups, line);) {
    const auto fields = split(line, ':');
    if (fields.size() < 3 || (!fields[1].empty() && fields[1] != "memory")) continue;
    const char* const file = fields[1].empty() ? "memory.max" : "memory.limit_in_bytes";
    std::string group = line.substr(fields[0].size() + fields[1].size() + 2) + '/';
    // A container may see its own group at the top, so one that is absent is passed over.
    for (auto end = group.size() - 1; end != std::string::npos; end = group.rfind('/')) {
      group.resize(end);
      std::ifstream limit(text("{}/sys/fs/cgroup/{}{}/{}", root, fields[1], group, file));
      if (Extent bytes = 0; limit >> bytes && (!least || bytes < *least)) least = bytes;
    }
  }
  return least;
}

}  // namespace wingbeat::formats
