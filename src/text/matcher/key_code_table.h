#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include <millrace/phrases.h>

namespace millrace::phrases {

/// The bytes that one character contributes to a match key (see match_key_buffer.h): two for Han
/// and Hangul, one for any other letter or digit, and none for a character that a match may skip or
/// reorder.
struct KeyCode {
  /// A value of `size()`: the character folds to several characters, some of which have a code.
  static constexpr std::uint32_t expansion = 0x7F;

  std::uint32_t size() const { return bits >> 16 & 0xFF; }

  /// Bits 0-15 hold the code, bits 16-23 its size, and bit 24 is set so that the value is never 0.
  std::uint32_t bits;
};

/// Maps characters to key codes. Each code is computed on first use and cached for the process.
class KeyCodeTable {
 public:
  explicit KeyCodeTable(Phrases::Matching matching);

  KeyCode get_code(char32_t character) const {
    const std::uint32_t bits = std::atomic_ref(codes_[character]).load(std::memory_order_relaxed);
    if (bits == 0) [[unlikely]] {
      return compute_and_cache(*this, character);
    }
    return {bits};
  }

  bool is_loose() const { return loose_; }

 private:
  /// Takes `table` by value, so that a calling loop can keep the original in registers.
  static KeyCode compute_and_cache(KeyCodeTable table, char32_t character);

  std::uint32_t* codes_;  ///< Shared between threads; accessed only atomically.
  bool loose_;
};

}  // namespace millrace::phrases
