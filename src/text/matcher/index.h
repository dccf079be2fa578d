#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "text/matcher/anchor_filter.h"
#include "text/matcher/phrase_table.h"
#include "text/matcher/prefilter.h"
#include "text/matcher/teddy_masks.h"
#include "text/matcher/variant_trie.h"

namespace millrace::phrases {

/// The immutable data structures that a Search uses for one set of phrases.
struct Index {
  /// The upper bound of `margin()`.
  static constexpr std::size_t max_margin = 2 * Phrases::reach + 16;

  Index(std::unique_ptr<const PhraseTable> phrases, MemoryAccount& memory);

  /// Returns the number of bytes that a Search needs on each side of its block.
  std::size_t margin() const;

  std::unique_ptr<const PhraseTable> table;
  Prefilter prefilter;
  VariantTrie variants;

  /// An upper bound on the number of letters or stars that one match and its neighbours contain.
  std::size_t max_match_letters = 0;

  bool has_allowed = false;
  bool starts_before_anchors = false;  ///< Some hit may start before its anchor.
  bool has_only_symbols = false;       ///< Some phrase has an empty match key.

  /// The characters that can start an occurrence of a phrase with an empty match key.
  TeddyMasks first_symbols;

  /// If present, selects the only text positions for which a match key must be built.
  std::optional<AnchorFilter> anchor_filter;
};

}  // namespace millrace::phrases
