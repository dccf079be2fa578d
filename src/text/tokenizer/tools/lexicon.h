// Merges the source dictionaries of Chinese into the words of the standard dictionary.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/tokenizer/dictionary.h"

namespace millrace {

/// The size in UTF-8 of each character of a word for which `is_common_han` is true.
inline constexpr std::size_t han_size = 3;

/// What the sources say about one word. A tag is a part of speech, and is empty if that source
/// lacks the word.
struct LexiconEntry {
  /// Whether the word has only characters from U+4000 to U+9FFF. The methods below
  /// require that.
  bool is_common_han() const;
  std::size_t length() const { return word.size() / han_size; }
  std::string_view slice(std::size_t index, std::size_t count = 1) const {
    return word.substr(index * han_size, count * han_size);
  }

  std::string_view word;
  std::string_view jieba_tag = {};
  std::string_view cutword_tag = {};
  double probability = 0;
  double jieba_frequency = 0;
  double compound_frequency = 0;  ///< In cutword's unionwords.txt.
  bool is_everyday_word = false;
};

class Lexicon {
 public:
  struct Paths {
    std::string jieba_dictionary;
    std::string cutword_directory;  ///< Contains dict.txt and unionwords.txt.
    std::string everyday_words;
  };

  explicit Lexicon(const Paths& paths);

  const std::vector<LexiconEntry>& entries() const { return entries_; }

  /// Returns 0 if `word` is in no source.
  double get_probability(std::string_view word) const;

  /// Returns the entries that are words rather than phrases, in ascending order of probability.
  std::vector<DictionaryEntry> select_words() const;

 private:
  template <class Callback>
  void read_rows(const std::string& path, const Callback& on_row);
  std::string_view read_file(const std::string& path);

  const LexiconEntry* find_entry(std::string_view word) const;
  LexiconEntry& get_or_add_entry(std::string_view word);
  bool is_phrase(const LexiconEntry& entry) const;
  bool is_divisible(const LexiconEntry& compound, std::string_view suffix,
                    bool allows_single_character) const;

  std::deque<std::string> files_;  ///< Owns the text of all views.
  std::vector<LexiconEntry> entries_;
  std::unordered_map<std::string_view, std::uint32_t> entry_indexes_;
};

/// Returns whether `entry` has the form of a Chinese personal name of three characters.
bool is_chinese_name(const LexiconEntry& entry);

}  // namespace millrace
