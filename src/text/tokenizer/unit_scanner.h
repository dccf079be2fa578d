// Splits text into units at Unicode's word boundaries. Each Han character is one unit, which a
// dictionary later merges. A run of another unspaced script is one unit, which a dictionary later
// splits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <millrace/document.h>

#include "text/tokenizer/dictionary.h"

namespace millrace {

/// The maximum number of units that scan_units writes beyond `requested_count`.
inline constexpr std::size_t max_unit_overrun = 40;

struct UnitScanResult {
  std::size_t count;
  std::size_t position;  ///< The offset at which to resume.
  bool has_han;
  bool has_unspaced;
};

/// Writes the start and end offsets of each unit from `position` on to `token_offsets`. Stops at
/// the end of `text`, or after `requested_count` units.
UnitScanResult scan_units(PaddedView text, std::size_t position, std::uint32_t* token_offsets,
                          std::size_t requested_count);

/// The units of a dictionary word, as the tokenizer would scan it. Only the first
/// Dictionary::max_word_length are guaranteed to be scanned.
class WordUnits {
 public:
  explicit WordUnits(std::string_view word);

  std::size_t count() const { return result_.count; }
  bool has_unspaced() const { return result_.has_unspaced; }

  /// Returns the offset of the first byte outside every unit, or the size of the word.
  std::size_t find_first_gap() const;

 private:
  std::array<std::uint32_t, 2 * (Dictionary::max_word_length + 1 + max_unit_overrun)>
      token_offsets_;
  UnitScanResult result_;
};

/// Returns the offset of the last boundary that is independent of the text around `text`, or 0.
std::size_t find_last_safe_boundary(std::string_view text);

/// Returns the suffix of `text` that consists of at most `max_count` Han characters.
std::string_view get_trailing_han(std::string_view text, std::size_t max_count);

}  // namespace millrace
