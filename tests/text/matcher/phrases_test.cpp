#include <millrace/phrases.h>

#include <algorithm>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <millrace/error.h>

#include "base/unicode/code_points.h"
#include "base/unicode/fold.h"
#include "base/unicode/utf8.h"
#include "support/simd_targets.h"
#include "text/matcher/naive_matcher.h"
#include "text/matcher/phrase_helpers.h"
#include "text/matcher/random_case.h"

namespace millrace {
namespace {

using namespace std::string_literals;

/// Returns the number of hits.
std::size_t check_against_naive(const RandomCase& c, std::initializer_list<std::size_t> sizes) {
  std::size_t total = 0;
  for (const bool loose : {false, true}) {
    const auto expected = test::NaiveMatcher(c.text, loose).find_hits(c.terms, c.allowed);
    const Phrases phrases = make_phrases(c.terms, c.allowed, loose);
    for (const std::size_t size : sizes) {
      EXPECT_EQ(find_in_blocks(phrases, c.text, size), expected)
          << "loose " << loose << ", blocks of " << size << ", terms "
          << testing::PrintToString(c.terms) << ", allowed " << testing::PrintToString(c.allowed)
          << ", text " << testing::PrintToString(c.text.substr(0, 200));
    }
    total += expected.size();
  }
  return total;
}

TEST(Phrases, MatchReferenceAtEveryBlockBoundary) {
  std::size_t hits = 0;
  for (unsigned seed = 0; seed < 3000 && !HasFailure(); ++seed) {
    hits += check_against_naive(RandomCase(seed, 30), {1, 1000});
  }
  EXPECT_GT(hits, 10'000U);
}

TEST(Phrases, MatchReferenceForManyPhrasesWithOneKey) {
  std::size_t hit_count = 0;
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
    RandomCase input(seed, 40);
    input.add_variants();
    hit_count += check_against_naive(input, {7, 1000});
  }
  EXPECT_GT(hit_count, 5000U);
}

// Testing every term at every "ab" would need about 10^10 steps.
TEST(Phrases, SelectAmongTermsThatDifferOnlyInSymbols) {
  Phrases::Builder builder;
  constexpr std::string_view symbols = "!#$%&*+-";
  constexpr unsigned term_count = 1U << 15;
  for (int pass = 0; pass < 2; ++pass) {
    for (unsigned id = 0; id < term_count; ++id) {
      std::string term = "a";
      for (int shift = 0; shift < 15; shift += 3) term += symbols[id >> shift & 7];
      builder.add(term + "b");
    }
  }
  const Phrases phrases = std::move(builder).build();
  ASSERT_EQ(phrases.size(), term_count);
  PhraseFinder finder(phrases);
  const std::span<const Hit> hits = finder.find(repeat("a b ab a-b ", 100'000) + "A+-#!&B");
  ASSERT_EQ(hits.size(), 1U);
  EXPECT_EQ(phrases.term(hits[0].term), "a+-#!&b");
}

TEST(Phrases, MatchReferenceAcrossTilesOnEveryInstructionSet) {
  unsigned seed = 0;
  test::for_each_simd_target([&] {
    for (std::size_t hits = 0; hits < 20'000 && !HasFailure();) {
      hits += check_against_naive(RandomCase(seed++, 25'000), {3001, 1 << 20});
    }
  });
}

TEST(Phrases, MatchReferenceForSparseHitsOnEveryInstructionSet) {
  unsigned seed = 0;
  test::for_each_simd_target([&] {
    for (int i = 0; i < 25 && !HasFailure(); ++i) {
      RandomCase sparse(seed++, 0);
      sparse.make_sparse();
      check_against_naive(sparse, {61, 1 << 20});
    }
  });
}

TEST(Phrases, FindEachVariantOfASingleTermAcrossATileBoundary) {
  const std::vector<Strings> cases{
      {"zorp", "ZoRp", "Ｚorp", "z\u00ADorp", "zoＲp", "zor𝐩", "zorp\u200B"},
      {"林莓", "林莓", "\uF9F4莓", "林\n莓"},
      {"株", "株", "㈱", "㊑"},
      {"(fi)", "(FI)", "（ﬁ）"},
      {"!", "!", "！", "⁈"}};
  test::for_each_simd_target([&] {
    for (const Strings& variants : cases) {
      PhraseFinder finder(make_phrases({variants[0]}));
      for (const std::string& variant : variants) {
        for (std::size_t before = 6136; before < 6148; ++before) {
          for (const std::string after : {"", "        "}) {
            const std::string text = std::string(before, ' ') + variant + after;
            ASSERT_EQ(finder.find(text).size(), 1U) << variant << " after " << before;
          }
        }
      }
    }
  });
}

TEST(Phrases, MatchReferenceFor300TermsOnEveryInstructionSet) {
  std::mt19937 rng(1);
  std::set<std::string> distinct;
  while (distinct.size() < 300) {
    std::string term;
    for (std::size_t remaining_count = 1 + rng() % 4; remaining_count > 0; --remaining_count) {
      const bool is_ascii = rng() % 3 == 0;
      unicode::append_character(is_ascii ? 'a' + rng() % 26 : 0x4E00 + rng() % 0x5200, term);
    }
    distinct.insert(term);
  }
  const Strings terms(distinct.begin(), distinct.end());
  std::string text;
  for (const std::string& term : terms) text += term + " ";
  const auto expected = test::NaiveMatcher(text, false).find_hits(terms, {});
  const Phrases phrases = make_phrases(terms);
  test::for_each_simd_target([&] { EXPECT_EQ(find_in_blocks(phrases, text, 1000), expected); });
}

TEST(Phrases, FindEveryOneOfManyTermsOfManyLengths) {
  std::mt19937 rng(1);
  std::set<std::string> distinct;
  while (distinct.size() < 20'000) {
    std::string term(1 + rng() % (distinct.size() % 100 == 0 ? 4096 : 40), 'a');
    for (char& letter : term) letter = static_cast<char>('a' + rng() % 3);
    distinct.insert(term);
  }
  const Strings terms(distinct.begin(), distinct.end());
  std::string text;
  for (const std::string& term : terms) text += term + ",\n\n";
  EXPECT_TRUE(find_texts(text, terms) == terms);
}

TEST(Phrases, FindEveryCharacterInItsComposedAndDecomposedForms) {
  for (const bool loose : {false, true}) {
    Strings terms;
    std::string text;
    for (char32_t c = 0x80; c < 0x30000; ++c) {
      const std::u32string parts = unicode::decompose_character(c);
      if (parts.size() == 1 || unicode::get_properties(c).attaches) continue;
      unicode::append_character(c, terms.emplace_back("x"));
      text += 'x';
      for (const char32_t part : parts) unicode::append_character(part, text);
      text += "\n\n";
    }
    PhraseFinder finder(make_phrases(terms, {}, loose));
    std::set<std::size_t> starts;
    for (const Hit& hit : finder.find(text)) {
      if (!hit.loose) starts.insert(hit.begin);
    }
    EXPECT_EQ(starts.size(), terms.size());
  }
}

TEST(Phrases, FindEveryVisibleCharacterInItsOriginalForm) {
  Phrases::Builder builder;
  std::string text;
  std::vector<std::size_t> starts;
  for (char32_t c = '!'; c < 0x21000; c = c == 0xD7FF ? 0xE000 : c + 1) {
    std::string term;
    unicode::append_character(c, term);
    const std::u32string key = test::NaiveMatcher::fold_phrase(term);
    if (key.size() != 1 || unicode::get_properties(key[0]).attaches || c == 0xFFFD) continue;
    builder.add(term);
    starts.push_back(text.size());
    text += term + (c % 2 == 0 ? " " : "  ");
  }
  PhraseFinder finder(std::move(builder).build());
  std::set<std::size_t> missed(starts.begin(), starts.end());
  for (const Hit& hit : finder.find(text)) missed.erase(hit.begin);
  EXPECT_EQ(missed, std::set<std::size_t>());
}

TEST(Phrases, FoldSequencesAsWellAsCharacters) {
  EXPECT_EQ(find_texts("cafe CAFE\u0301 café", {"café"}), (Strings{"CAFE\u0301", "café"}));
  EXPECT_EQ(find_texts("cafe CAFE\u0301 café", {"cafe"}), Strings{"cafe"});
  EXPECT_EQ(find_texts("Straße ｶﾞ㈱", {"strasse", "stras", "ガ", "カ", "株"}),
            (Strings{"Straße", "ｶﾞ", "㈱"}));
  EXPECT_EQ(find_texts("zorp™ zorp²", {"zorp"}), (Strings{"zorp", "zorp"}));
}

TEST(Phrases, MatchTypographicPunctuationAsAscii) {
  const std::vector<Strings> families{
      {"'", "‘", "’", "‚", "‛", "‹", "›", "\u02BB", "\u02BC", "\u05F3"},
      {"\"", "“", "”", "„", "‟", "«", "»", "\u05F4"},
      {"-", "\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2015", "\u2212", "\uFE58",
       "\u05BE"}};
  for (const Strings& family : families) {
    for (const std::string& in_term : family) {
      for (const std::string& in_text : family) {
        EXPECT_EQ(find_texts("a" + in_text + "b", {"a" + in_term + "b", in_term, "b"}),
                  (Strings{"a" + in_text + "b", in_text, "b"}));
      }
    }
  }
  EXPECT_TRUE(find_texts("a’b a“b", {"a-b"}).empty());
}

TEST(Phrases, MatchDottedCapitalIAsI) {
  const Strings variants{"zili", "ZİLİ", "ZI\u0307LI\u0307", "zi\u0307li"};
  for (const std::string& term : variants) {
    for (const std::string& text : variants) EXPECT_EQ(find_texts(text, {term}), Strings{text});
  }
  EXPECT_TRUE(find_texts("İzorp żorp", {"zorp"}).empty());
}

TEST(Phrases, FoldNameDotsVowelMarksAndRadicalsOnlyInLooseMatching) {
  const std::vector<std::pair<std::string, std::string>> pairs{
      {"云·莓", "云•莓"},
      {"云·莓", "云・莓"},
      {"云‧莓", "云．莓"},
      {"西瓜", "\u2EC4\u2F60"},
      {"长江", "\u2ED1江"},
      {"\u0643\u062A\u0628", "\u0643\u064E\u062A\u064E\u0628\u064E"},
      {"\u0643\u062A\u0628", "\u0643\u062A\u0640\u0640\u0640\u0640\u0628\u0640"},
      {"\u05E9\u05DC\u05DD", "\u05E9\u05B8\u05C1\u05DC\u05B9\u05DD"}};
  for (const auto& [plain, variant] : pairs) {
    EXPECT_EQ(find_texts(variant + " ", {plain}, true), Strings{variant});
    EXPECT_EQ(find_texts(plain + " ", {variant}, true), Strings{plain});
    EXPECT_TRUE(find_texts(variant + " ", {plain}).empty()) << variant;
  }
}

TEST(Phrases, MatchReferenceInLongClusters) {
  // U+3160 is a Hangul vowel, which attaches to the previous character; it composes with U+3147.
  const Strings terms{"ㅠㅠ", "ㅠ!", "\u0E48", "a"};
  const std::string text = repeat("ㅠ", 200) + "! ㅇ" + repeat("ㅠ", 200) + "! a" +
                           repeat("\u0301\u0323", 100) + " ก" + repeat("\u0E48\u0E38", 100);
  for (const bool loose : {false, true}) {
    const auto expected = test::NaiveMatcher(text, loose).find_hits(terms, {});
    EXPECT_GT(expected.size(), 200U);
    for (const std::size_t block_size : {50, 5000}) {
      EXPECT_EQ(find_in_blocks(make_phrases(terms, {}, loose), text, block_size), expected);
    }
  }
}

TEST(Phrases, CountAnEmojiOrAnEllipsisAsOneCharacterOfAGap) {
  for (const std::string one : {"👍🏽", "👨\u200D👩\u200D👧", "🇫🇷", "…", "\u2764\uFE0F"}) {
    const std::string three = one + one + one;
    EXPECT_EQ(find_texts("蓝" + three + "莓 蓝" + three + one + "莓", {"蓝莓"}, true),
              Strings{"蓝" + three + "莓"});
  }
}

TEST(Phrases, KeepTheFirstOriginalTextAndEveryCategory) {
  Phrases::Builder builder;
  builder.add("Zorp  Blix", "spam");
  builder.add("quen");
  builder.add("ｚorp blix", "abuse");
  builder.add("zorp blix", "spam");
  const Phrases phrases = std::move(builder).build();
  ASSERT_EQ(phrases.size(), 2U);
  EXPECT_EQ(phrases.term(0), "Zorp  Blix");
  EXPECT_TRUE(std::ranges::equal(phrases.categories(0), Strings{"spam", "abuse"}));
  EXPECT_TRUE(phrases.categories(1).empty());
}

TEST(Phrases, KeepManyCategoriesInLinearMemory) {
  Phrases::Builder builder;
  Strings expected;
  for (int i = 0; i < 5000; ++i) expected.push_back("category" + std::to_string(i));
  for (const char* term : {"zorp", "blix", "zorp"}) {
    for (const std::string& category : expected) builder.add(term, category);
  }
  builder.add("quen", expected[7]);
  builder.add("quen", expected[3]);
  const Phrases phrases = std::move(builder).build();
  EXPECT_TRUE(std::ranges::equal(phrases.categories(0), expected));
  EXPECT_EQ(phrases.categories(1).data(), phrases.categories(0).data());
  EXPECT_TRUE(std::ranges::equal(phrases.categories(2), Strings{expected[7], expected[3]}));
  EXPECT_LT(phrases.memory_bytes(), 5000U * 400);
}

TEST(Phrases, ReserveMemoryBeforeUsingIt) {
  const auto build = [](std::size_t budget, std::size_t& reserved_bytes) {
    Phrases::Builder builder(Phrases::Matching::strict, [&](std::size_t bytes) {
      if (reserved_bytes + bytes > budget) throw std::length_error("over budget");
      reserved_bytes += bytes;
    });
    for (int i = 0; i < 20'000; ++i) builder.add("term" + std::to_string(i), "spam");
    return std::move(builder).build().memory_bytes();
  };
  std::size_t peak_bytes = 0;
  const std::size_t final_bytes = build(SIZE_MAX, peak_bytes);
  EXPECT_GT(final_bytes, 20'000U * 50);
  EXPECT_GE(peak_bytes, final_bytes);
  EXPECT_LT(peak_bytes, 2 * final_bytes);
  for (const std::size_t budget : {std::size_t{0}, peak_bytes / 2, peak_bytes - 1}) {
    std::size_t reserved_bytes = 0;
    EXPECT_THROW(build(budget, reserved_bytes), std::length_error);
  }
}

TEST(Phrases, RejectTermsThatCannotMatch) {
  for (const std::string& term : {""s, " \u200B"s, "a\0"s, "\xFF"s, std::string(4097, 'a')}) {
    EXPECT_THROW(make_phrases({term}), Error);
  }
  EXPECT_TRUE(find_texts("zorp", {}).empty());
}

TEST(Phrases, RejectABlockWithoutMargins) {
  const std::string text(100, ' ');
  const Document document;
  PhraseFinder finder(make_phrases({"zorp"}));
  EXPECT_THROW(finder.find(Lines({text.data(), 10}, document, 50, {})), Error);
}

/// Returns the number of hits, or -1 for the error about Phrases::reach.
int count_hits_or_error(const Phrases& phrases, const std::string& text, std::size_t block_size) {
  try {
    return static_cast<int>(find_in_blocks(phrases, text, block_size).size());
  } catch (const Error& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("a.txt: at byte ")) << error.what();
    return -1;
  }
}

TEST(Phrases, FindAPaddedMatchOrFailForEveryBlockSize) {
  const Phrases phrases = make_phrases({"zorp blix", "蓝莓", "[ quen]"});
  const std::vector<Strings> cases{
      {"zorp", " ", "blix"}, {"zo", "\u200B", "rp blix"}, {"蓝\n", " ", "莓"}, {"[", " ", "quen]"}};
  for (const Strings& parts : cases) {
    for (const std::size_t size : {8000, 8180, 8186, 8188, 8190, 8192, 8195, 14'000, 40'000}) {
      std::string text = std::string(size % 7 * 1000, '.') + parts[0];
      for (std::size_t added = 0; added < size; added += parts[1].size()) text += parts[1];
      text += parts[2] + std::string(20'000, '.');
      const int whole = count_hits_or_error(phrases, text, text.size());
      EXPECT_TRUE(size <= 8000 ? whole == 1 : size < 8195 ? whole != 0 : whole == -1) << size;
      for (const std::size_t block : {97, 4096})
        EXPECT_EQ(count_hits_or_error(phrases, text, block), whole);
    }
  }
}

TEST(Phrases, AcceptPaddingAfterLettersThatAlreadyDiffer) {
  std::string text = "zor.";
  while (text.size() < 20'000) text += "\u200B";
  for (const Strings& terms : {Strings{"zorp"}, Strings{"zorp", "été"}}) {
    for (const std::size_t block : {97, 20'000}) {
      EXPECT_EQ(count_hits_or_error(make_phrases(terms), text, block), 0);
    }
  }
}

TEST(Phrases, AcceptPaddingThatNoPhraseCouldCross) {
  const std::string padding(40'000, ' ');
  const std::string text = "zorp" + padding + "zo" + padding + "rp blix\n\n" + padding + "zorp";
  for (const bool loose : {false, true}) {
    EXPECT_EQ(count_hits_or_error(make_phrases({"zorp", "blix quen"}, {}, loose), text, 5000), 2);
  }
}

}  // namespace
}  // namespace millrace
