#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

#include <millrace/error.h>

namespace millrace::test {

/// The fuzzer's bytes. The first few choose options, and the rest is what gets parsed.
struct FuzzInput {
  std::size_t byte() {
    const std::string_view first = take(1);
    return first.empty() ? 0 : static_cast<unsigned char>(first[0]);
  }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[byte() % choices.size()];
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }

  /// Up to `end`, which is dropped.
  std::string_view take_until(char end) {
    const std::string_view taken = take(rest.find(end));
    take(1);
    return taken;
  }

  std::string_view rest;
};

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Each target defines this. Refusing the input with an Error is fine; all else is a finding.
void fuzz(FuzzInput input);

}  // namespace millrace::test

// NOLINTNEXTLINE(misc-definitions-in-headers): libFuzzer's entry point.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    millrace::test::fuzz({{reinterpret_cast<const char*>(data), size}});
  } catch (const millrace::Error&) {
    // A refusal.
  }
  return 0;
}
