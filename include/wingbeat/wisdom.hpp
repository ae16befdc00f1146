#pragma once

// Wisdom is what `Effort::measure` learned: the best recipe for a problem on some hardware. It is
// shared by all threads, and only ever a hint, so no wisdom can make a result wrong.

#include <cstddef>
#include <string>
#include <string_view>

#include <wingbeat/types.hpp>

namespace wingbeat {

struct WisdomReport {
  /// Entries taken in. Those for other hardware are among them: they are kept, but not used.
  std::size_t loaded = 0;
  /// Lines that were damaged, or in the format of a later release.
  std::size_t ignored = 0;
};

/// All the wisdom of this process, as text.
WINGBEAT_API std::string export_wisdom();

/// Adds wisdom, which replaces any for the same problem and hardware. It guides the plans that are
/// made from now on.
WINGBEAT_API WisdomReport import_wisdom(std::string_view text);

/// Adds this process's wisdom to a file, which is replaced whole or not at all. Throws IoError if
/// it cannot be written, or if it exists and is not wisdom that this release can keep.
WINGBEAT_API void save_wisdom(const std::string& path);

/// Imports a file. Throws IoError if it cannot be read.
WINGBEAT_API WisdomReport load_wisdom(const std::string& path);

WINGBEAT_API void forget_wisdom();

}  // namespace wingbeat
