#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "text/tokenizer/dictionary.h"
#include "text/tokenizer/trie.h"

namespace millrace {

/// Dictionary words that contain punctuation or symbols, such as C++ and 云朵·蓝莓. The unit
/// scanner skips those characters, so these words are matched against the bytes of the text
/// instead.
class PunctuatedWords {
 public:
  struct Match {
    std::uint32_t start;
    std::uint32_t end;
  };

  /// Has the built-in words and `entries`, each of which contains at least one unit, at least one
  /// character outside its units, and at most Dictionary::max_word_length characters. A later entry
  /// overrides an earlier one, and `infinite_cost` removes a word.
  explicit PunctuatedWords(std::span<const DictionaryEntry> entries = {});

  /// Returns the matches in `text` that start from `begin` to before `end`, which may overlap. They
  /// are in order of start, and the longest is first among those with the same start.
  std::vector<Match> find_matches(std::string_view text, std::size_t begin, std::size_t end) const;

  /// Returns whether `text`, which may be invalid UTF-8 and ends with a character outside every
  /// unit, ends with a proper prefix of a word.
  bool ends_with_prefix(std::string_view text) const;

  std::size_t memory_bytes() const { return trie_.size() * sizeof(TrieNode); }

 private:
  /// The last byte of the first character of a word that is outside its units.
  struct Anchor {
    char byte;
    std::uint32_t character_indexes;  ///< Bit i is set if some word has it in character i.
  };

  void add_anchor(std::string_view word);

  template <class Callback>
  bool for_each_prefix_word(std::string_view text, const Callback& on_match) const;

  std::vector<TrieNode> trie_;  ///< The keys are normalized UTF-8.
  std::vector<Anchor> anchors_;
  std::bitset<256> inner_bytes_;  ///< Every byte of a word but its last.
};

}  // namespace millrace
