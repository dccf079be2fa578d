#include <random>

#include <gtest/gtest.h>
#include <unicode/normalizer2.h>

#include "support/simd_targets.h"
#include "text/tokenizer/test_helpers.h"

namespace millrace::test {
namespace {

Strings fold_with_icu(const Strings& words) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  Strings folded;
  for (const std::string& word : words) {
    folding->normalize(icu::UnicodeString::fromUTF8(word), status)
        .findAndReplace(u"i\u0307", u"i")
        .findAndReplace(u"’", u"'")
        .toUTF8String(folded.emplace_back());
  }
  std::erase(folded, "");
  return folded;
}

TEST(IgnoringCase, FoldsTheWordsOfEveryRuleAsIcuDoes) {
  const Strings fragments = {
      " ",  " ",    "\n",  "，", "X", "Zorp", "@[`{", "AZaz",   "É",      "e\u0301",
      "ß",  "Ядро", "ёЁѐ", "Σς", "Ế", "ⱥȺ",   "ง่าย",  "\u0E38", "\u0E48", "\u0316",
      "の", "Ｚ",   "İz",  "’",  "ﷺ", "数据", "䷀",   "\u200B", "\u00AD", std::string(70, 'Q')};
  for (const WordRule& rule : {WordRule::whitespace(), WordRule::letters(),
                               WordRule::delimited_by("，X"), WordRule::unicode()}) {
    const WordRule folding = rule.ignoring_case().ignoring_case();
    for_each_simd_target([&] {
      std::mt19937 rng(1);
      for (std::size_t iteration = 0; iteration < 103; ++iteration) {
        const std::string text =
            generate_text(fragments, rng, iteration < 100 ? 2 * iteration : 30000);
        ASSERT_EQ(tokenize(text, folding), fold_with_icu(tokenize(text, rule)));
      }
    });
  }
}

TEST(IgnoringCase, FoldsApostrophesAndDottedI) {
  EXPECT_EQ(fold_case("We’ll ‘tis donʼt İZMİR"), "we'll 'tis don't izmir");
}

}  // namespace
}  // namespace millrace::test
