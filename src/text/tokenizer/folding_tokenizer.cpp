// Case folding on top of any word rule.
#include <memory>
#include <span>

#include <millrace/text.h>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "base/unicode/fold.h"
#include "text/tokenizer/simd/fold_in_place.h"

namespace millrace {
namespace {

using detail::TokenScan;

/// Appends the NFKC_Casefold of `word`, with ASCII apostrophes and without the dot of İ.
void append_folded_word(std::string_view word, std::string& out) {
  std::size_t output_size = out.size();
  unicode::append_folded(word, out);
  char32_t previous = 0;
  for (const char* cursor = out.data() + output_size; cursor != out.data() + out.size();) {
    const char* first = cursor;
    const char32_t character = unicode::next_character(cursor);
    if (unicode::is_redundant_dot(previous, character)) continue;
    previous = character;
    if (is_typographic_apostrophe(character)) {
      out[output_size++] = '\'';
    } else {
      while (first != cursor) out[output_size++] = *first++;
    }
  }
  out.resize(output_size);
}

/// Case-folds a whole batch in place, with a slow path for words whose folded form has another
/// length or depends on context.
class FoldingTokenizer final : public detail::Tokenizer {
 public:
  explicit FoldingTokenizer(WordRule rule) : rule_(std::move(rule)) {}

  std::size_t advance(TokenScan& scan) const override {
    const std::span token_offsets(scan.token_offsets.data(), 2 * rule_.tokenizer().advance(scan));
    if (token_offsets.empty()) return 0;
    const std::uint32_t origin = token_offsets.front();
    const PaddedView text = scan.text.slice(origin, token_offsets.back() - origin);
    for (std::uint32_t& token_offset : token_offsets) token_offset -= origin;

    scan.scratch.resize(text.size() + PaddedView::padding);
    const std::size_t count = fold_words(text, token_offsets, scan.scratch);
    scan.base = scan.scratch.data();
    return count;
  }

  std::size_t last_boundary(std::string_view text) const override {
    return rule_.last_boundary(text);
  }

 private:
  /// Appends each slow-path word's folded form to `scratch` and redirects its `token_offsets`
  /// there. Removes words that fold to the empty string. Returns the remaining word count.
  static std::size_t fold_words(PaddedView text, std::span<std::uint32_t> token_offsets,
                                std::string& scratch) {
    std::size_t folded_end = simd::fold_in_place(text, 0, scratch.data());
    if (folded_end == text.size()) return token_offsets.size() / 2;
    std::size_t output_size = 0;
    for (std::size_t index = 0; index < token_offsets.size(); index += 2) {
      std::uint32_t start = token_offsets[index];
      std::uint32_t end = token_offsets[index + 1];
      if (folded_end < start) folded_end = simd::fold_in_place(text, start, scratch.data());
      if (folded_end < end) {
        const std::string_view word = text.slice(start, end - start);
        start = static_cast<std::uint32_t>(scratch.size());
        append_folded_word(word, scratch);
        end = static_cast<std::uint32_t>(scratch.size());
        if (start == end) continue;
      }
      token_offsets[output_size++] = start;
      token_offsets[output_size++] = end;
    }
    scratch.append(PaddedView::padding, '\0');
    return output_size / 2;
  }

  WordRule rule_;
};

}  // namespace

WordRule WordRule::ignoring_case() const {
  if (dynamic_cast<const FoldingTokenizer*>(&tokenizer()) != nullptr) return *this;
  return WordRule(std::make_shared<FoldingTokenizer>(*this));
}

std::string fold_case(std::string_view text) {
  std::string folded;
  append_folded_word(text, folded);
  return folded;
}

}  // namespace millrace
