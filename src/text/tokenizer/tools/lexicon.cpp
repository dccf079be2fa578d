#include "text/tokenizer/tools/lexicon.h"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <functional>
#include <initializer_list>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "text/tokenizer/tools/character_sets.h"

namespace millrace {
namespace {

constexpr double cutword_corpus_size = 33'379'232;  // The sum of the frequencies in its dict.txt.
constexpr double jieba_weight = 2.0 / 3;
constexpr double min_cutword_frequency = 0.3;  // It lists words with a frequency of 0.
constexpr double min_everyday_word_probability = 3e-6;
constexpr double min_component_probability = 1e-8;
constexpr double min_lexicalized_frequency = 100;

bool is_one_of(std::string_view tag, std::initializer_list<std::string_view> tags) {
  return std::ranges::contains(tags, tag);
}

/// Removes and returns the text before the first of `separators`, and skips a run of them.
std::string_view pop_field(std::string_view& text, std::string_view separators) {
  const std::size_t size = std::ranges::find_first_of(text, separators) - text.begin();
  const std::string_view field = text.substr(0, size);
  text.remove_prefix(std::min(text.find_first_not_of(separators, size), text.size()));
  return field;
}

/// Tests for numerals and a measure word, such as 一个 or 第三次.
bool is_quantity(const LexiconEntry& entry) {
  const std::size_t first = entry.word.starts_with(character_sets::ordinal_prefix) ? 1 : 0;
  const std::size_t last = entry.length() - 1;
  for (std::size_t index = first; index < last; ++index) {
    if (!character_sets::numerals.contains(entry.slice(index)) &&
        !character_sets::quantifiers.contains(entry.slice(index)))
      return false;
  }
  return first < last && character_sets::measure_words.contains(entry.slice(last)) &&
         !std::ranges::contains(character_sets::numeral_idioms, entry.word);
}

/// Tests for a compound noun that is frequent enough to be read as one word, such as 数据库.
bool is_established_noun(const LexiconEntry& entry) {
  if (entry.length() > 4) return false;
  const bool is_short = entry.length() == 3;
  const bool is_noun = is_one_of(entry.jieba_tag, {"n", "l", "nz", "vn", "q"});
  if (is_noun && entry.jieba_frequency >= (is_short ? 300 : 1500)) return true;
  return (is_noun || is_one_of(entry.jieba_tag, {"j", "nr"})) &&
         entry.compound_frequency >= (is_short ? 120 : 300);
}

}  // namespace

bool LexiconEntry::is_common_han() const {
  for (std::size_t offset = 0; offset < word.size(); offset += han_size) {
    const auto lead = static_cast<unsigned char>(word[offset]);
    if (lead < 0xE4 || lead > 0xE9) return false;
  }
  return true;
}

bool is_chinese_name(const LexiconEntry& entry) {
  return is_one_of(entry.jieba_tag, {"nr", "nrfg"}) && entry.is_common_han() &&
         entry.length() == 3 && character_sets::common_surnames.contains(entry.slice(0));
}

std::string_view Lexicon::read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  std::ostringstream contents;
  if (!(contents << file.rdbuf())) throw std::runtime_error("cannot read " + path);
  return files_.emplace_back(std::move(contents).str());
}

/// Calls `on_row(word, frequency, tag)` for each line.
template <class Callback>
void Lexicon::read_rows(const std::string& path, const Callback& on_row) {
  for (std::string_view text = read_file(path); !text.empty();) {
    std::string_view line = pop_field(text, "\n");
    const std::string_view word = pop_field(line, " \t");
    const std::string_view digits = pop_field(line, " \t");
    std::uint64_t frequency = 0;
    if (std::from_chars(digits.begin(), digits.end(), frequency).ec != std::errc() ||
        word.empty() || line.empty()) {
      throw std::runtime_error(path + ": the entry '" + std::string(word) +
                               "' lacks a frequency or a part of speech");
    }
    on_row(word, static_cast<double>(frequency), pop_field(line, "\r"));
  }
}

LexiconEntry& Lexicon::get_or_add_entry(std::string_view word) {
  const auto [found, is_new] = entry_indexes_.try_emplace(word, entries_.size());
  if (is_new) entries_.push_back({.word = word});
  return entries_[found->second];
}

