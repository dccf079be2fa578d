#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

/// A set of characters, laid out for a vector shuffle.
struct Separators {
  void add(std::string_view character) {
    if (character.size() > 1) {
      multibyte.emplace_back(character);
    } else {
      const auto byte = static_cast<unsigned char>(character[0]);
      ascii_rows[byte % 16] |= 1U << (byte / 16);
      by_low_nibble[byte % 16] = byte;
      if (!std::has_single_bit(ascii_rows[byte % 16])) has_distinct_low_nibbles = false;
    }
  }

  bool has_ascii(char character) const {
    const auto byte = static_cast<unsigned char>(character);
    return ((ascii_rows[byte % 16] >> (byte / 16)) & 1U) != 0;
  }

  /// Bit h of entry l is set if the ASCII byte with high nibble h and low nibble l is in the set.
  alignas(16) std::array<std::uint8_t, 16> ascii_rows{};
  std::vector<std::string> multibyte;

  /// If `has_distinct_low_nibbles`, a byte is in the set exactly when it equals the entry for its
  /// low nibble. An unused entry has another low nibble than its index.
  alignas(16) std::array<std::uint8_t, 16> by_low_nibble{1};
  bool has_distinct_low_nibbles = true;
};

}  // namespace millrace
