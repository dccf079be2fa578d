#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/anonymous_mapping.h"
#include "base/unicode/ascii.h"
#include "text/matcher/key_code_table.h"

namespace millrace::phrases {

/// An offset in a match key at which a run of ASCII letters and digits starts, or the code of any
/// other character.
using Token = std::uint32_t;

/// The match key of a span of text: the concatenated codes of its folded letters and digits.
///
///     text      Z.o.r.p, 蓝
///                 莓!
///     bytes     z o r p 13 9D 0E 93
///     starts    1 3 5 7 10  0 16  0
///
/// Wherever a phrase matches, by any rule, its key occurs in the text's key between two token
/// starts. Finding candidates is thus an exact string search, which the Prefilter performs.
class MatchKeyBuffer {
 public:
  /// The maximum number of text bytes between calls to `restart`.
  static constexpr std::size_t max_text_size = 2 * Phrases::reach;

  /// The maximum number of key bytes of one character: U+FDFA is three bytes that fold to fifteen
  /// letters.
  static constexpr std::size_t max_expansion_size = 15;

  /// The maximum number of key bytes, and thus of tokens. Wide loads may read one phrase length
  /// past the end. The last addend keeps a byte and its entry in `token_starts` out of the same
  /// cache set.
  static constexpr std::size_t capacity =
      max_expansion_size / 3 * max_text_size + Phrases::max_term_size + 1344;

  /// A token's text offset is stored in two bytes: a row index, and a 1-based offset within the
  /// row.
  static constexpr std::size_t row_size = 64;
  static_assert(max_text_size <= 256 * row_size);

  /// Three arrays with one entry per key byte, as `simd::append_match_key` writes them.
  struct Arrays {
    std::uint8_t* token_starts() const { return bytes + capacity; }
    std::uint8_t* rows() const { return bytes + 2 * capacity; }

    std::uint8_t* bytes;
  };

  explicit MatchKeyBuffer(KeyCodeTable code_table) : code_table_(code_table) {}

  /// Clears the key and sets its origin to `text`. `in_word` is true if an ASCII letter or digit
  /// precedes `text`.
  void restart(const char* text, bool in_word);

  /// Appends the key of the text up to offset `end`, which may be inside a character. The text is
  /// padded.
  void extend(std::size_t end);

  /// Omits the text up to `offset`, which is greater than `text_size()`, from the key.
  void skip_to(std::size_t offset);

  /// At least one phrase length past the end is readable, here and in `token_starts`.
  std::string_view bytes() const { return {mapping_.data(), size_}; }

  /// For each key byte, nonzero if a token starts there or it is the first byte past the end.
  const std::uint8_t* token_starts() const { return arrays().token_starts(); }

  /// Returns the text offset of `token`.
  std::size_t get_text_offset(Token token) const {
    return arrays().rows()[token] * row_size + token_starts()[token] - 1;
  }

  const char* text() const { return text_; }
  std::size_t text_size() const { return text_size_; }

 private:
  Arrays arrays() const { return {mapping_.as<std::uint8_t>()}; }

  KeyCodeTable code_table_;
  AnonymousMapping mapping_{3 * capacity};
  std::size_t size_ = 0;
  const char* text_ = nullptr;
  std::size_t text_size_ = 0;
  bool in_word_ = false;
};

inline bool is_ascii_word_byte(char byte) {
  return is_ascii_letter(byte) || (byte >= '0' && byte <= '9');
}

}  // namespace millrace::phrases
