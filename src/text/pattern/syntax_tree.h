// The syntax tree of a pattern. Its characters are folded, so it describes a FoldedText.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace millrace::patterns {

/// An inclusive range of code points.
struct CharacterRange {
  char32_t first;
  char32_t last;
};

/// A size or a repetition count without an upper bound. Sizes saturate at this value.
inline constexpr std::size_t unbounded = std::size_t{1} << 30;

struct Node {
  enum class Type : std::uint8_t {
    characters,
    concatenation,
    alternation,
    repetition,
    line_start,
    line_end,
    word_boundary,
    not_word_boundary,
  };

  Type type = Type::concatenation;
  std::vector<Node> children = {};
  std::vector<CharacterRange> ranges = {};  ///< Of `characters`; sorted and disjoint.
  std::size_t min_count = 0;                ///< Of a repetition, as are the next two.
  std::size_t max_count = 0;
  bool is_lazy = false;
};

using ByteSet = std::bitset<256>;

/// Describes the strings whose bytes are each in the set with the same index.
using ByteSequence = std::vector<ByteSet>;

/// Returns one sequence for each UTF-8 length in `ranges`. Together they describe a superset.
std::vector<ByteSequence> encode_ranges(const std::vector<CharacterRange>& ranges);

/// Returns whether `character` is a non-ASCII letter, digit or mark of a spaced script.
bool is_non_ascii_word_character(char32_t character);
bool has_non_ascii_word_character(const std::vector<CharacterRange>& ranges);

bool can_match_empty(const Node& node);
bool has_word_assertion(const Node& node);

/// Returns an upper bound on the bytes of a match.
std::size_t get_max_size(const Node& node);

/// Returns a superset of the bytes that a match contains.
ByteSet get_alphabet(const Node& node);

/// Returns `node` in RE2's syntax. If it has a word assertion, the expression requires each
/// non-ASCII word character of the text to be enclosed in `word_prefix` and `word_suffix`. Those
/// are word characters to RE2's ASCII-only \b, and do not otherwise occur in folded text.
std::string format_regex(const Node& node);

inline constexpr char word_prefix = 'A';
inline constexpr char word_suffix = 'Z';

/// Returns an expression for the suffixes of a text that are prefixes of a match of `node`. It
/// treats word assertions as true.
std::string format_partial_match_regex(const Node& node);

}  // namespace millrace::patterns
