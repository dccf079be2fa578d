#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "text/matcher/blocked_bloom_filter.h"
#include "text/matcher/key_code_table.h"
#include "text/matcher/memory_account.h"
#include "text/matcher/nibble_masks.h"
#include "text/matcher/phrase_table.h"
#include "text/matcher/tile.h"

namespace millrace::phrases {

/// Finds the possible anchors of strict matches that do not start with Han. A word here is a run of
/// ASCII letters and digits.
///
/// A match of a phrase that starts with a word starts with the same word, except for case, unless
/// a non-ASCII character folds into that word or joins it. Words are therefore looked up in a Bloom
/// filter, and non-ASCII characters are examined one by one. Of any other phrase, only the first
/// byte of the match key is tested.
class WordFilter {
 public:
  /// The number of bytes of a word that are compared.
  static constexpr std::size_t prefix_size = 8;

  /// A shorter word passes only the buckets of the masks that contain such words.
  static constexpr std::size_t min_long_word_size = 6;

  /// The variants of `simd::find_words`, for lists of increasing length.
  enum class Kernel : std::uint8_t {
    sparse_narrow,  ///< Masks of four bytes reject most rows.
    sparse_wide,    ///< Masks of six bytes reject most rows.
    dense_wide,     ///< Masks of six bytes reject most words.
    dense_narrow,   ///< Masks of four bytes accept all long words, and reject most others.
    long_words,     ///< All long words pass, and no other.
  };

  /// The tables of `simd::find_words`.
  struct Words {
    static constexpr std::array<std::uint64_t, prefix_size + 1> prefix_masks{
        0,    0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF,
        ~0ULL};

    /// Returns the key of the word at `text`, where `1 <= size <= prefix_size`.
    static std::uint64_t make_key(const char* text, std::size_t size) {
      // Setting bit 5 converts a letter to lower case and leaves a digit unchanged.
      return (load_word(text) | 0x2020202020202020) & prefix_masks[size];
    }

    BlockedBloomFilter keys;
    NibbleMasks masks{};
    std::uint8_t short_buckets = 0;
    Kernel kernel = Kernel::long_words;
  };

  WordFilter(std::span<const Phrase* const> phrases, KeyCodeTable code_table,
             MemoryAccount& memory);

  /// Appends the possible anchors in unspecified order. Returns false if non-ASCII characters are
  /// dense.
  bool append_anchors(const Tile& tile, TileOffsets& anchors) const;

 private:
  /// Bit flags for what a match key with a given first byte may be.
  enum KeyStart : std::uint8_t { may_be_ascii = 1, starts_other_phrase = 2 };

  void add_to_masks(std::string_view word, std::size_t bucket_index);
  void build_masks(std::span<const Phrase* const> phrases);
  void examine_character(const Tile& tile, std::size_t offset, TileOffsets& anchors) const;

  KeyCodeTable code_table_;
  Words words_;
  std::array<std::uint8_t, 256> key_starts_{};
};

}  // namespace millrace::phrases
