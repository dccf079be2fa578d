// The model of out-of-vocabulary (OOV) words: names and numbers that no dictionary can list.
#pragma once

#include <cstddef>
#include <cstdint>

#include "text/tokenizer/dictionary.h"

namespace millrace {

enum class OovKind : std::uint8_t { chinese_name, compound_surname, transliteration, numeral };

/// Returns the bit of CharacterRoles::position_mask for the character at `index`, from 0 to 2, of a
/// word of `kind`.
constexpr std::uint16_t get_position_bit(OovKind kind, unsigned index) {
  return static_cast<std::uint16_t>(1U << (4 * index + static_cast<unsigned>(kind)));
}

inline constexpr std::size_t max_transliteration_length = 8;
inline constexpr Cost numeral_cost = 13 * cost_per_nat;
inline constexpr Cost compound_surname_cost = 12 * cost_per_nat;

/// The cost of a Han character in each position of an OOV word. A word costs the sum over its
/// characters.
struct CharacterRoles {
  std::uint16_t position_mask = 0;  ///< A prefilter on the first three characters of a word.

  Cost surname = infinite_cost;
  Cost given_name_only = infinite_cost;
  Cost given_name_first = infinite_cost;
  Cost given_name_last = infinite_cost;

  /// Bit i is set in the first and in the last character of two-character surname i.
  std::uint16_t compound_surnames_first = 0;
  std::uint16_t compound_surnames_last = 0;

  Cost transliteration_first = infinite_cost;
  Cost transliteration_middle = infinite_cost;
  Cost transliteration_last = infinite_cost;
};

}  // namespace millrace
