// Checks that every rule yields valid UTF-8, that splitting at last_boundary preserves the words,
// and that the simple rules match their references.
#include <millrace/text.h>

#include "base/unicode/utf8.h"
#include "fuzz/fuzz.h"
#include "support/reference.h"

namespace millrace::test {
namespace {

void append_words(std::string_view text, const WordRule& rule, Strings& output) {
  for (const Word word : words(text, rule)) {
    require(!word.empty() && find_invalid_utf8(word) == std::string_view::npos);
    output.emplace_back(word);
  }
}

}  // namespace

void fuzz(FuzzInput input) {
  static const std::vector rules = {WordRule::whitespace(),
                                    WordRule::letters(),
                                    WordRule::delimited_by(",，"),
                                    WordRule::unicode(),
                                    WordRule::unicode().ignoring_case(),
                                    WordRule::whitespace().ignoring_case()};
  const std::size_t rule_index = input.byte() % rules.size();
  const std::size_t prefix_fraction = input.byte();
  // Repeat the text to reach batch boundaries.
  std::string text;
  for (int copies = input.one_of({1, 1, 1, 2, 40}); copies > 0; --copies) {
    append_repaired_utf8(input.rest, text);
  }
  Strings expected;
  append_words(text, rules[rule_index], expected);
  if (rule_index == 0) require(expected == reference_words(text));
  if (rule_index == 1) require(expected == reference_letter_words(text));
  if (rule_index == 2) require(expected == reference_words(text, {",", "，", "\n", "\r"}));

  std::size_t prefix_size = text.size() * prefix_fraction / 255;
  while (prefix_size < text.size() && is_continuation_byte(text[prefix_size])) ++prefix_size;
  const std::size_t boundary = rules[rule_index].last_boundary(text.substr(0, prefix_size));
  Strings actual;
  append_words(text.substr(0, boundary), rules[rule_index], actual);
  append_words(text.substr(boundary), rules[rule_index], actual);
  require(actual == expected);
}

}  // namespace millrace::test
