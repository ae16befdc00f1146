#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include <wingbeat/error.hpp>

namespace wingbeat::test {

/// Whether `action` throws an `Expected` whose message holds `words`.
template <class Expected = InvalidArgument, class Action>
testing::AssertionResult fails_with(std::string_view words, const Action& action) {
  try {
    action();
  } catch (const Expected& error) {
    if (std::string_view(error.what()).find(words) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace wingbeat::test
