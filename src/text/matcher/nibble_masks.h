#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace millrace::phrases {

/// Teddy masks (see teddy_masks.h) that test only the low nibble of each byte. They need half the
/// instructions per byte and ignore ASCII case, but are selective only for a short list.
struct NibbleMasks {
  static constexpr std::size_t max_width = 6;
  static constexpr std::size_t bucket_count = 8;

  /// Any bytes may follow a string that is shorter than `max_width`.
  void add(std::string_view bytes, std::size_t bucket_index) {
    for (std::size_t index = 0; index < max_width; ++index) {
      for (int nibble = 0; nibble < 16; ++nibble) {
        if (index < bytes.size() && nibble != (bytes[index] & 15)) continue;
        tables[index][nibble] |= 1U << bucket_index;
      }
    }
  }

  alignas(16) std::array<std::array<std::uint8_t, 16>, max_width> tables{};
};

}  // namespace millrace::phrases
