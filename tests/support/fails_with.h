#pragma once

#include <string_view>

#include <gtest/gtest.h>
#include <millrace/error.h>

namespace millrace::test {

/// Whether `action` throws an Error whose message holds `words`.
template <class Action>
testing::AssertionResult fails_with(const Action& action, std::string_view words) {
  try {
    action();
  } catch (const Error& error) {
    if (std::string_view(error.what()).find(words) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace millrace::test
