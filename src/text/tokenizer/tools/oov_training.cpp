#include "text/tokenizer/tools/oov_training.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "base/unicode/code_points.h"
#include "text/tokenizer/tools/character_sets.h"

namespace millrace {
namespace {

// Costs in nats. The first three are the priors of a kind of word.
constexpr double short_name_nats = 6;
constexpr double long_name_nats = 7;
constexpr double transliteration_nats = 5;
constexpr double transliteration_middle_nats = 0.7;
constexpr double unseen_character_nats = 11;

constexpr double min_transliteration_count = 3;
constexpr double min_common_word_probability = 1e-6;

/// How often each symbol occurs in one position of a kind of word.
class SymbolCounts {
 public:
  explicit SymbolCounts(std::size_t symbol_count) : counts_(symbol_count) {}

  void add(std::uint16_t symbol) {
    ++counts_[symbol];
    ++total_;
  }

  /// Returns -ln p, or `fallback` if `symbol` occurs fewer than `min_count` times.
  double get_nats(std::size_t symbol, double min_count, double fallback) const {
    return counts_[symbol] < min_count ? fallback : std::log(total_ / counts_[symbol]);
  }

 private:
  std::vector<double> counts_;
  double total_ = 0;
};

class OovTrainer {
 public:
  OovTrainer(const Lexicon& lexicon, const Dictionary& dictionary)
      : lexicon_(lexicon),
        dictionary_(dictionary),
        roles_(std::max(std::ranges::max(dictionary.han_symbols), get_max_non_han_symbol()) + 1) {}

  std::vector<CharacterRoles> train() && {
    train_chinese_names();
    train_transliterations();
    for (std::uint16_t bit = 1; const std::string_view name : character_sets::compound_surnames) {
      mark_position(name.substr(0, han_size), OovKind::compound_surname, 0);
      mark_position(name.substr(han_size), OovKind::compound_surname, 1);
      roles_[get_symbol(name)].compound_surnames_first |= bit;
      roles_[get_symbol(name.substr(han_size))].compound_surnames_last |= bit;
      bit <<= 1;
    }
    mark_position(character_sets::ordinal_prefix, OovKind::numeral, 0);
    mark_position(character_sets::numerals, OovKind::numeral, 0);
    mark_position(character_sets::numerals, OovKind::numeral, 1);
    roles_[0] = {};
    return std::move(roles_);
  }

 private:
  std::uint16_t get_max_non_han_symbol() const {
    std::uint16_t max_symbol = 0;
    for (const TrieNode& node : dictionary_.non_han_symbols) {
      if (node.value != TrieNode::no_value) max_symbol = std::max(max_symbol, node.value);
    }
    return max_symbol;
  }

  /// Returns the symbol of the first character of `text`.
  std::uint16_t get_symbol(std::string_view text) const {
    return dictionary_.han_symbols[unicode::decode_character(text.data())];
  }

  void mark_position(std::string_view characters, OovKind kind, unsigned index) {
    for (; !characters.empty(); characters.remove_prefix(han_size))
      roles_[get_symbol(characters)].position_mask |= get_position_bit(kind, index);
  }

  bool contains_common_word(const LexiconEntry& name) const {
    return std::max(lexicon_.get_probability(name.slice(0, 2)),
                    lexicon_.get_probability(name.slice(1, 2))) >= min_common_word_probability;
  }

  void train_chinese_names() {
    SymbolCounts surnames(roles_.size());
    SymbolCounts firsts(roles_.size());
    SymbolCounts lasts(roles_.size());
    for (const LexiconEntry& entry : lexicon_.entries()) {
      if (!entry.jieba_tag.starts_with("nr") || entry.jieba_tag == "nrt" ||
          !entry.is_common_han() || entry.length() != 3 || contains_common_word(entry)) {
        continue;
      }
      surnames.add(get_symbol(entry.slice(0)));
      if (!is_chinese_name(entry)) continue;
      firsts.add(get_symbol(entry.slice(1)));
      lasts.add(get_symbol(entry.slice(2)));
    }
    for (const std::uint16_t symbol : dictionary_.han_symbols) {
      if (symbol == 0) continue;
      const double last_nats = lasts.get_nats(symbol, 1, unseen_character_nats);
      CharacterRoles& roles = roles_[symbol];
      roles.position_mask |= get_position_bit(OovKind::chinese_name, 1);
      roles.given_name_only = convert_nats(short_name_nats + last_nats);
      roles.given_name_first =
          convert_nats(long_name_nats + firsts.get_nats(symbol, 1, unseen_character_nats));
      roles.given_name_last = convert_nats(last_nats);
    }
    for (std::string_view list :
         {character_sets::common_surnames, character_sets::other_surnames}) {
      mark_position(list, OovKind::chinese_name, 0);
      for (; !list.empty(); list.remove_prefix(han_size)) {
        const std::uint16_t symbol = get_symbol(list);
        roles_[symbol].surname = convert_nats(surnames.get_nats(symbol, 1, unseen_character_nats));
      }
    }
  }

  void train_transliterations() {
    SymbolCounts firsts(roles_.size());
    SymbolCounts middles(roles_.size());
    SymbolCounts lasts(roles_.size());
    for (const LexiconEntry& entry : lexicon_.entries()) {
      const bool is_transliteration = (entry.jieba_tag == "nrt" && entry.length() >= 3) ||
                                      (entry.cutword_tag == "NR" && entry.length() >= 4);
      if (!is_transliteration || !entry.is_common_han()) continue;
      const std::size_t last = entry.length() - 1;
      firsts.add(get_symbol(entry.slice(0)));
      for (std::size_t index = 1; index < last; ++index)
        middles.add(get_symbol(entry.slice(index)));
      if (!character_sets::generic_suffixes.contains(entry.slice(last)))
        lasts.add(get_symbol(entry.slice(last)));
    }
    for (std::size_t symbol = 0; symbol < roles_.size(); ++symbol) {
      const auto compute_role_cost = [&](const SymbolCounts& counts, double extra_nats) {
        return convert_nats(extra_nats +
                            counts.get_nats(symbol, min_transliteration_count, HUGE_VAL));
      };
      CharacterRoles& roles = roles_[symbol];
      roles.transliteration_first = compute_role_cost(firsts, transliteration_nats);
      roles.transliteration_middle = compute_role_cost(middles, transliteration_middle_nats);
      roles.transliteration_last = compute_role_cost(lasts, 0);
      const auto mark_if_finite = [&](Cost cost, unsigned index) {
        if (cost != infinite_cost)
          roles.position_mask |= get_position_bit(OovKind::transliteration, index);
      };
      mark_if_finite(roles.transliteration_first, 0);
      mark_if_finite(roles.transliteration_middle, 1);
      mark_if_finite(std::min(roles.transliteration_middle, roles.transliteration_last), 2);
    }
  }

  const Lexicon& lexicon_;
  Dictionary dictionary_;
  std::vector<CharacterRoles> roles_;
};

}  // namespace

std::vector<CharacterRoles> train_oov_model(const Lexicon& lexicon, const Dictionary& dictionary) {
  return OovTrainer(lexicon, dictionary).train();
}

}  // namespace millrace
