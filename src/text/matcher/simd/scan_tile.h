#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "text/matcher/han_filter.h"
#include "text/matcher/nibble_masks.h"
#include "text/matcher/tile.h"
#include "text/matcher/trigram_table.h"
#include "text/matcher/word_filter.h"

/// The kernels of AnchorFilter. They process whole rows of 64 bytes, so they may report offsets up
/// to the next multiple of 64 after `size`, and read 64 bytes more.
namespace millrace::simd {

struct WordScanOutput {
  std::uint32_t* words;       ///< The offsets of the words that the tables accept.
  std::uint32_t* characters;  ///< Of non-ASCII characters, except common Han and most punctuation.
};

/// Returns the ends of `out`, and may overwrite four entries after them. Reads `text[-1]`.
WordScanOutput find_words(const phrases::WordFilter::Words& words, const char* text,
                          std::size_t size, WordScanOutput out);

/// Writes the offsets below `size` of the characters of three or four bytes whose first three
/// `masks` accepts. Returns the end of `out`.
std::uint32_t* find_long_characters(const phrases::NibbleMasks& masks, const char* text,
                                    std::size_t size, std::uint32_t* out);

/// The common Han of a range of text, in the terms of han_filter.h.
struct HanSequence {
  static constexpr std::size_t max_row_count =
      (phrases::Tile::max_size + phrases::Tile::padding) / 64;
  static constexpr std::size_t max_size = max_row_count * 64 / 3 + 1;
  static constexpr std::size_t padding = 80;

  std::size_t size;
  std::array<phrases::HanFilter::Code, max_size + padding> codes;  ///< Followed by `padding` zeros.

  struct Row {
    std::uint64_t leads;  ///< Marks the first bytes of common Han.
    std::uint32_t offset;
    std::uint32_t end_index;  ///< The number of codes up to the end of this row.
  };
  std::array<Row, max_row_count> rows;  ///< Only those that have a code.

  std::size_t suspect_count;
  std::array<std::uint32_t, max_size> suspects;  ///< The offsets of a superset of the rare Han.
};

void extract_han(const char* text, std::size_t size, HanSequence& sequence);

/// Writes each index below `count` at which `table` accepts `codes`, which are those of a
/// HanSequence. Returns the end of `out`, and may overwrite four entries after it.
std::uint32_t* find_han_trigrams(const phrases::TrigramTable& table,
                                 const phrases::HanFilter::Code* codes, std::size_t count,
                                 std::uint32_t* out);

}  // namespace millrace::simd
