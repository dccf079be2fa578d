#include "text/matcher/anchor_filter.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>
#include <millrace/error.h>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "support/simd_targets.h"
#include "text/matcher/naive_matcher.h"
#include "text/matcher/phrase_helpers.h"

namespace millrace::phrases {
namespace {

using TermList = std::vector<std::string>;

AnchorFilter make_anchor_filter(const TermList& terms, bool loose) {
  MemoryAccount memory(nullptr);
  PhraseTable table{KeyCodeTable(loose ? Phrases::Matching::loose : Phrases::Matching::strict)};
  for (const std::string& term : terms) table.add(term, 0, memory);
  return AnchorFilter::build(table, memory).value();
}

/// Returns the possible anchors in all of `text`, or nullopt if any offset may be one.
std::optional<TileOffsets> find_all_anchors(const AnchorFilter& filter, std::string_view text) {
  TileOffsets anchors;
  if (!filter.find_anchors(text, text, anchors)) return std::nullopt;
  return anchors;
}

/// Each entry is a folded character or word, followed by other forms of it.
struct TestAlphabet {
  std::vector<TermList> letters;
  TermList separators;
};

class AnchorFilterProperty {
 public:
  /// Checks that the filter loses no hit of the reference, with random cuts between tiles. Returns
  /// the number of hits in tiles for which it listed anchors.
  std::size_t check_random_case(const TestAlphabet& alphabet, std::size_t term_count, bool loose) {
    TermList terms;
    std::string text;
    std::set<std::u32string> folded_terms;
    while (terms.size() < term_count) {
      std::string term;
      std::string occurrence;
      for (std::size_t length = 1 + rng_() % 5; length != 0; --length) {
        const TermList& forms = choose(alphabet.letters);
        const std::string separator = !term.empty() && rng_() % 10 == 0 ? "-" : "";
        term += separator + forms[0];
        occurrence += separator + (rng_() % 4 == 0 ? choose(forms) : forms[0]);
        if (rng_() % 6 == 0) occurrence += choose(alphabet.separators);
      }
      if (!folded_terms.insert(test::NaiveMatcher::fold_phrase(term)).second) continue;
      terms.push_back(term);
      if (rng_() % term_count < 6)
        text += occurrence + choose(alphabet.separators) + std::string(rng_() % 130, ' ');
    }
    if (rng_() % 2 == 0) text += choose(terms);

    const std::vector<Hit> hits = test::NaiveMatcher(text, loose).find_hits(terms, {});
    const AnchorFilter filter = make_anchor_filter(terms, loose);
    PhraseFinder finder(make_phrases(terms, {}, loose));
    std::size_t hit_count = 0;
    test::for_each_simd_target([&] {
      hit_count += check_tiles(filter, text, hits);
      EXPECT_TRUE(std::ranges::equal(finder.find(text), hits)) << testing::PrintToString(text);
    });
    return hit_count;
  }

 private:
  template <class Element>
  const Element& choose(const std::vector<Element>& elements) {
    return elements[rng_() % elements.size()];
  }

  std::size_t check_tiles(const AnchorFilter& filter, std::string_view text,
                          const std::vector<Hit>& hits) {
    std::size_t hit_count = 0;
    TileOffsets anchors;
    for (std::size_t begin = 0; begin < text.size();) {
      const std::string_view tile = text.substr(begin, 1 + rng_() % (rng_() % 2 == 0 ? 8 : 200));
      if (filter.find_anchors(text, tile, anchors)) {
        EXPECT_TRUE(anchors.empty() || anchors.back() < tile.size());
        for (const Hit& hit : hits) {
          if (hit.begin - begin >= tile.size()) continue;
          ++hit_count;
          EXPECT_TRUE(std::ranges::binary_search(anchors, hit.begin - begin))
              << testing::PrintToString(text.substr(hit.begin, hit.end - hit.begin)) << " at "
              << hit.begin - begin << " in a tile of " << tile.size();
        }
      }
      begin += tile.size();
    }
    return hit_count;
  }

