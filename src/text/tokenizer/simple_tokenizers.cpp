// The separator-based word rules, and the line tokenizer.
#include <algorithm>

#include <millrace/text.h>

#include "base/messages.h"
#include "base/unicode/separators.h"
#include "base/unicode/simd/scan.h"
#include "base/unicode/utf8.h"

namespace millrace {
namespace {

using detail::Tokenizer;
using detail::TokenScan;

constexpr std::string_view java_whitespace = " \t\n\r\f";

Separators make_separators(std::string_view characters) {
  Separators separators;
  while (!characters.empty()) {
    const std::size_t size = decode_first_character(characters).size;
    separators.add(characters.substr(0, size));
    characters.remove_prefix(size);
  }
  return separators;
}

class FieldTokenizer : public Tokenizer {
 public:
  explicit FieldTokenizer(std::string_view characters) : separators_(make_separators(characters)) {}

  std::size_t advance(TokenScan& scan) const override {
    return simd::scan_fields(scan, separators_);
  }

  std::size_t last_boundary(std::string_view text) const override {
    const auto is_suffix = [&](const std::string& separator) { return text.ends_with(separator); };
    while (!text.empty() && !separators_.has_ascii(text.back()) &&
           std::ranges::none_of(separators_.multibyte, is_suffix)) {
      text.remove_suffix(1);
    }
    return text.size();
  }

 protected:
  Separators separators_;
};

/// Finds the runs of letters, then keeps those with white space on both sides.
class LettersTokenizer final : public FieldTokenizer {
 public:
  LettersTokenizer() : FieldTokenizer(java_whitespace) {}

  std::size_t advance(TokenScan& scan) const override {
    const std::size_t run_count = simd::scan_letters(scan);
    const char* const text = scan.text.data();
    std::size_t word_count = 0;
    for (std::size_t run = 0; run < run_count; ++run) {
      const std::uint32_t start = scan.token_offsets[2 * run];
      const std::uint32_t end = scan.token_offsets[2 * run + 1];
      const char before = start == 0 ? ' ' : text[start - 1];
      const char after = end == scan.text.size() ? ' ' : text[end];
      scan.token_offsets[2 * word_count] = start;
      scan.token_offsets[2 * word_count + 1] = end;
      word_count += static_cast<std::size_t>(separators_.has_ascii(before)) &
                    static_cast<std::size_t>(separators_.has_ascii(after));
    }
    return word_count;
  }
};

class LineTokenizer final : public Tokenizer {
 public:
  std::size_t advance(TokenScan& scan) const override { return simd::scan_lines(scan); }
  std::size_t last_boundary(std::string_view text) const override { return text.rfind('\n') + 1; }
};

std::string make_padded_copy(std::string_view text) {
  if (text.size() > UINT32_MAX) {
    fail(Error::Kind::limit, "cannot scan 4 GiB of text at once; split it into smaller chunks");
  }
  std::string copy(text.size() + PaddedView::padding, '\0');
  text.copy(copy.data(), text.size());
  return copy;
}

}  // namespace

const Tokenizer& detail::whitespace_tokenizer() {
  static const FieldTokenizer tokenizer(java_whitespace);
  return tokenizer;
}

const Tokenizer& detail::line_tokenizer() {
  static const LineTokenizer tokenizer;
  return tokenizer;
}

WordRule::WordRule() : WordRule(std::make_shared<FieldTokenizer>(java_whitespace)) {}

WordRule WordRule::letters() {
  return WordRule(std::make_shared<LettersTokenizer>());
}

WordRule WordRule::delimited_by(std::string_view characters) {
  if (characters.empty() || find_invalid_utf8(characters) != std::string_view::npos) {
    fail(Error::Kind::usage, "a delimiter is one or more UTF-8 characters, not '{}'", characters);
  }
  return WordRule(std::make_shared<FieldTokenizer>(std::string(characters) + "\n\r"));
}

std::size_t count_line_ends(PaddedView text) {
  return simd::count_line_ends(text);
}

Tokens::Tokens(std::string_view text, const Tokenizer& tokenizer)
    : copy_(make_padded_copy(text)), tokenizer_(&tokenizer), scan_({copy_.data(), text.size()}) {}

}  // namespace millrace
