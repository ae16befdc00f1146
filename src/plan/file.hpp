#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace wingbeat::plan {

/// The whole of a regular file. Throws IoError.
std::string read_file(const std::string& path);

/// Replaces a file's text, which is empty if there is no file, by `update(text)`. Readers see the
/// old text or the new, and processes that update one file take turns. Throws IoError.
void update_file(const std::string& path,
                 const std::function<std::string(std::string_view)>& update);

}  // namespace wingbeat::plan
