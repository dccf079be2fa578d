#include "base/unicode/fold.h"

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <unicode/normalizer2.h>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"

namespace millrace::unicode {
namespace {

std::string fold_by_icu(const std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  std::string out;
  return icu::Normalizer2::getNFKCCasefoldInstance(status)
      ->normalize(icu::UnicodeString::fromUTF8(text), status)
      .toUTF8String(out);
}

std::string fold_text(const std::string& text) {
  std::string out;
  append_folded(text, out);
  return out;
}

TEST(Fold, EveryCharacterFoldsAsInIcu) {
  for (char32_t character = 0; character <= 0x10FFFF; ++character) {
    if (character == 0xD800) character = 0xE000;
    std::string text;
    append_character(character, text);
    ASSERT_EQ(decode_character(text.data()), character);
    std::string by_table;
    for_each_folded(character, [&](char32_t part) { append_character(part, by_table); });
    ASSERT_EQ(by_table, fold_by_icu(text)) << static_cast<int>(character);
  }
}

TEST(Fold, SequencesComposeAndReorderAsInIcu) {
  const std::u32string alphabet =
      U"aEÉßİﬁ™¨ᾳ蓝かｶﾞ가ㄱㅏ\u1100\u1161\u11A8\u3099\u0301\u0316\u0323\u0334\u0345\u034F\u00AD"
      U"\u200B"
      U"\u0915\u0958\u093C\u094D\u09C7\u09BE\u0E01\u0E33\u0E38\u0E48\u0F73\u05B0\u05BC\uFB2C";
  std::mt19937 rng(1);
  for (int round = 0; round < 100'000; ++round) {
    std::string text;
    for (auto size = rng() % 6; size > 0; --size) {
      append_character(alphabet[rng() % alphabet.size()], text);
    }
    ASSERT_EQ(fold_text(text), fold_by_icu(text)) << text;
  }
}

TEST(Fold, LongRunsOfMarksFoldAsInIcu) {
  const std::u32string bases = U"aEİᾳ¨ệか가\u1100\u0915\u09C7";
  const std::u32string marks =
      U"\u0301\u0316\u0323\u0334\u0344\u0345\u034F\u200B\u0F73\u05B0\u3099ﾞ\u1161\u09BE";
  std::mt19937 rng(1);
  for (int round = 0; round < 500; ++round) {
    const std::size_t mark_count = 1 + rng() % marks.size();
    std::string text;
    for (int i = 0; i < 300; ++i) {
      append_character(rng() % 100 == 0 ? bases[rng() % bases.size()] : marks[rng() % mark_count],
                       text);
    }
    ASSERT_EQ(fold_text(text), fold_by_icu(text)) << text;
  }
}

// Quadratic reordering would need about 10^11 steps.
TEST(Fold, SortsAMillionMarks) {
  std::string text = "q";
  std::string below;
  std::string above;
  for (int i = 0; i < 500'000; ++i) {
    text += "\u0301\u200B\u0323";
    below += "\u0323";
    above += "\u0301";
  }
  EXPECT_TRUE(fold_text(text) == "q" + below + above);
}

TEST(Characters, SimplifyAndFoldLoose) {
  EXPECT_EQ(to_simplified(U'藍'), U'蓝');
  EXPECT_EQ(to_simplified(U'蓝'), U'蓝');
  EXPECT_EQ(to_simplified(U'é'), U'é');
  EXPECT_EQ(fold_loose(U'麵'), U'面');
  EXPECT_EQ(fold_loose(U'ệ'), U'e');
  EXPECT_EQ(fold_loose(U'ё'), U'e');
  EXPECT_EQ(fold_loose(U'が'), U'が');
}

TEST(Characters, OnlySpacedScriptsMakeWords) {
  for (const char32_t c : std::u32string(U"aZ7éяΩكकＡ\u0301")) {
    EXPECT_EQ(get_properties(c).kind, Kind::word) << static_cast<int>(c);
  }
  for (const char32_t c : std::u32string(U"かカー가ก\u0E48\u3099²")) {
    EXPECT_EQ(get_properties(c).kind, Kind::unspaced) << static_cast<int>(c);
  }
  for (const char32_t c : std::u32string(U"_-™，🍇")) {
    EXPECT_EQ(get_properties(c).kind, Kind::symbol) << static_cast<int>(c);
  }
}

TEST(Characters, ListEveryVariant) {
  std::vector<char32_t> changed;
  for (char32_t c = 0; c <= 0x10FFFF; ++c) {
    bool changes = false;
    for_each_folded(c, [&](char32_t f) { changes |= f != c || fold_loose(f) != c; });
    if (changes) changed.push_back(c);
  }
  EXPECT_TRUE(std::ranges::equal(changed, get_variants()));
}

}  // namespace
}  // namespace millrace::unicode
