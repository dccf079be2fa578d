#include <millrace/user_dictionary.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "base/unicode/fold.h"
#include "base/unicode/utf8.h"
#include "text/tokenizer/compiled_user_dictionary.h"
#include "text/tokenizer/unit_scanner.h"
#include "text/tokenizer/word_class.h"

namespace millrace {
namespace {

struct DictionaryRow {
  std::string word;
  std::optional<double> frequency;
};

std::optional<double> parse_frequency(std::string_view text) {
  std::string field;
  unicode::append_folded(text, field);  // Normalizes full-width digits.
  double frequency = 0;
  const char* const end = field.data() + field.size();
  const bool is_fully_parsed =
      !field.empty() && std::from_chars(field.data(), end, frequency).ptr == end;
  return is_fully_parsed && field[0] >= '0' && field[0] <= '9' ? std::optional(frequency)
                                                               : std::nullopt;
}

bool is_part_of_speech(std::string_view field) {
  return std::ranges::all_of(field, is_ascii_letter);
}

/// Returns `text` with each U+3000, which Chinese input methods produce, replaced by a space.
std::string replace_ideographic_spaces(std::string_view text) {
  constexpr std::string_view ideographic_space = "\u3000";
  std::string result;
  for (std::size_t offset = 0; (offset = text.find(ideographic_space)) != std::string_view::npos;) {
    result.append(text.substr(0, offset)).push_back(' ');
    text.remove_prefix(offset + ideographic_space.size());
  }
  return result.append(text);
}

/// Parses the part of speech and the frequency from the end of the entry, or from its second
/// column.
DictionaryRow parse_row(const ListEntry& entry) {
  const std::string column = replace_ideographic_spaces(entry.category);
  DictionaryRow row{replace_ideographic_spaces(entry.text),
                    parse_frequency(std::string_view(column).substr(0, column.find(' ')))};
  const auto remove_last_field = [&](const auto& predicate) {
    const std::size_t space = row.word.rfind(' ');
    if (space == std::string::npos || !predicate(std::string_view(row.word).substr(space + 1)))
      return;
    row.word.resize(row.word.find_last_not_of(' ', space) + 1);
  };
  remove_last_field(is_part_of_speech);
  remove_last_field([&](std::string_view field) {
    const std::optional<double> frequency = parse_frequency(field);
    if (frequency) row.frequency = frequency;
    return frequency.has_value();
  });
  return row;
}

std::vector<std::string> read_dictionary(const UserDictionary::File& file, ListFormat format,
                                         const std::function<void(const DictionaryRow&)>& on_row) {
  format.is_dictionary = true;
  if (!file.encoding.empty()) format.encoding = file.encoding;
  return read_list(file.bytes, file.path, format,
                   [&](const ListEntry& entry) { on_row(parse_row(entry)); });
}

struct UserEntries {
  std::size_t size() const { return words.size() + punctuated_words.size(); }

  std::vector<DictionaryEntry> words;
  std::vector<DictionaryEntry> punctuated_words;
};

bool is_valid_punctuated_word(std::string_view word) {
  std::size_t length = 0;
  for (const char* cursor = word.data(); cursor != word.data() + word.size(); ++length) {
    const unicode::Kind kind = unicode::get_properties(unicode::next_character(cursor)).kind;
    if (kind == unicode::Kind::space || kind == unicode::Kind::line_break) return false;
  }
  return length <= Dictionary::max_word_length;
}

/// Returns false if the word of `row` is unsupported.
bool add_entry(const DictionaryRow& row, UserEntries& entries) {
  const WordUnits units(row.word);
  if (units.count() == 0 || units.count() > Dictionary::max_word_length || units.has_unspaced())
    return false;
  const bool is_punctuated = units.find_first_gap() != row.word.size();
  if (is_punctuated && !is_valid_punctuated_word(row.word)) return false;
  (is_punctuated ? entries.punctuated_words : entries.words)
      .emplace_back(row.word, compute_cost(row.frequency.value_or(jieba_corpus_size)));
  return true;
}

/// Appends the entries of `file` to `entries`. Returns the number of skipped entries.
std::size_t read_entries(const UserDictionary::File& file, const ListFormat& format,
                         UserEntries& entries, std::vector<std::string>& warnings) {
  const std::size_t initial_size = entries.size();
  std::size_t skipped_entry_count = 0;
  const auto on_row = [&](const DictionaryRow& row) {
    if (!add_entry(row, entries)) ++skipped_entry_count;
  };
  std::ranges::move(read_dictionary(file, format, on_row), std::back_inserter(warnings));
  if (entries.size() == initial_size) {
    fail(Error::Kind::input,
         "{}: no line is a word that a dictionary can hold; write one word a line, with "
         "no space, kana or Thai in it, then optionally a space and its frequency",
         escape_control_characters(file.path));
  }
  return skipped_entry_count;
}

}  // namespace

UserDictionary::UserDictionary(const std::vector<File>& files, const ListFormat& format) {
  UserEntries entries;
  for (const File& file : files)
    skipped_entry_count_ += read_entries(file, format, entries, warnings_);
  compiled_ = std::make_shared<CompiledUserDictionary>(CompiledDictionary(std::move(entries.words)),
                                                       PunctuatedWords(entries.punctuated_words));
}

std::size_t UserDictionary::estimate_build_memory(const std::vector<File>& files,
                                                  const ListFormat& format) {
  // Fitted to random words, which share few prefixes and so make the largest tries.
  constexpr std::size_t bytes_per_entry = 150;
  constexpr std::size_t bytes_per_word_byte = 8;
  std::size_t bytes = 2 * code_point_table_size * sizeof(std::uint16_t);
  for (const File& file : files) {
    read_dictionary(file, format, [&](const DictionaryRow& row) {
      bytes += bytes_per_entry + bytes_per_word_byte * row.word.size();
    });
  }
  return bytes;
}

std::size_t UserDictionary::memory_bytes() const {
  const Dictionary tables = compiled_->words.view();
  return tables.han_symbols.size_bytes() + tables.non_han_symbols.size_bytes() +
         tables.words.size_bytes() + compiled_->punctuated_words.memory_bytes();
}

}  // namespace millrace
