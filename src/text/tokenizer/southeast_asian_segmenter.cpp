#include "text/tokenizer/southeast_asian_segmenter.h"

#include <algorithm>
#include <bit>

namespace millrace {
namespace {

/// A set of lengths, with bit n for n characters.
using LengthSet = std::uint64_t;

std::size_t get_max_length(LengthSet lengths) {
  return std::bit_width(lengths) - 1;
}

class SoutheastAsianSegmenter {
 public:
  SoutheastAsianSegmenter(ScriptRun run, Trie words, LetterTable letters)
      : run_(run), words_(words), letters_(letters) {
    std::fill_n(match_cache_.begin(), run.size() + 1, not_cached);
  }

  std::size_t find_word_end(std::size_t start) {
    std::size_t end = start + select_match_length(start);
    if (end < run_.size() && get_match_lengths(end) == 0) {
      // A shorter match may be the prefix of an unknown word.
      constexpr std::size_t min_complete_word_length = 3;
      if (end == start || (end - start < min_complete_word_length && !has_word_prefix(end))) {
        end = find_unknown_word_end(end);
      }
    }
    while (end < run_.size() && get_letter(end).is_mark) ++end;
    return get_match_lengths(end) == 0 ? skip_thai_suffixes(end) : end;
  }

 private:
  static constexpr LengthSet not_cached = 1;

  const LetterProperties& get_letter(std::size_t index) const { return letters_[run_[index]]; }

  LengthSet get_match_lengths(std::size_t index) {
    if (match_cache_[index] != not_cached) return match_cache_[index];
    LengthSet matches = 0;
    for_each_prefix(words_, run_.substr(index, 63),
                    [&](std::size_t length, auto /*cost*/) { matches |= LengthSet{1} << length; });
    return match_cache_[index] = matches;
  }

  /// Returns the length of the longest match at `start` that two words can follow, else of the
  /// shortest that one word can follow, else of the longest. Returns 0 if there is no match.
  std::size_t select_match_length(std::size_t start) {
    LengthSet candidates = get_match_lengths(start);
    if (candidates == 0) return 0;
    std::size_t best = get_max_length(candidates);
    if (std::has_single_bit(candidates) || start + best == run_.size()) return best;
    for (; candidates != 0; candidates ^= LengthSet{1} << get_max_length(candidates)) {
      const std::size_t end = start + get_max_length(candidates);
      if (get_match_lengths(end) == 0) continue;
      best = end - start;
      if (has_continuation(end)) break;
    }
    return best;
  }

  /// Returns whether some word at `start` ends the run or is followed by another word.
  bool has_continuation(std::size_t start) {
    for (LengthSet candidates = get_match_lengths(start); candidates != 0;
         candidates ^= LengthSet{1} << get_max_length(candidates)) {
      const std::size_t end = start + get_max_length(candidates);
      if (end == run_.size() || get_match_lengths(end) != 0) return true;
    }
    return false;
  }

  bool has_word_prefix(std::size_t index) const {
    return index + 2 < run_.size() &&
           for_each_prefix(words_, run_.substr(index, 2), [](auto... /*word*/) {}) == 2;
  }

  std::size_t find_unknown_word_end(std::size_t index) {
    while (++index < run_.size()) {
      if (get_letter(index - 1).may_end_word && get_letter(index).may_start_word &&
          get_match_lengths(index) != 0)
        break;
    }
    return index;
  }

  /// A Thai word includes one following elision sign, then one repetition sign.
  std::size_t skip_thai_suffixes(std::size_t end) const {
    constexpr char16_t elision = u'ฯ';
    constexpr char16_t repetition = u'ๆ';
    for (const char16_t sign : {elision, repetition}) {
      const bool has_sign = end < run_.size() && run_[end] == sign;
      if (has_sign && run_[end - 1] != sign && run_[end - 1] != repetition) ++end;
    }
    return end;
  }

  ScriptRun run_;
  Trie words_;
  LetterTable letters_;
  std::array<LengthSet, max_run_length + 1> match_cache_;
};

}  // namespace

void segment_southeast_asian(ScriptRun run, Trie words, LetterTable letters, WordLengths& lengths) {
  const std::size_t max_unsegmented_length =
      letters[run[0]].script == LetterProperties::Script::thai ? 4 : 1;
  SoutheastAsianSegmenter segmenter(run, words, letters);
  for (std::size_t start = 0; start < run.size(); start += lengths[start]) {
    const std::size_t end =
        run.size() <= max_unsegmented_length ? run.size() : segmenter.find_word_end(start);
    lengths[start] = static_cast<std::uint16_t>(end - start);
  }
}

}  // namespace millrace
