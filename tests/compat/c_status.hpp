#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include <wingbeat/wingbeat.h>

namespace wingbeat::test {

inline testing::AssertionResult is_ok(wingbeat_status status) {
  if (status == WINGBEAT_OK) return testing::AssertionSuccess();
  return testing::AssertionFailure() << wingbeat_last_error();
}

inline testing::AssertionResult fails(wingbeat_status status, std::string_view words,
                                      wingbeat_status expected = WINGBEAT_INVALID_ARGUMENT) {
  const std::string_view message = wingbeat_last_error();
  if (status == expected && message.find(words) != std::string_view::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << status << ": " << message;
}

}  // namespace wingbeat::test
