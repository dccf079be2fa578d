#include <algorithm>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>
#include <millrace/phrases.h>
#include <millrace/text.h>

#include "support/fails_with.h"
#include "support/simd_targets.h"
#include "text/matcher/phrase_helpers.h"
#include "text/pattern/folded_text.h"
#include "text/pattern/regex.h"

namespace millrace {
namespace {

using namespace std::string_literals;
using enum Phrases::Matching;
using test::fails_with;

Phrases make_patterns(const Strings& patterns, Phrases::Matching matching = strict,
                      const Strings& allowed = {}) {
  Phrases::Builder builder(matching);
  for (const std::string& pattern : patterns) builder.add_pattern(pattern);
  for (const std::string& phrase : allowed) builder.allow(phrase);
  return std::move(builder).build();
}

/// Returns the text of each hit followed by a bar, with a tilde before a loose hit.
std::string find_pattern(const std::string& pattern, const std::string& text,
                         Phrases::Matching matching = strict, const Strings& allowed = {}) {
  std::string hits;
  for (const Hit& hit : find_in_blocks(make_patterns({pattern}, matching, allowed), text, 3)) {
    hits += (hit.loose ? "~" : "") + text.substr(hit.begin, hit.end - hit.begin) + '|';
  }
  return hits;
}

class PatternGenerator {
 public:
  explicit PatternGenerator(unsigned seed) : rng_(seed) {}

  /// The result uses only folded characters, and cannot match the empty string.
  std::string generate_pattern(int depth = 0) {
    std::string pattern;
    const std::size_t count = 1 + rng_() % 4;
    const std::size_t required_index = rng_() % count;
    for (std::size_t index = 0; index < count; ++index) {
      if (rng_() % 12 == 0)
        pattern += choose({"^", "$", "(?:\\b)a", "7\\b", "\\B7", "(?s)", "(?U)"});
      pattern +=
          depth < 2 && rng_() % 6 == 0
              ? "(" + generate_pattern(depth + 1) + "|" + generate_pattern(depth + 1) + ")"
              : choose({"a",     "b",       "ab",      "7",     "蓝",       "莓",          " ",
                        "\\n",   "\\.",     ".",       "\\d",   "\\s",      "\\S",         "\\W",
                        "[ab]",  "[^a]",    "[]a-c-]", "[蓝7]", "\\p{Han}", "[[:alpha:]]", "\\x61",
                        "\\142", "\\Q.\\E", "{",       "𠮷"});
      pattern += index == required_index ? choose({"", "", "", "+", "{2}", "{1,3}?"})
                                         : choose({"", "", "", "*", "?", "{0,3}", "*?", "{2,}"});
    }
    return pattern;
  }

  std::string generate_text(std::size_t size) {
    std::string text;
    while (text.size() < size) {
      text += choose({"a", "a", "b", "ab", "7", "77", "蓝", "莓", " ", "\n", ".", "-", "{", "𠮷"});
      if (text.ends_with("\n ")) text += 'c';  // The reference knows only empty blank lines.
      if (rng_() % 40 == 0) text += "\n\n";
    }
    return text;
  }

 private:
  std::string choose(std::initializer_list<const char*> choices) {
    return choices.begin()[rng_() % choices.size()];
  }

