#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

/// Character properties from ICU, in tables that make_tables.cpp generates at build time. A lookup
/// is three loads, and needs no initialization at startup.
namespace millrace::unicode {

enum class Kind : std::uint8_t {
  word,        ///< A letter, digit or mark of a script that puts spaces between words.
  han,         ///< A Chinese character.
  unspaced,    ///< Kana, Hangul, Thai and similar scripts; also the default.
  symbol,      ///< Punctuation, symbols, emoji and control characters.
  space,       ///< White space within a line.
  line_break,  ///< All other white space.
  invisible,   ///< Folds to nothing: a soft hyphen, a zero-width space, a variation selector.
  barrier,     ///< NUL, and the U+FFFD that replaces an invalid byte.
};

/// Mappings are stored as deltas from the code point, so most characters share a few entries.
struct Properties {
  std::int32_t folded;  ///< If `folded_size` is not 1, an index into `table::expansions`.
  std::int32_t simplified;
  std::int32_t loose;
  std::uint8_t folded_size;
  std::uint8_t combining_class;  ///< Of the last character of the folded form.
  Kind kind;
  bool is_accent : 1;    ///< A diacritic, vowel point or tatweel, which loose matching ignores.
  bool attaches : 1;     ///< Normalization may compose or reorder it with preceding text.
  bool may_compose : 1;  ///< It attaches, and folding it in context requires ICU.
};

namespace table {

inline constexpr unsigned block_bits = 6;
inline constexpr char32_t block_mask = (1U << block_bits) - 1;

// Only the generated file knows the sizes.
extern const std::uint16_t blocks[];
extern const std::uint16_t entries[];
extern const Properties properties[];
extern const char32_t expansions[];
extern const char32_t variants[];
extern const std::size_t variant_count;

}  // namespace table

/// Here and below, `character` is at most U+10FFFF.
inline const Properties& get_properties(char32_t character) {
  const std::size_t block = table::blocks[character >> table::block_bits];
  return table::properties[table::entries[block << table::block_bits |
                                          (character & table::block_mask)]];
}

/// Calls `callback` with each character of the NFKC_Casefold of `character` in isolation.
template <class Callback>
void for_each_folded(char32_t character, const Callback& callback) {
  const Properties& entry = get_properties(character);
  if (entry.folded_size == 1) {
    callback(static_cast<char32_t>(character + entry.folded));
    return;
  }
  for (int i = 0; i < entry.folded_size; ++i) callback(table::expansions[entry.folded + i]);
}

/// Returns the simplified form of a traditional Chinese character, or any other character
/// unchanged. Suitable for matching but not for display: 乾隆 becomes 干隆.
inline char32_t to_simplified(char32_t character) {
  return character + get_properties(character).simplified;
}

/// Returns the ASCII form of a typographic apostrophe, quotation mark or hyphen, or any other
/// folded character unchanged. Phrase matching applies this after NFKC_Casefold.
constexpr char32_t to_ascii_punctuation(char32_t folded) {
  switch (folded) {
    case 0x02BB:  // Modifier letters turned comma and apostrophe
    case 0x02BC:
    case 0x05F3:  // Hebrew geresh
    case U'‘':
    case U'’':
    case U'‚':
    case U'‛':
    case U'‹':
    case U'›':
      return '\'';
    case 0x05F4:  // Hebrew gershayim
    case U'“':
    case U'”':
    case U'„':
    case U'‟':
    case U'«':
    case U'»':
      return '"';
    case 0x05BE:  // Hebrew maqaf
    case 0x2010:  // Hyphen
    case 0x2012:  // Figure dash, en dash, em dash and horizontal bar
    case 0x2013:
    case 0x2014:
    case 0x2015:
    case 0x2212:  // Minus sign
      return '-';
    default:
      return folded;
  }
}

/// Tests for the combining dot that NFKC_Casefold leaves of İ. Phrase matching omits it.
constexpr bool is_redundant_dot(char32_t previous, char32_t folded) {
  return folded == 0x0307 && previous == 'i';
}

/// Returns the loose form of a folded character: simplified, without accents, with a confusable
/// letter mapped to Latin, a radical to its ideograph, and a name dot or typographic punctuation to
/// ASCII.
inline char32_t fold_loose(char32_t folded) {
  return folded + get_properties(folded).loose;
}

/// Returns the visible characters that folding or `fold_loose` changes.
inline std::span<const char32_t> get_variants() {
  return {table::variants, table::variant_count};
}

}  // namespace millrace::unicode
