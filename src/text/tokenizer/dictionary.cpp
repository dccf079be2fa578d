#include "text/tokenizer/dictionary.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/messages.h"
#include "base/unicode/characters.h"
#include "base/unicode/utf8.h"
#include "text/tokenizer/word_class.h"

namespace millrace {
namespace {

/// Returns the lookup form of `han`. Case folding maps radicals and compatibility ideographs, which
/// are common in text extracted from PDF, to unified ideographs.
char32_t normalize_han(char32_t han) {
  char32_t normalized = han;
  unicode::for_each_folded(han, [&](char32_t folded) { normalized = folded; });
  return unicode::to_simplified(normalized);
}

/// Assigns consecutive symbols to units in order of first use.
class SymbolTable {
 public:
  std::u16string encode_word(std::string_view word) {
    std::u16string symbols;
    std::u16string non_han_unit;
    const auto flush_non_han_unit = [&] {
      if (!non_han_unit.empty()) symbols += get_or_assign_symbol(non_han_[non_han_unit]);
      non_han_unit.clear();
    };
    while (!word.empty()) {
      const auto [code_point, size] = decode_first_character(word);
      if (derive_word_class(code_point) == WordClass::han) {
        flush_non_han_unit();
        symbols += get_or_assign_symbol(han_[normalize_han(code_point)]);
      } else {
        for (const char byte : word.substr(0, size)) non_han_unit += to_byte_symbol(byte);
      }
      word.remove_prefix(size);
    }
    flush_non_han_unit();
    return symbols;
  }

  std::size_t size() const { return size_; }

  std::vector<std::uint16_t> build_han_table() const {
    std::vector<std::uint16_t> symbols(code_point_table_size);
    for (char32_t character = 0; character < code_point_table_size; ++character) {
      if (derive_word_class(character) == WordClass::han) {
        symbols[character] = han_[normalize_han(character)];
      }
    }
    return symbols;
  }

  std::vector<TrieNode> build_non_han_trie() const {
    std::vector<TrieEntry> entries;
    entries.reserve(non_han_.size());
    for (const auto& [non_han_unit, symbol] : non_han_) entries.push_back({non_han_unit, symbol});
    return build_trie(std::move(entries), byte_alphabet_size);
  }

 private:
  char16_t get_or_assign_symbol(std::uint16_t& slot) {
    if (slot != 0) return slot;
    if (size_ == TrieNode::no_value) {
      fail(Error::Kind::limit,
           "a dictionary may use at most {} distinct Han characters and non-Han units", size_ - 1);
    }
    return slot = static_cast<std::uint16_t>(size_++);
  }

  std::size_t size_ = 1;
  std::vector<std::uint16_t> han_ = std::vector<std::uint16_t>(code_point_table_size);
  std::map<std::u16string, std::uint16_t> non_han_;
};

}  // namespace

Cost convert_nats(double nats) {
  return static_cast<Cost>(std::lround(std::clamp<double>(cost_per_nat * nats, 0, infinite_cost)));
}

Cost compute_word_cost(double probability) {
  return convert_nats(1 - std::log(probability));
}

Cost compute_cost(double frequency) {
  return frequency < 1 ? infinite_cost : compute_word_cost(frequency / jieba_corpus_size);
}

std::uint16_t Dictionary::find_non_han_symbol(std::string_view unit) const {
  TrieNode node = non_han_symbols[0];
  for (const char byte : unit) {
    node = non_han_symbols[node.base + to_byte_symbol(byte)];
    if (node.symbol != to_byte_symbol(byte)) return 0;
  }
  return node.value == TrieNode::no_value ? 0 : node.value;
}

CompiledDictionary::CompiledDictionary(std::vector<DictionaryEntry> entries) {
  std::ranges::reverse(entries);
  SymbolTable symbol_table;
  std::vector<TrieEntry> words;
  words.reserve(entries.size());
  for (const auto& [word, cost] : entries) words.push_back({symbol_table.encode_word(word), cost});
  entries = std::vector<DictionaryEntry>();  // Lowers the peak memory of build_trie.
  words_ = build_trie(std::move(words), symbol_table.size());
  han_symbols_ = symbol_table.build_han_table();
  non_han_symbols_ = symbol_table.build_non_han_trie();
}

}  // namespace millrace
