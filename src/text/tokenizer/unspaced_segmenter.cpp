#include "text/tokenizer/unspaced_segmenter.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/unicode/code_points.h"
#include "text/tokenizer/embedded_tables.h"
#include "text/tokenizer/icu_segmenter.h"
#include "text/tokenizer/kana_segmenter.h"
#include "text/tokenizer/southeast_asian_segmenter.h"

namespace millrace {
namespace {

constexpr std::uint32_t bytes_per_letter = 3;

class UnitSegmenter {
 public:
  UnitSegmenter(const char* text, std::vector<std::uint32_t>& word_offsets)
      : text_(text), word_offsets_(word_offsets) {}

  void segment_unit(std::uint32_t start, std::uint32_t end) {
    const std::string_view unit(text_ + start, end - start);
    const ScriptRun run = decode_script_run(unit);
    if (run.empty() && has_unspaced_letter(unit))
      return append_icu_words(unit, start, word_offsets_);
    if (run.size() <= 1) return append_token(start, end);
    if (letters_[run[0]].script == LetterProperties::Script::kana) {
      segment_kana(run, kana_words_, lengths_);
    } else {
      segment_southeast_asian(run, southeast_asian_words_, letters_, lengths_);
    }
    append_words(start, run);
  }

 private:
  LetterProperties::Script get_script(char32_t character) const {
    return character < LetterProperties::limit ? letters_[character].script
                                               : LetterProperties::Script::other;
  }

  /// Returns an empty run unless `unit` is a valid ScriptRun.
  ScriptRun decode_script_run(std::string_view unit) {
    const LetterProperties::Script script = get_script(unicode::decode_character(unit.data()));
    if (script == LetterProperties::Script::other) return {};
    std::size_t size = 0;
    for (const char* cursor = unit.data(); cursor < unit.data() + unit.size(); ++size) {
      const char32_t character = unicode::next_character(cursor);
      if (get_script(character) != script || size == max_run_length) return {};
      run_[size] = static_cast<char16_t>(character);
    }
    return {run_.data(), size * bytes_per_letter == unit.size() ? size : 0};
  }

  bool has_unspaced_letter(std::string_view unit) const {
    for (const char* cursor = unit.data(); cursor < unit.data() + unit.size();) {
      if (is_unspaced(word_classes_(unicode::next_character(cursor)))) return true;
    }
    return false;
  }

  /// Appends the words in `lengths_`, except those that consist only of marks.
  void append_words(std::uint32_t start, ScriptRun run) {
    const auto is_mark = [&](char16_t letter) { return letters_[letter].is_mark; };
    for (std::uint32_t index = 0; index < run.size(); index += lengths_[index]) {
      if (std::ranges::all_of(run.substr(index, lengths_[index]), is_mark)) continue;
      append_token(start + index * bytes_per_letter,
                   start + (index + lengths_[index]) * bytes_per_letter);
    }
  }

  void append_token(std::uint32_t start, std::uint32_t end) {
    word_offsets_.push_back(start);
    word_offsets_.push_back(end);
  }

  const char* text_;
  std::vector<std::uint32_t>& word_offsets_;
  WordClassTable word_classes_;
  LetterTable letters_ = get_unspaced_letters();
  Trie kana_words_ = get_kana_words();
  Trie southeast_asian_words_ = get_southeast_asian_words();
  std::array<char16_t, max_run_length> run_;
  WordLengths lengths_;
};

}  // namespace

void segment_unspaced_units(const char* text, std::span<const std::uint32_t> token_offsets,
                            std::vector<std::uint32_t>& word_offsets) {
  UnitSegmenter segmenter(text, word_offsets);
  for (std::size_t index = 0; index < token_offsets.size(); index += 2)
    segmenter.segment_unit(token_offsets[index], token_offsets[index + 1]);
}

}  // namespace millrace
