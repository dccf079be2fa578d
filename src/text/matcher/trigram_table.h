#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "text/matcher/memory_account.h"

namespace millrace::phrases {

/// An approximate set of the first three 16-bit codes of a list of strings, which
/// `simd::find_han_trigrams` tests with one load per position. A hash of the first code and six
/// bits of the second select an entry, and three bits of the third select a bit of it.
class TrigramTable {
 public:
  static constexpr std::uint16_t multiplier = 0x9E37;

  TrigramTable(std::size_t string_count, MemoryAccount& memory) {
    const std::size_t size =
        std::bit_ceil(std::clamp<std::size_t>(16 * string_count, 1U << 13, 1U << 16));
    memory.ensure_capacity(entries_, size);
    entries_.resize(size);
  }

  /// Adds a string of `length >= 1` codes, with the first in the low bits of `codes`.
  void insert(std::uint64_t codes, std::size_t length) {
    const std::size_t hash = static_cast<std::uint16_t>(codes * multiplier) >> get_shift();
    if (length == 1) {
      for (std::size_t second = 0; second < 64; ++second) entries_[hash ^ second] = 0xFF;
    } else {
      entries_[hash ^ (codes >> 24 & 63)] |= length == 2 ? 0xFF : 1U << (codes >> 40 & 7);
    }
  }

  /// Returns the number of low bits that are removed from the hash.
  int get_shift() const { return 16 - std::countr_zero(entries_.size()); }
  const std::uint8_t* entries() const { return entries_.data(); }

 private:
  std::vector<std::uint8_t> entries_;
};

}  // namespace millrace::phrases
