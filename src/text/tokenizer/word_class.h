#pragma once

#include <cstddef>
#include <cstdint>

namespace millrace {

/// A character's Word_Break class (UAX #29), as ICU tailors it.
enum class WordClass : std::uint8_t {
  separator,
  letter,
  hebrew,
  digit,
  extend_num_let,  ///< `_`: joins letters and digits; not a word by itself.
  mid_letter,      ///< `·`: joins two letters.
  mid_num,         ///< `,`: joins two digits.
  mid_num_let,     ///< `.`: joins two letters or two digits.
  single_quote,    ///< Like mid_num_let, and may end a Hebrew word.
  double_quote,    ///< Joins two Hebrew letters.
  mark,            ///< Extend, Format or ZWJ: attaches to the previous character.
  hangul,
  han,
  kana,             ///< Includes the few non-Han ideographs.
  unspaced_letter,  ///< Line_Break=SA: Thai, Lao, Khmer, Burmese and others.
};

inline constexpr std::size_t word_class_count =
    static_cast<std::size_t>(WordClass::unspaced_letter) + 1;

/// Returns whether a unit that contains a character of `word_class` may be several words.
constexpr bool is_unspaced(WordClass word_class) {
  return word_class >= WordClass::kana;
}

/// The size of tables indexed by code point. They end after the last ideographic plane.
inline constexpr char32_t code_point_table_size = 0x40000;

/// Computes the class from ICU's properties. This is slow, so the build precomputes a table.
WordClass derive_word_class(char32_t character);

}  // namespace millrace
