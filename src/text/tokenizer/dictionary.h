#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/unicode/ascii.h"
#include "text/tokenizer/trie.h"

namespace millrace {

/// A word's scaled negative log probability. Integer addition is associative, so the best path does
/// not depend on where the text was split.
using Cost = std::uint16_t;

/// The cost of a word that must never be chosen.
inline constexpr Cost infinite_cost = TrieNode::no_value - 1;

/// The sum of any four costs of unknown characters is less than `infinite_cost`.
inline constexpr Cost cost_per_nat = 800;

/// The sum of the frequencies in jieba's dictionary, to which a user's frequencies are relative.
inline constexpr double jieba_corpus_size = 60'101'967;

/// Saturates at 0 and at `infinite_cost`.
Cost convert_nats(double nats);

/// Returns 1 - ln `probability`. The constant term favours paths of fewer words.
Cost compute_word_cost(double probability);

/// Returns the cost of a word that occurs `frequency` times in jieba's corpus.
Cost compute_cost(double frequency);

inline constexpr std::size_t byte_alphabet_size = 257;

/// Returns the symbol of `byte` in a trie of bytes, which ignores the case of ASCII letters.
constexpr char16_t to_byte_symbol(char byte) {
  return static_cast<unsigned char>(ascii_lower(byte)) + 1;
}

/// Chinese words as sequences of units. A unit is a Han character, or a word of a spaced script
/// such as the T of T恤. Each unit has a symbol, which its traditional and compatibility forms
/// share.
struct Dictionary {
  static constexpr std::size_t max_word_length = 32;  ///< In units.

  /// Returns the symbol of a non-Han `unit`, or 0 if no word contains it.
  std::uint16_t find_non_han_symbol(std::string_view unit) const;

  std::span<const std::uint16_t> han_symbols;  ///< Indexed by code point; 0 if unused.
  Trie non_han_symbols;                        ///< Maps a unit's bytes to its symbol.
  Trie words;                                  ///< Maps symbol sequences to costs.
};

struct DictionaryEntry {
  std::string word;
  Cost cost;
};

/// Owns the tables of a Dictionary.
class CompiledDictionary {
 public:
  /// If several entries have the same simplified form, the last takes precedence.
  explicit CompiledDictionary(std::vector<DictionaryEntry> entries);

  Dictionary view() const { return {han_symbols_, non_han_symbols_, words_}; }

 private:
  std::vector<std::uint16_t> han_symbols_;
  std::vector<TrieNode> non_han_symbols_;
  std::vector<TrieNode> words_;
};

}  // namespace millrace