Lexicon::Lexicon(const Paths& paths) {
  constexpr std::size_t expected_entry_count = 500'000;
  entries_.reserve(expected_entry_count);
  entry_indexes_.reserve(expected_entry_count);
  using Text = std::string_view;
  read_rows(paths.jieba_dictionary, [&](Text word, double frequency, Text tag) {
    if (word.find_first_of("+#&") != Text::npos) return;  // These are PunctuatedWords.
    LexiconEntry& entry = get_or_add_entry(word);
    entry.jieba_tag = tag;
    entry.jieba_frequency = frequency;
    entry.probability = jieba_weight * frequency / jieba_corpus_size;
  });
  read_rows(paths.cutword_directory + "/dict.txt", [&](Text word, double frequency, Text tag) {
    if (!LexiconEntry{.word = word}.is_common_han()) return;
    LexiconEntry& entry = get_or_add_entry(word);
    entry.cutword_tag = tag;
    entry.probability +=
        (1 - jieba_weight) * std::max(frequency, min_cutword_frequency) / cutword_corpus_size;
  });
  // This file also has fragments of words, so it adds no entries.
  read_rows(paths.cutword_directory + "/unionwords.txt", [&](Text word, double frequency, Text) {
    if (frequency == 0) return;
    const auto found = entry_indexes_.find(word);
    if (found != entry_indexes_.end()) entries_[found->second].compound_frequency = frequency;
  });
  for (Text text = read_file(paths.everyday_words); !text.empty();) {
    for (Text line = pop_field(text, "\n"); !line.empty() && !line.starts_with('#');) {
      LexiconEntry& entry = get_or_add_entry(pop_field(line, " "));
      entry.is_everyday_word = true;
      entry.probability = std::max(entry.probability, min_everyday_word_probability);
    }
  }
}

const LexiconEntry* Lexicon::find_entry(std::string_view word) const {
  const auto found = entry_indexes_.find(word);
  return found == entry_indexes_.end() ? nullptr : &entries_[found->second];
}

double Lexicon::get_probability(std::string_view word) const {
  const LexiconEntry* const entry = find_entry(word);
  return entry == nullptr ? 0 : entry->probability;
}

/// Returns whether `suffix` of `compound` is a sequence of its possible components, of which at
/// most one is a single character. An entry that is rarer than a frequent compound of three
/// characters, such as the 华社 of 新华社, is not its component.
bool Lexicon::is_divisible(const LexiconEntry& compound, std::string_view suffix,
                           bool allows_single_character) const {
  if (suffix.empty()) return true;
  const std::size_t max_size = std::min(suffix.size(), compound.word.size() - han_size);
  for (std::size_t size = allows_single_character ? han_size : 2 * han_size; size <= max_size;
       size += han_size) {
    const LexiconEntry* const component = find_entry(suffix.substr(0, size));
    if (component == nullptr || component->probability < min_component_probability) continue;
    if (compound.length() == 3 && compound.jieba_frequency >= min_lexicalized_frequency &&
        component->jieba_frequency < compound.jieba_frequency) {
      continue;
    }
    if (is_divisible(compound, suffix.substr(size), allows_single_character && size > han_size))
      return true;
  }
  return false;
}

/// jieba lists many phrases, such as 北京市政府, whose words a reader counts separately.
bool Lexicon::is_phrase(const LexiconEntry& entry) const {
  if (entry.is_everyday_word || !entry.is_common_han()) return false;
  if (is_quantity(entry)) return true;
  if (entry.length() < 3 || !entry.cutword_tag.empty() || entry.jieba_tag == "nrt") return false;
  if (entry.jieba_tag == "nr" && is_chinese_name(entry)) return false;
  return !is_established_noun(entry) && is_divisible(entry, entry.word, true);
}

std::vector<DictionaryEntry> Lexicon::select_words() const {
  std::vector<std::pair<Cost, std::uint32_t>> ranks;
  for (std::uint32_t index = 0; index < entries_.size(); ++index) {
    const LexiconEntry& entry = entries_[index];
    if (is_phrase(entry)) continue;
    // cutword counts a compound as its components, and lists it separately.
    const double compound_probability =
        entry.cutword_tag.empty()
            ? (1 - jieba_weight) * entry.compound_frequency / cutword_corpus_size
            : 0;
    ranks.emplace_back(compute_word_cost(entry.probability + compound_probability), index);
  }
  std::ranges::sort(ranks, std::greater());
  std::vector<DictionaryEntry> words;
  words.reserve(ranks.size());
  for (const auto& [cost, index] : ranks)
    words.emplace_back(std::string(entries_[index].word), cost);
  return words;
}

}  // namespace millrace
