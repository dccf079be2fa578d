#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "text/matcher/memory_account.h"
#include "text/matcher/phrase_table.h"

namespace millrace::phrases {

/// A trie of the variants of a PhraseTable, which lets the text select among many phrases that have
/// the same match key. It is stored as a sorted array of paths, and a node is a range of that
/// array.
///
/// A phrase's path is the id of its representative, its characters from the anchor forward, an end
/// label, its characters before the anchor in reverse order, and another end label. For loose
/// matching, characters are in their loose form and accents are omitted.
class VariantTrie {
 public:
  /// Neither end label occurs in a folded phrase.
  static constexpr char32_t end_label = '\0';
  static constexpr char32_t word_end_label = '\n';  ///< An end that requires a word boundary.

  struct Entry {
    std::u32string_view path;
    std::uint32_t phrase_id;
  };

  /// The entries whose paths share their first `depth` labels.
  struct Node {
    /// The result has no entries if there is no edge with `label`.
    Node find_child(char32_t label) const;
    char32_t get_max_label() const { return entries.back().path[depth]; }

    std::span<const Entry> entries;
    std::size_t depth;
  };

  VariantTrie(const PhraseTable& table, MemoryAccount& memory);

  Node find_root(std::uint32_t representative_id) const {
    return Node{entries_, 0}.find_child(representative_id);
  }

  char32_t get_label(char32_t folded) const;

 private:
  void append_path(const Phrase& phrase);

  bool loose_;
  std::vector<char32_t> labels_;
  std::vector<Entry> entries_;
};

}  // namespace millrace::phrases
