#include "text/matcher/word_filter.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "text/matcher/match_key_buffer.h"
#include "text/matcher/simd/scan_tile.h"

namespace millrace::phrases {
namespace {

/// The longest lists for the first three kernels.
constexpr std::size_t max_sparse_narrow_count = 2;
constexpr std::size_t max_sparse_wide_count = 32;
constexpr std::size_t max_dense_wide_count = 200;
constexpr std::size_t min_character_spacing = 12;

/// Returns the prefix of the word at the anchor, which is empty unless the anchor is ASCII.
std::string_view get_first_word(const Phrase* phrase) {
  const std::string_view prefix = phrase->from_anchor().substr(0, WordFilter::prefix_size);
  return {prefix.begin(), std::ranges::find_if_not(prefix, is_ascii_word_byte)};
}

}  // namespace

WordFilter::WordFilter(std::span<const Phrase* const> phrases, KeyCodeTable code_table,
                       MemoryAccount& memory)
    : code_table_(code_table), words_{.keys = BlockedBloomFilter(phrases.size(), memory)} {
  key_starts_[0] = may_be_ascii;  // The code of an expansion.
  for (char byte = '0'; byte <= 'z'; ++byte) key_starts_[byte] = may_be_ascii;

  for (const Phrase* phrase : phrases) {
    if (const std::string_view word = get_first_word(phrase); word.empty()) {
      key_starts_[static_cast<std::uint8_t>(phrase->key()[0])] |= starts_other_phrase;
    } else {
      words_.keys.insert(Words::make_key(word.data(), word.size()));
    }
  }
  build_masks(phrases);
}

void WordFilter::add_to_masks(std::string_view word, std::size_t bucket_index) {
  words_.masks.add(word, bucket_index);
  if (word.size() < min_long_word_size) words_.short_buckets |= 1U << bucket_index;
}

void WordFilter::build_masks(std::span<const Phrase* const> phrases) {
  if (phrases.size() > max_dense_wide_count) {
    constexpr std::size_t long_bucket = NibbleMasks::bucket_count - 1;
    words_.masks.add({}, long_bucket);
    for (const Phrase* phrase : phrases) {
      const std::string_view word = get_first_word(phrase);
      if (!word.empty() && word.size() < min_long_word_size)
        add_to_masks(word, (word[0] & 15) % long_bucket);
    }
    words_.kernel = words_.short_buckets == 0 ? Kernel::long_words : Kernel::dense_narrow;
    return;
  }

  std::vector<std::string_view> words(phrases.size());
  std::ranges::transform(phrases, words.begin(), get_first_word);
  std::erase(words, "");
  // Words of one length, and then of one first nibble, share a bucket, which keeps it selective.
  std::ranges::sort(words, {}, [](std::string_view word) {
    return std::pair(std::min(word.size(), NibbleMasks::max_width), word[0] & 15);
  });
  for (std::size_t index = 0; index < words.size(); ++index)
    add_to_masks(words[index], index * NibbleMasks::bucket_count / words.size());
  words_.kernel = words.size() <= max_sparse_narrow_count ? Kernel::sparse_narrow
                  : words.size() <= max_sparse_wide_count ? Kernel::sparse_wide
                                                          : Kernel::dense_wide;
}

bool WordFilter::append_anchors(const Tile& tile, TileOffsets& anchors) const {
  // A character after the tile may belong to a word that starts in it.
  constexpr std::size_t max_count = (Tile::max_size + prefix_size + 64) / 2 + 4;
  std::array<std::uint32_t, max_count> words;
  std::array<std::uint32_t, max_count> characters;
  const auto [words_end, characters_end] = simd::find_words(
      words_, tile.data, tile.size + prefix_size, {words.data(), characters.data()});
  if (tile.is_dense(characters_end - characters.data(), min_character_spacing)) return false;

  for (const std::uint32_t offset : std::span(words.data(), words_end)) {
    if (offset < tile.size) anchors.push_back(offset);
  }
  for (const std::uint32_t offset : std::span(characters.data(), characters_end)) {
    const char* const character = tile.data + offset;
    const KeyCode code = code_table_.get_code(unicode::decode_character(character));
    const bool may_start_key = code.size() != 0 && key_starts_[code.bits & 0xFF] != 0;
    if (may_start_key || is_ascii_word_byte(character[-1]))
      examine_character(tile, offset, anchors);
  }
  return true;
}

/// Appends the anchors that the non-ASCII character at `offset` makes possible: itself, and the
/// start of the word before it.
void WordFilter::examine_character(const Tile& tile, std::size_t offset,
                                   TileOffsets& anchors) const {
  const char32_t character = unicode::decode_character(tile.data + offset);
  bool folds_to_word = false;
  bool may_start_other_phrase = false;
  unicode::for_each_folded(character, [&](char32_t folded) {
    const KeyCode code = code_table_.get_code(folded);
    if (code.size() == 0) return;
    folds_to_word |= folded < 0x80;
    may_start_other_phrase |= (key_starts_[code.bits & 0xFF] & starts_other_phrase) != 0;
  });
  if ((folds_to_word || may_start_other_phrase) && offset < tile.size) anchors.push_back(offset);

  const unicode::Properties& properties = unicode::get_properties(character);
  if (!folds_to_word && !properties.attaches && properties.kind != unicode::Kind::invisible) return;
  std::size_t start = offset;
  while (start != 0 && offset - start < prefix_size && is_ascii_word_byte(tile.data[start - 1]))
    --start;
  if (start < std::min(offset, tile.size)) anchors.push_back(start);
}

}  // namespace millrace::phrases