  std::mt19937 rng_{1};
};

void check_anchor_filter(const TestAlphabet& alphabet, bool loose) {
  AnchorFilterProperty property;
  // Each list size selects another kernel.
  for (const std::size_t term_count : {2, 10, 40, 280}) {
    std::size_t hit_count = 0;
    for (std::size_t i = 0; i < 1200 / (term_count + 10) + 5 && !testing::Test::HasFailure(); ++i)
      hit_count += property.check_random_case(alphabet, term_count, loose);
    EXPECT_GT(hit_count, 30U) << term_count << " terms";
  }
}

TEST(AnchorFilter, LoseNoHitThatStartsWithAWord) {
  check_anchor_filter({.letters = {{"a", "A", "ａ", "ª", "𝐚"},
                                   {"k", "K", "\u212A"},
                                   {"i", "İ", "I\u0307"},
                                   {"ss", "ß", "Sſ"},
                                   {"7", "⁷"},
                                   {"zorp", "ZORP"},
                                   {"quentle", "QuentlE", "quent\u00ADle"},
                                   {"é", "É", "e\u0301", "Ｅ\u200B\u0301"},
                                   {"ж", "Ж"},
                                   {"が", "か\u3099", "ｶﾞ"},
                                   {"가", "\u1100\u1161"},
                                   {"蓝"}},
                       .separators = {"\u200B", "\u00AD", "\uFEFF", " ", "_", "”", "\n"}},
                      false);
}

TEST(AnchorFilter, LoseNoHitThatStartsWithHan) {
  TestAlphabet alphabet{
      .letters =
          {{"蓝", "藍"}, {"发", "發", "髮"}, {"長", "长"}, {"莓"}, {"䶮"}, {"龠"}, {"一"}, {"瓜"}},
      .separators = {"\n", "\r\n  ", "\u3000\n" + std::string(140, ' '), "\u200B", "*", "，", "🍇",
                     "x"}};
  for (const bool loose : {false, true}) check_anchor_filter(alphabet, loose);

  alphabet.letters.append_range(
      std::vector<TermList>{{"林", "\uF9F4"}, {"十", "〸", "⼗"}, {"𠮷"}, {"〇"}});
  alphabet.separators.emplace_back("䷀");
  for (const bool loose : {false, true}) check_anchor_filter(alphabet, loose);
}

TermList make_han_terms(std::size_t count) {
  TermList terms(count, "蓝莓");
  for (std::size_t i = 1; i < count; ++i) unicode::append_character(0x5000 + i, terms[i]);
  return terms;
}

TEST(AnchorFilter, DetectEveryCharacterThatChangesTheSequenceOfCommonHan) {
  const AnchorFilter filter = make_anchor_filter(make_han_terms(50), true);
  for (char32_t character = 0x80; character <= 0x10FFFF; ++character) {
    std::u32string han;
    unicode::for_each_folded(character, [&](char32_t folded) {
      if (unicode::get_properties(folded).kind == unicode::Kind::han) han += folded;
    });
    const bool is_common = character >= 0x4000 && character <= 0x9FFF;
    if (han == std::u32string(is_common ? 1 : 0, character)) continue;
    std::string text;
    unicode::append_character(character, text);
    ASSERT_EQ(find_all_anchors(filter, text), std::nullopt) << static_cast<unsigned>(character);
  }
}

TEST(AnchorFilter, KeepAnAnchorWhosePrefixContinuesAfterPadding) {
  for (const std::size_t term_count : {1, 50}) {
    PhraseFinder finder(make_phrases(make_han_terms(term_count)));
    const auto pad = [](std::size_t size) { return "蓝\n" + std::string(size, ' ') + "莓"; };
    EXPECT_EQ(finder.find(pad(8000)).size(), 1U);
    EXPECT_THROW(finder.find(pad(9000)), Error);
  }
}

TEST(AnchorFilter, RejectOrdinaryText) {
  const std::string text = "Zorp, “zorpy” café — 蓝色的《草莓》。かな 蓝\n莓 zorp";
  const TileOffsets expected{0, static_cast<std::uint32_t>(text.find("蓝\n")),
                             static_cast<std::uint32_t>(text.size() - 4)};
  for (const std::size_t term_count : {1, 10, 300}) {
    TermList terms = make_han_terms(term_count);
    for (std::size_t i = 0; i < term_count; ++i)
      terms.push_back(i == 0 ? "zorp" : "blix" + std::to_string(i));
    const AnchorFilter filter = make_anchor_filter(terms, false);
    test::for_each_simd_target([&] { EXPECT_EQ(find_all_anchors(filter, text), expected); });
  }
}

}  // namespace
}  // namespace millrace::phrases