  std::mt19937 rng_;
};

/// Runs RE2 itself over each paragraph of `text`, which is already folded.
std::vector<Hit> find_with_re2(const Phrases& phrases, const std::string& text) {
  std::vector<Hit> hits;
  for (std::uint32_t term_id = 0; term_id < phrases.size(); ++term_id) {
    const patterns::Regex regex("(?m)" + std::string(phrases.term(term_id)), 1 << 20);
    for (std::size_t begin = 0; begin < text.size();) {
      if (text.compare(begin, 2, "\n\n") == 0) begin = text.find_first_not_of('\n', begin);
      const std::size_t end = std::min(text.find("\n\n", begin), text.size());
      while (begin < end) {
        const auto match = regex.find(text, {begin, end});
        if (match) hits.push_back({match->begin, match->end, term_id});
        begin = match ? match->end : end;
      }
    }
  }
  std::ranges::sort(hits, {},
                    [](const Hit& hit) { return std::tie(hit.begin, hit.end, hit.term); });
  return hits;
}

TEST(Patterns, MatchRe2AtEveryBlockSize) {
  std::size_t hit_count = 0;
  for (unsigned seed = 0; seed < 120 && !HasFailure(); ++seed) {
    PatternGenerator generator(seed);
    const bool is_long = seed % 40 == 0;
    Strings expressions;
    while (expressions.size() < (seed == 1 ? 100U : 4U)) {
      const std::string pattern = generator.generate_pattern();
      // RE2's \b differs from ours next to Han.
      if (pattern.contains("\\b") && std::ranges::any_of(pattern, is_continuation_byte)) continue;
      if (pattern.contains("\\b") && pattern.contains("Han")) continue;
      expressions.push_back(pattern);
    }
    const Phrases phrases = make_patterns(expressions);
    const std::string text = generator.generate_text(is_long ? 26'000 : 400);
    const std::vector<Hit> expected = find_with_re2(phrases, text);
    for (const std::size_t block_size : {text.size() / 3 + 1, text.size()}) {
      const std::vector<Hit> hits = find_in_blocks(phrases, text, block_size);
      const auto [actual, missing] = std::ranges::mismatch(hits, expected);
      SCOPED_TRACE("seed " + std::to_string(seed) + ", " + testing::PrintToString(expressions));
      ASSERT_EQ(actual == hits.end() ? Hit() : *actual,
                missing == expected.end() ? Hit() : *missing);
    }
    hit_count += expected.size();
  }
  EXPECT_GT(hit_count, 10'000U);
}

TEST(Patterns, FoldTextAsFoldCaseDoesOnEveryInstructionSet) {
  const Strings fragments{"A",      "z",
                          "Ｂ",     "蓝",
                          "，",     "\u200B",
                          "ß",      "e",
                          "\u0301", "ｶ",
                          "ﾞ",      "Я",
                          "я",      "─",
                          "。",     "＝",
                          "\u0338", "\uFDFA",
                          "\u1100", "\u1161",
                          " ",      repeat("Zorp蓝", 20)};
  test::for_each_simd_target([&] {
    std::mt19937 rng(1);
    patterns::FoldedText folded(strict);
    for (int round = 0; round < 300; ++round) {
      std::string text;
      while (rng() % 30 != 0) text += fragments[rng() % fragments.size()];
      const std::string padded = text + std::string(PaddedView::padding, '\xCC');
      folded.assign({padded.data(), text.size()});
      ASSERT_EQ(std::string(folded.view()), fold_case(text));
      ASSERT_EQ(folded.to_folded(text.size()), folded.view().size());
    }
  });
}

TEST(Patterns, FoldTheTextAndThePattern) {
  EXPECT_EQ(find_pattern("555-01\\d\\d", "５５５－０１４２ 5\u200B55–0199\u200B"),
            "５５５－０１４２|5\u200B55–0199|");
  EXPECT_EQ(find_pattern("ＺOrp（[０-９Ａ-Ｃ]+）", "zoRP(1b) zorp(d)"), "zoRP(1b)|");
  EXPECT_EQ(find_pattern("[^A-Z，]", "aZ,，é"), "é|");
  EXPECT_EQ(find_pattern("stra[ßx]e|e\u0301?", "STRASSE éE\u0301e"), "STRASSE|é|E\u0301|e|");
  EXPECT_EQ(find_pattern("it’s\\r\\n[Ж-Я]", "IT'S\nя"), "IT'S\nя|");
  EXPECT_EQ(find_pattern("\\p{So}", "a🍇祝"), "🍇|");
  EXPECT_EQ(find_pattern("f", "ﬀ"), "ﬀ|");
}

TEST(Patterns, LabelTheHitsThatOnlyLooseMatchingFinds) {
  EXPECT_EQ(find_pattern("藍.?莓", "蓝莓 藍色莓"), "藍色莓|");
  EXPECT_EQ(find_pattern("藍.?莓", "蓝莓 藍色莓", loose), "~蓝莓|藍色莓|");
  EXPECT_EQ(find_pattern("z[o0]rp", "zörp ZORP", loose), "~zörp|ZORP|");
  EXPECT_EQ(find_pattern("[а-я]{3}", "кот", loose), "кот|");
}

TEST(Patterns, AnchorAtLinesAndStayWithinParagraphs) {
  EXPECT_EQ(find_pattern("^a\\d$", "a1\r\na2\ra3 \n a4\u2028a5"), "a1|a2|a5|");
  EXPECT_EQ(find_pattern("a\\s+b", "a\r\n b a\n\nb a\n\u3000\nb"), "a\r\n b|");
  EXPECT_EQ(find_pattern("(?s)a.*b", "a\0b\uFFFDa\uFFFDb"s), "");
}

TEST(Patterns, FindWordBoundariesInEveryScript) {
  EXPECT_EQ(find_pattern("\\bcafé\\b", "café cafés écafé 爱CAFÉ啊"), "café|CAFÉ|");
  EXPECT_EQ(find_pattern("\\b(caf|é)\\b", "café é"), "é|");
  EXPECT_EQ(find_pattern("\\bкот\\pL*\\b", "скот коты"), "коты|");
  EXPECT_EQ(find_pattern("\\b(蓝莓|zorp)\\b", "吃蓝莓了 zorpy 爱zorp"), "蓝莓|zorp|");
  EXPECT_EQ(find_pattern("\\b\\d{3}\\b", "号123，1234"), "123|");
}

TEST(Patterns, ObeyAllowedPhrases) {
  EXPECT_EQ(find_pattern("555-\\d+", "call 555-0100, fax 555-0100", strict, {"fax 555-0100"}),
            "555-0100|");
}

TEST(Patterns, RejectInvalidPatternsAndEmptyMatches) {
  const auto is_rejected = [](const std::string& pattern, std::string_view message) {
    return fails_with([&] { make_patterns({pattern}); }, message);
  };
  for (const char* pattern : {"a(", "[a", "a**", "(?=a)b", "(a)\\1", "a{1001}", "\\p{Zorp}"}) {
    EXPECT_TRUE(is_rejected(pattern, "invalid")) << pattern;
  }
  for (const char* pattern : {"", "a*", "a|", "^$", "\\b", "a{0}", "\u200B", "[\u200B\u200C]+"}) {
    EXPECT_TRUE(is_rejected(pattern, "empty string")) << pattern;
  }
  EXPECT_TRUE(is_rejected("\\Aa", "write ^"));
  EXPECT_TRUE(is_rejected("\\pL{1000}", "more than 64 MiB"));
  EXPECT_TRUE(is_rejected(repeat("(", 200) + "a" + repeat(")", 200), "nests"));
}

TEST(Patterns, FindALongMatchOrFailForEveryBlockSize) {
  for (const Strings& parts : {Strings{"a.*b", "x"}, Strings{"ab", "\u200B"}}) {
    const Phrases phrases = make_patterns({parts[0]});
    for (const std::size_t size : {8100, 12'000, 16'500, 50'000}) {
      const std::string text = std::string(size % 7 * 1000, '\n') + 'a' +
                               repeat(parts[1], size / parts[1].size()) + "b\n" +
                               repeat("x", 20'000);
      const auto count_hits = [&](std::size_t block_size) {
        std::size_t count = 0;
        const auto search = [&] { count = find_in_blocks(phrases, text, block_size).size(); };
        return fails_with(search, "extends over more than 8192 bytes") ? -1
                                                                       : static_cast<int>(count);
      };
      const int expected = count_hits(text.size());
      EXPECT_TRUE(size < 8192     ? expected == 1
                  : size < 16'384 ? expected != 0
                                  : expected == -1)
          << size;
      EXPECT_EQ(count_hits(3001), expected);
    }
  }
}

TEST(Patterns, DivideALongRunOfMatchesAlikeForEveryBlockSize) {
  const Phrases phrases = make_patterns({"\\d{11}", "\\S{20}"});
  const std::string text = repeat("1２", 100'000);
  const std::vector<Hit> expected = find_in_blocks(phrases, text, text.size());
  EXPECT_NEAR(static_cast<double>(expected.size()), 200'000.0 / 11 + 200'000.0 / 20, 100);
  EXPECT_TRUE(find_in_blocks(phrases, text, 30'011) == expected);
}

TEST(Patterns, FindDenseHitsInSlices) {
  const std::string text = repeat("a ", 50'000);
  PhraseFinder finder(make_patterns({"a", "a "}));
  std::size_t hit_count = 0;
  for_each_block(text, text.size(), 0, [&](const Lines& block) {
    finder.find_in_slices(block, PhraseFinder::Order::any,
                          [&](const Lines&, std::span<const Hit> hits) {
                            EXPECT_LE(hits.size(), 32'768U);
                            hit_count += hits.size();
                          });
  });
  EXPECT_EQ(hit_count, 100'000U);
}

TEST(Patterns, MaskUntilNoHitRemainsOrFail) {
  EXPECT_EQ(mask_in_blocks(make_patterns({"蓝.{0,3}莓"}), "蓝色的莓，蓝好吃的莓了", 3),
            "****，*****了");
  EXPECT_EQ(mask_in_blocks(make_patterns({"\\d", "a\\W+b"}), "a7b c", 1), "*** c");
  EXPECT_EQ(mask_in_blocks(make_patterns({"\\S{20}"}), repeat("a", 25), 7), std::nullopt);
  const Phrases digits = make_patterns({"\\d{11}"});
  const std::string text = repeat("1２", 30'000);
  const std::string masked = mask_in_blocks(digits, text, 50'000).value();
  EXPECT_TRUE(masked == mask_in_blocks(digits, text, text.size()));
  EXPECT_TRUE(PhraseFinder(digits).find(masked).empty());
}

TEST(Patterns, ShareIdsWithTermsAndReserveMemory) {
  std::size_t reserved_bytes = 0;
  Phrases::Builder builder(strict, [&](std::size_t bytes) { reserved_bytes += bytes; });
  builder.add("a.c");
  builder.add_pattern("a.c", "spam");
  builder.add_pattern("a.c", "abuse", "x");
  const Phrases phrases = std::move(builder).build();
  ASSERT_EQ(phrases.size(), 2U);
  EXPECT_EQ(phrases.categories(1).size(), 2U);
  EXPECT_EQ(phrases.replacement(1), "x");
  EXPECT_EQ(find_in_blocks(phrases, "a.c abc", 2),
            (std::vector<Hit>{{0, 3, 0}, {0, 3, 1}, {4, 7, 1}}));
  EXPECT_GE(reserved_bytes, phrases.memory_bytes());
  EXPECT_GE(phrases.memory_bytes(), 256U * 1024);
}

}  // namespace
}  // namespace millrace
