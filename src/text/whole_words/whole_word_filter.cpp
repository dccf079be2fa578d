#include "text/whole_words/whole_word_filter.h"

#include <algorithm>
#include <string_view>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "text/tokenizer/whole_term.h"

namespace millrace::phrases {
namespace {

/// Most clauses of Chinese text end within this many bytes.
constexpr std::size_t initial_context_size = 48;

bool is_unspaced_letter(char32_t character) {
  const unicode::Kind kind = unicode::get_properties(character).kind;
  return kind == unicode::Kind::han || kind == unicode::Kind::unspaced;
}

bool starts_unspaced(std::string_view text) {
  return !text.empty() && is_unspaced_letter(unicode::decode_character(text.data()));
}

bool ends_unspaced(std::string_view text) {
  const char* end = text.data() + text.size();
  return !text.empty() && is_unspaced_letter(unicode::previous_character(end));
}

/// Returns whether `text` has only accents, which a word includes but a hit may omit.
bool has_only_accents(std::string_view text) {
  for (const char* cursor = text.data(); cursor != text.data() + text.size();) {
    if (!unicode::get_properties(unicode::next_character(cursor)).is_accent) return false;
  }
  return true;
}

}  // namespace

void WholeWordFilter::remove_partial_words(const Lines& block, std::vector<Hit>& hits) {
  const std::size_t start = block.before().size();
  const PaddedView text(block.before().data(), start + block.size() + block.after().size());
  std::erase_if(
      hits, [&](const Hit& hit) { return splits_word(text, start + hit.begin, start + hit.end); });
}

/// Widens the context of `[begin, end)` until it has a cut on each side.
bool WholeWordFilter::splits_word(PaddedView text, std::size_t begin, std::size_t end) {
  if (static_cast<signed char>(text[begin]) >= 0 && static_cast<signed char>(text[end - 1]) >= 0) {
    return false;
  }
  for (std::size_t context_size = initial_context_size;; context_size *= 4) {
    const PaddedView context =
        patterns::slice_characters(text, begin - std::min(begin, context_size), end + context_size);
    const auto context_begin = static_cast<std::size_t>(context.data() - text.data());
    folded_.assign(context);
    const PaddedView folded = folded_.view();
    const std::size_t folded_begin = folded_.to_folded(begin - context_begin);
    const std::size_t folded_end = folded_.to_folded(end - context_begin);
    // The tokenizer does not join wrapped lines, so it would misjudge the words of such a hit.
    if (folded.substr(folded_begin, folded_end - folded_begin).contains('\n')) return false;

    const bool is_widest = context_size >= max_context_size;
    const std::size_t first_cut = rule_.last_boundary(folded.substr(0, folded_begin));
    if (first_cut == 0 && context_begin != 0 && !is_widest) continue;
    const std::size_t last_cut = rule_.last_boundary(folded);
    if (last_cut >= folded_end) {
      return splits_word_between(first_cut, last_cut, folded_begin, folded_end);
    }
    if (is_widest || end + context_size >= text.size()) {
      return splits_word_between(first_cut, folded.size(), folded_begin, folded_end);
    }
  }
}

/// All parameters are offsets in `folded_`.
bool WholeWordFilter::splits_word_between(std::size_t first_cut, std::size_t last_cut,
                                          std::size_t begin, std::size_t end) const {
  const PaddedView text = folded_.view();
  const std::string_view hit = text.substr(begin, end - begin);
  const PaddedView context = text.slice(first_cut, last_cut - first_cut);
  for (const Word word : words(context, rule_)) {
    const auto word_begin = static_cast<std::size_t>(word.data() - text.data());
    const std::size_t word_end = word_begin + word.size();
    if (word_begin >= end) break;
    if ((word_begin < begin && begin < word_end && starts_unspaced(hit)) ||
        (end < word_end && ends_unspaced(hit) &&
         !has_only_accents(word.substr(end - word_begin)))) {
      return !is_whole_term(rule_, context, begin - first_cut, end - first_cut);
    }
  }
  return false;
}

}  // namespace millrace::phrases
