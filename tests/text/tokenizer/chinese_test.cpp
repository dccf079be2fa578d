#include <algorithm>
#include <map>
#include <random>

#include <gtest/gtest.h>
#include <millrace/error.h>
#include <millrace/user_dictionary.h>

#include "text/tokenizer/dictionary.h"
#include "text/tokenizer/test_helpers.h"

namespace millrace::test {
namespace {

UserDictionary make_dictionary(std::string_view list) {
  return UserDictionary({{.bytes = list, .path = "extra.txt"}});
}

Strings segment(std::string_view text) {
  return tokenize(text, WordRule::unicode());
}

Strings segment(std::string_view text, std::string_view dictionary) {
  return tokenize(text, WordRule::unicode(make_dictionary(dictionary)));
}

TEST(Chinese, DoesNotSplitCompounds) {
  EXPECT_EQ(segment("数据库工程师喜欢互联网，工程师维护服务器。"),
            (Strings{"数据库", "工程师", "喜欢", "互联网", "工程师", "维护", "服务器"}));
}

TEST(Chinese, EverydayWordsStayWhole) {
  for (const char* word :
       {"电子邮件", "机器学习", "短视频", "软件包", "操作系统", "区块链", "大数据", "云计算",
        "共和国", "可口可乐", "北京大学", "朋友圈", "十分", "一点"}) {
    EXPECT_EQ(segment(word), Strings{word});
  }
}

TEST(Chinese, SplitsPhrasesAndQuantities) {
  EXPECT_EQ(segment("今天天气，两个苹果"), (Strings{"今天", "天气", "两", "个", "苹果"}));
  EXPECT_EQ(segment("第三百四十七次"), (Strings{"第三百四十七", "次"}));
}

TEST(Chinese, RecognizesUnlistedNames) {
  for (const std::string name : {"蓝小莓", "陳曉莓", "司徒雅莓", "姚莓", "佐尔普斯基"}) {
    EXPECT_EQ(segment("我们喜欢" + name + "的面包"), (Strings{"我们", "喜欢", name, "的", "面包"}));
  }
  EXPECT_EQ(segment("蓝 小莓").front(), "蓝");
}

TEST(Chinese, PrefersMostProbablePathToLongestMatch) {
  EXPECT_EQ(segment("研究生命的起源"), (Strings{"研究", "生命", "的", "起源"}));
}

TEST(Chinese, PreservesTraditionalCharacters) {
  EXPECT_EQ(segment("數據庫工程師喜歡互聯網"), (Strings{"數據庫", "工程師", "喜歡", "互聯網"}));
}

TEST(Chinese, RadicalsAndVariationSelectorsDoNotBreakAWord) {
  EXPECT_EQ(segment("⼯程师数\U000E0100据"), (Strings{"⼯程师", "数\U000E0100据"}));
}

TEST(Chinese, WordsDoNotCrossAGap) {
  EXPECT_EQ(segment("数 据，统\n计"), (Strings{"数", "据", "统", "计"}));
}

TEST(Chinese, MixedWordContainsWholeLatinUnit) {
  EXPECT_EQ(segment("买T恤和t恤和AT恤"), (Strings{"买", "T恤", "和", "t恤", "和", "AT", "恤"}));
}

TEST(Chinese, MixedWordSpansBatchBoundary) {
  std::string before;
  for (int count = 0; count < 1100; ++count, before += "a ") {
    ASSERT_EQ(segment(before + "T恤").back(), "T恤") << count;
  }
}

TEST(Chinese, ContinuouslyOverlappingWordsPreserveText) {
  std::mt19937 rng(1);
  const std::string text = generate_text({"哈"}, rng, 300'000);
  std::string joined;
  for (const std::string& word : segment(text)) joined += word;
  EXPECT_EQ(joined, text);
}

/// Returns the segmentation of `text`, which consists of three-byte characters, that leaves the
/// fewest characters outside words of `frequencies` and then has the minimum cost. Ties go to the
/// longer word.
Strings segment_reference(const std::string& text, const std::map<std::string, int>& frequencies) {
  constexpr std::size_t unlisted_penalty = std::size_t{1} << 32;
  std::vector<std::pair<std::size_t, std::size_t>> best(text.size() + 1);  // Cost and size.
  for (std::size_t offset = text.size(); offset > 0;) {
    offset -= 3;
    best[offset] = {best[offset + 3].first + unlisted_penalty + compute_cost(1), 3};
    for (std::size_t size = 3; size <= std::min<std::size_t>(30, text.size() - offset); size += 3) {
      const auto found = frequencies.find(text.substr(offset, size));
      if (found == frequencies.end() || found->second == 0) continue;
      const std::size_t cost = best[offset + size].first + compute_cost(found->second);
      if (cost <= best[offset].first) best[offset] = {cost, size};
    }
  }
  Strings words;
  for (std::size_t offset = 0; offset < text.size(); offset += best[offset].second) {
    words.push_back(text.substr(offset, best[offset].second));
  }
  return words;
}

TEST(Chinese, MatchesReferenceViterbi) {
  const Strings unknown_characters = {"㐀", "㐁", "㐂", "㐄", "㐅", "㐆"};
  std::mt19937 rng(2);
  for (int iteration = 0; iteration < 8; ++iteration) {
    std::map<std::string, int> frequencies;
    Strings fragments = unknown_characters;
    while (frequencies.size() < 40) {
      fragments.push_back(generate_text(unknown_characters, rng, 1 + rng() % 24));
      frequencies[fragments.back()] = static_cast<int>((1U << rng() % 20) - 1);
    }
    std::string list;
    for (const auto& [word, frequency] : frequencies) {
      list += word + " " + std::to_string(frequency) + "\n";
    }
    const WordRule rule = WordRule::unicode(make_dictionary(list));
    for (std::size_t size = 1; size < 20000; size += 1 + size / 4) {
      const std::string text = generate_text(fragments, rng, size);
      ASSERT_EQ(tokenize(text, rule), segment_reference(text, frequencies));
    }
  }
}

TEST(UserDictionary, ParsesEveryLineFormat) {
  EXPECT_NE(segment("云朵面包"), Strings{"云朵面包"});
  for (const char* line : {"云朵面包", "云朵面包 5", "云朵面包  5 nz", "云朵面包 n", "云朵面包\t5",
                           "\uFEFF雲朵麵包\r\n\r\n"}) {
    EXPECT_EQ(segment("吃云朵面包和雲朵麵包", line), (Strings{"吃", "云朵面包", "和", "雲朵麵包"}))
        << line;
  }
}

TEST(UserDictionary, OverridesStandardWordsAndNames) {
  EXPECT_EQ(segment("研究生命", "研究生 1"), (Strings{"研究生", "命"}));
  EXPECT_EQ(segment("蓝小莓", "小莓"), (Strings{"蓝", "小莓"}));
  EXPECT_NE(segment("蓝小莓", "蓝小莓 0"), Strings{"蓝小莓"});
  EXPECT_EQ(segment("云朵面包", "云朵\n面包\n云朵面包"), Strings{"云朵面包"});
  EXPECT_EQ(segment("C++ C#", "c++ 0"), (Strings{"C", "C#"}));
}

TEST(UserDictionary, EntriesWithFrequenciesDoNotSplitLongerWords) {
  const std::string list = "数据 5000 n\n的 300000 uj\n大 14000\n微 1000\n蓝 900\n学 2000\n";
  for (const char* word : {"数据库", "目的", "大学", "微信", "蓝小莓"})
    EXPECT_EQ(segment(word, list), Strings{word});
  EXPECT_EQ(segment("蓝小莓", "小莓 5"), (Strings{"蓝", "小莓"}));
  EXPECT_EQ(segment("数据库", "数 9\n据 9\n库 9\n数据"), (Strings{"数据", "库"}));
}

TEST(PunctuatedWords, StartAndEndAtWordBoundaries) {
  EXPECT_EQ(segment("C++和c#，AT&T abc++ AT&Ts C++11 C+"),
            (Strings{"C++", "和", "c#", "AT&T", "abc", "AT", "Ts", "C++", "11", "C"}));
  EXPECT_EQ(segment("买雲朵·藍莓的5W-30和5w-300", "云朵·蓝莓\n5w-30"),
            (Strings{"买", "雲朵·藍莓", "的", "5W-30", "和", "5w", "300"}));
}

TEST(PunctuatedWords, AreIndependentOfBatchesAndBlocks) {
  const WordRule rule = WordRule::unicode(make_dictionary("*ST云朵\n5w-30\na-b-c-d\nC++编程\n"));
  const std::map<std::string, Strings> fragments{
      {"*ST云朵", {"*ST云朵"}},    {"5w-30 ", {"5w-30"}},      {"a-b-c-d ", {"a-b-c-d"}},
      {"a-b-c ", {"a", "b", "c"}}, {"C++编程，", {"C++编程"}}, {"C++ ", {"C++"}}};
  std::mt19937 rng(3);
  for (int iteration = 0; iteration < 200; ++iteration) {
    const std::string filler = iteration % 2 == 0 ? "zorp" : "苹果";
    std::string text;
    Strings expected;
    while (text.size() < 8000) {
      for (std::size_t count = rng() % 2 == 0 ? 0 : rng() % 600; count > 0; --count) {
        text += filler + " ";
        expected.push_back(filler);
      }
      const auto& [fragment, words] = *std::next(fragments.begin(), static_cast<int>(rng() % 6));
      text += fragment;
      expected.append_range(words);
    }
    ASSERT_EQ(tokenize(text, rule), expected);
    const std::size_t boundary = rule.last_boundary(text.substr(0, text.size() - rng() % 12));
    ASSERT_EQ(tokenize(text.substr(0, boundary), rule) + tokenize(text.substr(boundary), rule),
              expected);
  }
}

TEST(UserDictionary, MixesScripts) {
  EXPECT_EQ(segment("用5g云朵唱卡拉OK", "5G云朵\n卡拉OK"),
            (Strings{"用", "5g云朵", "唱", "卡拉OK"}));
}

TEST(UserDictionary, AFrequencyOfZeroRemovesAWord) {
  for (const char* line : {"数据库 0", "数据库\t0", "数据库\t0 n", "数据库 ０", "数据库\t０",
                           "数据库\u30000\u3000n"}) {
    EXPECT_EQ(segment("数据库", line), (Strings{"数据", "库"})) << line;
  }
}

TEST(UserDictionary, ParsesThreeColumnTables) {
  const auto segment_with = [](std::string_view table, std::string_view path) {
    return tokenize("数据库云朵面包", WordRule::unicode(UserDictionary({{table, path}})));
  };
  const Strings expected{"数据", "库", "云朵面包"};
  EXPECT_EQ(segment_with("数据库\t0\tn\n云朵面包\t2000\tn\n", "extra.txt"), expected);
  EXPECT_EQ(segment_with("数据库,0,n\r\n云朵面包,2000,n\r\n", "extra.csv"), expected);
  EXPECT_EQ(segment_with("数据库,0.0,n\n云朵面包,2000.5,n\n", "extra.csv"), expected);
  EXPECT_EQ(segment_with("word,tag,Frequency\n数据库,n,0\n云朵面包,n,2000\n", "extra.csv"),
            expected);
  EXPECT_EQ(segment_with("词语\t词频\t词性\n数据库\t0\tn\n云朵面包\t2000\tn\n", "extra.txt"),
            expected);
  EXPECT_THROW(segment_with("数据库,0,云朵面包\n", "extra.csv"), Error);
  EXPECT_THROW(segment_with("数据库,云朵面包,蓝莓汁\n", "extra.csv"), Error);
  EXPECT_THROW(segment_with("数据库,0,云朵面包,2000\n", "extra.csv"), Error);
}

TEST(UserDictionary, LaterEntryTakesPrecedence) {
  const auto segment_with = [](std::string_view first, std::string_view second) {
    const UserDictionary both({{first, "first.txt"}, {second, "second.txt"}});
    return tokenize("数据库", WordRule::unicode(both));
  };
  EXPECT_EQ(segment_with("数据库 9999", "數據庫 0"), (Strings{"数据", "库"}));
  EXPECT_EQ(segment_with("数据库 0", "数据库"), Strings{"数据库"});
  EXPECT_EQ(segment("数据库", "数据库 9999\n数据库 0"), (Strings{"数据", "库"}));
}

TEST(UserDictionary, EachFileHasItsOwnEncoding) {
  const UserDictionary dictionary({{"\xC0\xB6\xDD\xAE\xD4\xC6\xB6\xE4", "gbk.txt"},
                                   {"\xB6\xB3\xA6\xB7\xC4\xD1\xA5\x5D", "big5.txt", "Big5"}},
                                  {.encoding = "GBK"});
  EXPECT_EQ(tokenize("蓝莓云朵云朵面包", WordRule::unicode(dictionary)),
            (Strings{"蓝莓云朵", "云朵面包"}));
}

TEST(UserDictionary, CountsSkippedEntries) {
  std::mt19937 rng(1);
  const std::string max_length_word = generate_text({"㐀"}, rng, 96);
  const std::string list =
      "++\n云朵· 面包\n云の\n云朵 面包\n" + max_length_word + "\n" + max_length_word + "㐀\n";
  EXPECT_EQ(make_dictionary(list).skipped_entry_count(), 5);
  EXPECT_EQ(segment(max_length_word, list), Strings{max_length_word});
  EXPECT_THROW(make_dictionary("云朵 面包 蓝莓"), Error);
}

}  // namespace
}  // namespace millrace::test
