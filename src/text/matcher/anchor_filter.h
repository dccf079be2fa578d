#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "text/matcher/han_filter.h"
#include "text/matcher/memory_account.h"
#include "text/matcher/phrase_table.h"
#include "text/matcher/tile.h"
#include "text/matcher/word_filter.h"

namespace millrace::phrases {

/// Finds the positions of unfolded text at which the anchor of a match may lie, so that a match key
/// is built only there. A HanFilter covers the phrases whose anchor is Han, and a WordFilter the
/// others.
class AnchorFilter {
 public:
  /// Returns nullopt for a list so long that most text would pass, and for loose matching unless
  /// every anchor is Han.
  static std::optional<AnchorFilter> build(const PhraseTable& table, MemoryAccount& memory);

  /// Sets `anchors` to the sorted offsets in `tile` that may be anchors, with possible duplicates.
  /// `tile` is at most `Tile::max_size` bytes of `text`. Returns false if any offset may be one, or
  /// too many to list.
  bool find_anchors(std::string_view text, std::string_view tile, TileOffsets& anchors) const;

 private:
  std::optional<HanFilter> han_filter_;
  std::optional<WordFilter> word_filter_;
};

}  // namespace millrace::phrases
