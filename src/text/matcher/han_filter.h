#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "text/matcher/blocked_bloom_filter.h"
#include "text/matcher/memory_account.h"
#include "text/matcher/nibble_masks.h"
#include "text/matcher/phrase_table.h"
#include "text/matcher/tile.h"
#include "text/matcher/trigram_table.h"

namespace millrace::phrases {

/// Finds the possible anchors of matches that start with Han.
///
/// Common Han is U+4000 to U+9FFF, which folding does not change. Rare Han is any other character
/// that is Han or folds to it. In text without rare Han, the common Han of a match are those of its
/// phrase, whatever line breaks, invisible characters or loose gaps lie between them. The filter
/// therefore extracts the sequence of common Han, tests each trigram in a table, and looks up the
/// prefixes at the remaining positions in a Bloom filter. For loose matching, both contain every
/// traditional form.
class HanFilter {
 public:
  /// The last two UTF-8 bytes of a common Han character, as a little-endian integer.
  using Code = std::uint16_t;

  static constexpr std::uint8_t min_lead_byte = 0xE4;
  static constexpr std::uint8_t max_lead_byte = 0xE9;

  HanFilter(std::span<const Phrase* const> phrases, bool loose, MemoryAccount& memory);

  /// Appends the possible anchors. Returns false if the tile has rare Han or dense trigrams.
  bool append_anchors(const Tile& tile, TileOffsets& anchors) const;

 private:
  class CharacterForms;

  void add_phrase(std::string_view folded, const CharacterForms& forms);
  bool scan_sequence(const Tile& tile, std::size_t begin, std::size_t end,
                     TileOffsets& anchors) const;

  std::bitset<1U << 12> first_codes_;  ///< Indexed by the 12 payload bits of a code.
  TrigramTable trigrams_;
  BlockedBloomFilter prefixes_;              ///< The first one to four codes of each phrase.
  std::vector<std::uint64_t> prefix_masks_;  ///< One for each length of prefix that occurs.

  /// For a short list, every form of the anchors. The sequence is then extracted only near them.
  std::optional<NibbleMasks> anchor_masks_;
};

}  // namespace millrace::phrases
