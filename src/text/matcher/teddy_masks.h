#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace millrace::phrases {

/// The lookup tables of the Teddy algorithm, with which SIMD code tests 64 positions at once
/// against the first `width` bytes of a set of strings. They reject nearly every position for a
/// short list, and the tokens of other scripts for a long list.
///
/// The strings are assigned to eight buckets according to their first byte. For each
/// nibble of each prefix byte, a table maps its value to the buckets in which that value occurs.
struct TeddyMasks {
  static constexpr std::size_t width = 4;
  static constexpr std::size_t bucket_count = 8;
  using Table = std::array<std::uint8_t, 16>;
  using WideTable = std::array<std::uint8_t, 64>;

  /// `bytes` must not be empty.
  void add(std::string_view bytes) {
    const std::size_t bucket_index = static_cast<std::uint8_t>(bytes[0]) % bucket_count;
    const auto bucket_bit = static_cast<std::uint8_t>(1U << bucket_index);
    const std::size_t table_index = is_split ? bytes[0] >> 3 & 3 : 0;
    const auto accept = [&](std::size_t index, std::uint8_t byte) {
      low[index][byte & 15] |= bucket_bit;
      high[index][byte >> 4] |= bucket_bit;
      six_bits[index][index == 0 ? 0 : table_index][byte & 63] |= bucket_bit;
    };
    for (std::size_t index = 0; index < width; ++index) {
      if (index < bytes.size()) {
        accept(index, bytes[index]);
      } else {  // Any byte may follow a short string. These values cover every entry.
        for (std::uint8_t value = 0; value < 64; ++value) accept(index, value | value << 6);
      }
    }
  }

  /// If set, bits 3 and 4 of the first byte select one of four wide tables for each later byte.
  /// This distinguishes more strings, but is slower for a short list. Must be set before `add`.
  bool is_split = false;

  alignas(16) std::array<Table, width> low{};
  alignas(16) std::array<Table, width> high{};
  /// Tables indexed by the low six bits of a byte, which AVX-512 VBMI looks up in one instruction.
  std::array<std::array<WideTable, 4>, width> six_bits{};
};

}  // namespace millrace::phrases
