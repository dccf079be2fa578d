#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <millrace/phrases.h>
#include <millrace/text.h>
#include <millrace/user_dictionary.h>

#include "text/matcher/phrase_helpers.h"
#include "text/tokenizer/whole_term.h"

namespace millrace {
namespace {

Phrases make_whole_words(const Strings& terms, const WordRule& rule = WordRule::unicode()) {
  Phrases::Builder builder;
  for (const std::string& term : terms) builder.add(term);
  builder.require_whole_words(rule);
  return std::move(builder).build();
}

std::size_t count_whole_words(const std::string& term, const std::string& text,
                              const WordRule& rule = WordRule::unicode()) {
  return find_in_blocks(make_whole_words({term}, rule), text, 1).size();
}

TEST(WholeWords, MatchASegmentationOfTheWholeTextAtEveryBlockSize) {
  const Strings terms{"研究", "研究生", "生命",   "生",   "长江",
                      "市长", "大桥",   "起源的", "です", "ภาษา"};
  const Strings fragments{"研究", "生", "命", "的",   "起源", "南京",
                          "市",   "长", "江", "大桥", "他是"};
  const Strings rare_fragments{"，", " ", "\n\n", "t恤", "3.5", "テストです", "ภาษาไทย"};
  const WordRule rule = WordRule::unicode();
  const Phrases phrases = make_whole_words(terms);
  std::size_t removed_count = 0;
  for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
    std::mt19937 rng(seed);
    std::string text;
    while (text.size() < (seed % 20 == 0 ? 15'000U : 500U)) {
      const Strings& choices = rng() % (seed % 2 == 0 ? 400 : 5) == 0 ? rare_fragments : fragments;
      text += choices[rng() % choices.size()];
    }
    const std::string padded = text + std::string(PaddedView::padding, '\0');
    std::vector<bool> is_inside_word(text.size() + 1);
    for (const Word word : words(PaddedView(padded.data(), text.size()), rule)) {
      std::fill_n(is_inside_word.begin() + (word.data() - padded.data()) + 1, word.size() - 1,
                  true);
    }
    std::vector<Hit> expected = find_in_blocks(make_phrases(terms), text, text.size());
    removed_count += std::erase_if(expected, [&](const Hit& hit) {
      return (is_inside_word[hit.begin] || is_inside_word[hit.end]) &&
             !is_whole_term(rule, PaddedView(padded.data(), text.size()), hit.begin, hit.end);
    });
    for (const std::size_t block_size : {text.size() / 9, text.size()}) {
      EXPECT_TRUE(find_in_blocks(phrases, text, block_size) == expected) << "seed " << seed;
    }
  }
  EXPECT_GT(removed_count, 500U);
}

TEST(WholeWords, JudgeTheFoldedText) {
  EXPECT_EQ(count_whole_words("研究生", "研究生命的起源。他是研究生。"), 1U);
  EXPECT_EQ(count_whole_words("研究生", "研究生\u200B命的起源"), 0U);
  EXPECT_EQ(count_whole_words("生命", "研究生\u200B命的起源"), 1U);
  EXPECT_EQ(count_whole_words("生命", "研究生\n命的起源"), 1U);
  EXPECT_EQ(count_whole_words("研究生", "他是研究生\u00AD，她是研究生\u0301。"), 2U);
  EXPECT_EQ(count_whole_words("恤", "买Ｔ恤"), 0U);
  EXPECT_EQ(count_whole_words("發", "經濟發展"), 0U);
}

TEST(WholeWords, LeaveTheEdgesOfSpacedScriptsToTheirOwnRule) {
  EXPECT_EQ(count_whole_words("zorp", "my_zorp zorp's zorpy 爱zorp"), 3U);
}

TEST(WholeWords, UseTheUserDictionary) {
  const UserDictionary dictionary({{"云朵面包\n", "words.txt"}});
  EXPECT_EQ(count_whole_words("云朵面包", "我吃云朵面包了"), 1U);
  EXPECT_EQ(count_whole_words("面包", "我吃云朵面包了"), 1U);
  EXPECT_EQ(count_whole_words("面包", "我吃云朵面包了", WordRule::unicode(dictionary)), 0U);
}

TEST(WholeWords, KeepTermsThatTheDictionaryLacks) {
  EXPECT_EQ(count_whole_words("代开", "还想代开发票"), 1U);
  EXPECT_EQ(count_whole_words("莓果", "莓果真好吃"), 1U);
  EXPECT_EQ(count_whole_words("口交", "港口交通"), 0U);
  EXPECT_EQ(count_whole_words("和服", "产品和服务"), 0U);
  EXPECT_EQ(count_whole_words("据库", "数据库"), 0U);
}

TEST(WholeWords, KeepTermsInsideOovNames) {
  EXPECT_EQ(count_whole_words("马云", "马云谈电商"), 1U);
  EXPECT_EQ(count_whole_words("小莓", "我们喜欢蓝小莓的面包"), 1U);
  EXPECT_EQ(count_whole_words("佐尔普", "佐尔普斯基"), 1U);
  EXPECT_EQ(count_whole_words("四十", "第三百四十七次"), 0U);
  const UserDictionary dictionary({{"蓝小莓\n云朵·蓝莓\n", "words.txt"}});
  EXPECT_EQ(count_whole_words("小莓", "蓝小莓", WordRule::unicode(dictionary)), 0U);
  EXPECT_EQ(count_whole_words("蓝莓", "云朵·蓝莓", WordRule::unicode(dictionary)), 0U);
}

TEST(WholeWords, MaskOnlyWholeWords) {
  const Phrases phrases = make_whole_words({"研究生"});
  EXPECT_EQ(mask_in_blocks(phrases, "研究生命。他是研究生", 3), "研究生命。他是***");
}

}  // namespace
}  // namespace millrace
