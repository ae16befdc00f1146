#pragma once

#include <string>
#include <string_view>

namespace wingbeat::test {

/// Gives any bytes to a parser, and returns whether it took them. `parser` is a `--format`,
/// `journal`, `spelling` or `wisdom`. A refusal must be a wingbeat::Error; any other exception
/// passes through, and a broken promise about what was accepted is a std::logic_error.
bool exercise(std::string_view parser, const std::string& input);

}  // namespace wingbeat::test
