#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace millrace {

/// The character properties that the segmenters of unspaced scripts use.
struct LetterProperties {
  enum class Script : std::uint8_t { other, kana, thai, lao, khmer, burmese };

  /// Every character whose `script` is not `other` is below `limit`, and is three bytes in UTF-8.
  static constexpr char32_t limit = 0x3100;

  Script script = Script::other;
  bool is_mark = false;
  bool may_start_word = false;
  bool may_end_word = false;
};

/// Indexed by code point, up to LetterProperties::limit.
using LetterTable = std::span<const LetterProperties>;

/// Consecutive letters of one script. Their code points are the symbols of a Trie.
using ScriptRun = std::u16string_view;

inline constexpr std::size_t max_run_length = 1000;

/// The word length at each index of a ScriptRun where a word starts.
using WordLengths = std::array<std::uint16_t, max_run_length>;

}  // namespace millrace
