#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "text/matcher/phrase_table.h"

/// A fast path that bypasses the Verifier for text that equals the phrase except for ASCII case.
namespace millrace::phrases {

enum class FastPathResult { match, no_match, inconclusive };

inline std::uint64_t to_ascii_lower_case(std::uint64_t word) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  const std::uint64_t low_bits = word & 0x7F * ones;
  const std::uint64_t from_a = low_bits + (0x80 - 'A') * ones;
  const std::uint64_t past_z = low_bits + (0x7F - 'Z') * ones;
  return word | (from_a & ~past_z & ~word & 0x80 * ones) >> 2;
}

/// Returns the length of the common prefix of `folded` and the padded `text`. The result may exceed
/// `folded.size()` if all of `folded` matches.
inline std::size_t get_common_prefix_size(std::string_view folded, const char* text) {
  for (std::size_t offset = 0;; offset += 8) {
    const std::uint64_t difference =
        to_ascii_lower_case(load_word(text + offset)) ^ load_word(folded.data() + offset);
    if (difference != 0 || offset + 8 >= folded.size()) {
      return offset + std::countr_zero(difference) / 8;
    }
  }
}

inline FastPathResult check_neighbour(char32_t neighbour, bool needs_boundary) {
  const unicode::Properties& properties = unicode::get_properties(neighbour);
  if (properties.attaches || properties.is_accent) return FastPathResult::inconclusive;
  return needs_boundary && properties.kind == unicode::Kind::word ? FastPathResult::no_match
                                                                  : FastPathResult::match;
}

/// Tests whether `phrase` occurs at `position` in the padded `text`.
inline FastPathResult verify_fast_path(const Phrase& phrase, std::string_view text,
                                       const char* position, bool loose) {
  const std::string_view folded = phrase.folded();
  const auto remaining_size = static_cast<std::size_t>(text.data() + text.size() - position);
  if (!phrase.has_fast_path || folded.size() >= remaining_size) return FastPathResult::inconclusive;

  if (const std::size_t prefix_size = get_common_prefix_size(folded, position);
      prefix_size < folded.size()) {
    const bool in_space =
        folded[prefix_size] == ' ' || (prefix_size > 0 && folded[prefix_size - 1] == ' ');
    const bool is_ascii = ((folded[prefix_size] | position[prefix_size]) & 0x80) == 0;
    return is_ascii && !in_space && !loose ? FastPathResult::no_match
                                           : FastPathResult::inconclusive;
  }
  const FastPathResult after =
      check_neighbour(unicode::decode_character(position + folded.size()), phrase.ends_word);
  if (after != FastPathResult::match || !phrase.starts_word || position == text.data())
    return after;
  return check_neighbour(unicode::previous_character(position), true);
}

}  // namespace millrace::phrases
