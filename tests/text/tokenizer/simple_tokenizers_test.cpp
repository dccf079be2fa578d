#include <gtest/gtest.h>
#include <millrace/error.h>
#include <millrace/text.h>

#include "base/unicode/simd/scan.h"
#include "support/reference.h"
#include "support/simd_targets.h"

namespace millrace::test {
namespace {

Strings collect_tokens(Tokens&& tokens) {
  Strings result;
  for (const PaddedView token : tokens) result.emplace_back(token);
  return result;
}

/// Calls `check` with texts of every short length and some long ones, padded with random text.
template <class Check>
void for_each_random_text(const Check& check) {
  for_each_simd_target([&] {
    std::mt19937 rng(1);
    for (std::size_t iteration = 0; iteration < 220; ++iteration) {
      const std::string text = random_text(rng, iteration < 200 ? iteration : 30000);
      const std::string padded = text + random_text(rng, PaddedView::padding);
      check(PaddedView(padded.data(), text.size()));
    }
  });
}

TEST(Words, WhitespaceMatchesTheReference) {
  for_each_random_text(
      [](PaddedView text) { ASSERT_EQ(collect_tokens(words(text)), reference_words(text)); });
}

TEST(Words, RepeatedIterationOfLineMatchesReference) {
  for_each_random_text([](PaddedView text) {
    std::string block(text);
    for (int i = 0; i < 700; ++i) block += i == 40 ? "\n" : " a";
    block += "\nend" + std::string(PaddedView::padding, 'x');
    const PaddedView result(block.data(), block.size() - PaddedView::padding);
    const Document document;
    detail::TokenLookahead lookahead(result);
    for (const PaddedView line : lines(result)) {
      for (std::size_t repeat_count = (line.size() + 1) % 3; repeat_count > 0; --repeat_count) {
        ASSERT_EQ(collect_tokens(words(Line(line, document, 0, &lookahead))),
                  reference_words(line));
      }
    }
  });
}

TEST(Words, LettersMatchTheReference) {
  const WordRule rule = WordRule::letters();
  for_each_random_text([&](PaddedView text) {
    ASSERT_EQ(collect_tokens(words(text, rule)), reference_letter_words(text));
  });
}

TEST(Words, DelimitersOfEveryLengthMatchTheReference) {
  const WordRule rule = WordRule::delimited_by(",·，😀");
  for_each_random_text([&](PaddedView text) {
    ASSERT_EQ(collect_tokens(words(text, rule)),
              reference_words(text, {",", "·", "，", "😀", "\n", "\r"}));
  });
}

TEST(Words, SplittingAtLastBoundaryPreservesWords) {
  const WordRule rule = WordRule::delimited_by("，");
  for_each_random_text([&](PaddedView text) {
    const std::size_t boundary = rule.last_boundary(text.substr(0, text.size() / 2));
    Strings actual = collect_tokens(words(text.substr(0, boundary), rule));
    for (const auto& word : collect_tokens(words(text.substr(boundary), rule)))
      actual.push_back(word);
    ASSERT_EQ(actual, collect_tokens(words(text, rule)));
  });
}

TEST(Words, FillsBatchesToCapacity) {
  std::string text;
  for (int i = 0; i < 5000; ++i) text += "a\n";
  for_each_simd_target([&] {
    EXPECT_EQ(collect_tokens(words(text)), Strings(5000, "a"));
    EXPECT_EQ(collect_tokens(lines(std::string(5000, '\n'))), Strings(5000, ""));
  });
}

TEST(Words, RejectsEmptyOrInvalidDelimiter) {
  EXPECT_THROW(WordRule::delimited_by(""), Error);
  EXPECT_THROW(WordRule::delimited_by("\xFF"), Error);
}

TEST(Lines, MatchTheReference) {
  for_each_random_text([](PaddedView text) {
    ASSERT_EQ(collect_tokens(lines(text)), reference_lines(text));
    ASSERT_EQ(simd::count_line_ends(text), split_at(text, {"\r\n", "\n", "\r"}).size() - 1);
  });
}

TEST(Lines, CountIsIndependentOfCarriageReturnOffset) {
  constexpr std::size_t size = 20'000;
  for_each_simd_target([] {
    for (const std::size_t offset : {0, 127, 128, 8191, 8192, 16383, 16384, 19998}) {
      std::string text(size + PaddedView::padding, '\n');
      EXPECT_EQ(simd::count_line_ends({text.data(), offset}), offset);
      text[offset] = '\r';
      EXPECT_EQ(simd::count_line_ends({text.data(), size}), size - 1) << offset;
    }
  });
}

}  // namespace
}  // namespace millrace::test
