#include <memory>
#include <random>
#include <thread>

#include <gtest/gtest.h>
#include <millrace/text.h>
#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include "support/simd_targets.h"
#include "text/tokenizer/test_helpers.h"

namespace millrace::test {
namespace {

/// Returns `text` with each character that the rule classifies differently from ICU replaced by one
/// of the same size that ICU classifies as the rule does.
std::string apply_tailoring(std::string text) {
  const auto replace_all = [&](std::string_view from, std::string_view to) {
    for (std::size_t offset = 0; (offset = text.find(from, offset)) != std::string::npos;)
      text.replace(offset, from.size(), to);
  };
  for (const char* separator : {"，", "；", "﹐", "﹔", "︐", "︔"}) replace_all(separator, "。");
  replace_all("\u202F", "\u2044");  // The fraction slash is MidNum.
  return text;
}

/// Returns ICU's segments that contain a letter or digit.
Strings tokenize_with_icu(const std::string& text) {
  const std::string tailored = apply_tailoring(text);
  UErrorCode status = U_ZERO_ERROR;
  static const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  const icu::LocalUTextPointer utf8(
      utext_openUTF8(nullptr, tailored.data(), std::ssize(tailored), &status));
  breaks->setText(utf8.getAlias(), status);
  Strings words;
  for (int start = 0, end = 0; (end = breaks->next()) != icu::BreakIterator::DONE; start = end) {
    bool is_word = false;
    for (int offset = start; offset < end; ++offset) {
      const UChar32 character = utext_char32At(utf8.getAlias(), offset);
      const int kind = u_getIntPropertyValue(character, UCHAR_WORD_BREAK);
      is_word |= kind != U_WB_EXTEND &&
                 (kind == U_WB_ALETTER || kind == U_WB_NUMERIC || u_isalnum(character) != 0);
    }
    if (is_word) words.push_back(text.substr(start, end - start));
  }
  return words;
}

const Strings ascii = {"a",
                       "Zorp",
                       "1",
                       "42",
                       " ",
                       " ",
                       "\n",
                       "\r\n",
                       ".",
                       ",",
                       ";",
                       ":",
                       "'",
                       "\"",
                       "_",
                       "-",
                       "[`{/",
                       {"\0", 1},
                       "quite ordinary words",
                       std::string(70, 'q')};
const Strings spaced = {"é",  "e\u0301", "Яд",     "א",      "한글",   "’",          "·",      "，",
                        "。", "．",      "\u00AD", "\u200B", "\u200C", "\u00A0",     "\u202F", "٣",
                        "５", "Ｚ",      "𝐀",      "😀",     "€",      "\U000E0100", "क्षि"};
const Strings unspaced = {"ภาษาไทย", "ง่าย", "ひらがな", "カタカナ", "コンピューター", "です"};
const Strings han = {"中", "国",  "人", "大", "学", "生", "數據庫", "中华人民共和国",
                     "哈", "T恤", "恤", "𠮷"};

void expect_same_as_icu(const Strings& fragments, std::size_t max_size) {
  const WordRule rule = WordRule::unicode();
  for_each_simd_target([&] {
    std::mt19937 rng(1);
    for (std::size_t iteration = 0; iteration < 410; ++iteration) {
      const std::string text =
          generate_text(fragments, rng, iteration < 400 ? iteration / 2 : max_size);
      const std::string padded = text + generate_text(fragments, rng, PaddedView::padding);
      ASSERT_EQ(tokenize(PaddedView(padded.data(), text.size()), rule), tokenize_with_icu(text))
          << text;
    }
  });
}

TEST(UnicodeWords, AsciiMatchesIcu) {
  expect_same_as_icu(ascii, 30000);
}

TEST(UnicodeWords, SpacedScriptsMatchIcu) {
  expect_same_as_icu(spaced + ascii, 20000);
  expect_same_as_icu(spaced + Strings{"a", "1", "'", "\"", "_", "."}, 5000);
  expect_same_as_icu({"Яд", "слово", "שלום", "'", "\"", "é", "ế", "𝐀", "\u0301", " ", " ", "«", "—",
                      ".", "_", "1", "a"},
                     20000);
}

TEST(UnicodeWords, UnspacedScriptsMatchIcu) {
  expect_same_as_icu(unspaced + ascii, 3000);
}

/// Returns each character from `first` to `last`.
Strings make_character_range(UChar32 first, UChar32 last) {
  Strings result;
  for (UChar32 c = first; c <= last; ++c) icu::UnicodeString(c).toUTF8String(result.emplace_back());
  return result;
}

/// Compares random concatenations of `words` and single `characters`.
void expect_script_runs_same_as_icu(const Strings& words, const Strings& characters) {
  std::mt19937 rng(5);
  for (int iteration = 0; iteration < 40; ++iteration) {
    std::string text;
    for (int fragment = 0; fragment < 1500; ++fragment) {
      const Strings& fragments = static_cast<int>(rng() % 40) < iteration ? characters : words;
      text += fragments[rng() % fragments.size()] + (rng() % 8 == 0 ? " " : "");
    }
    ASSERT_EQ(tokenize(text, WordRule::unicode()), tokenize_with_icu(text));
  }
}

TEST(UnicodeWords, KanaMatchesIcu) {
  expect_script_runs_same_as_icu(
      {"ひらがな", "カタカナ", "コンピューター", "です", "の", "しています", "パッケージ", "ー",
       "ゾルプ", "ことができる", "インストール"},
      make_character_range(U'ぁ', U'ゖ') + make_character_range(U'ァ', U'ヾ'));
}

TEST(UnicodeWords, KanaSegmentationIsIndependentOfThreadState) {
  for (const Strings& before : {Strings{}, {"です"}, {"ｱｲ"}}) {
    std::jthread([&] {
      const WordRule rule = WordRule::unicode();
      tokenize("゛゛", rule);
      for (const std::string& text : before) tokenize(text, rule);
      EXPECT_EQ(tokenize("ーですか゛", rule), (Strings{"ー", "です", "か゛"}));
    });
  }
}

TEST(UnicodeWords, ThaiMatchesIcu) {
  expect_script_runs_same_as_icu({"ภาษา", "ไทย", "ง่าย", "มาก", "การ", "ตา", "กลม", "ตาก", "ลม", "ที่",
                                  "ไม่", "ณ", "ๆ", "ฯ", "กรุงเทพ", "ประเทศ", "เป็น", "มา", "รอ"},
                                 make_character_range(0x0E01, 0x0E30) +
                                     make_character_range(0x0E32, 0x0E39) +
                                     make_character_range(0x0E40, 0x0E4E));
}

TEST(UnicodeWords, LaoKhmerAndBurmeseMatchIcu) {
  expect_script_runs_same_as_icu(
      {"ພາສາ", "ລາວ", "ປະເທດ", "ບໍ່", "ມາ", "ໄປ", "ການ"},
      make_character_range(0x0E99, 0x0EA3) + make_character_range(0x0EB0, 0x0EC4));
  expect_script_runs_same_as_icu({"ភាសា", "ខ្មែរ", "ប្រទេស", "ការ", "មិន", "នេះ", "ក៏"},
                                 make_character_range(0x1780, 0x17D3));
  expect_script_runs_same_as_icu({"မြန်မာ", "စကား", "နိုင်ငံ", "ကို", "သည်", "မ", "ပါ"},
                                 make_character_range(0x1000, 0x103F));
}

TEST(UnicodeWords, RunLongerThanBatchMatchesIcu) {
  std::mt19937 rng(2);
  const std::string text = generate_text({"ภาษาไทย", "ง่าย", "มาก"}, rng, 30000);
  const Strings words = tokenize(text, WordRule::unicode());
  EXPECT_GT(words.size(), detail::TokenScan::max_batch_offsets);
  EXPECT_EQ(words, tokenize_with_icu(text));
}

TEST(UnicodeWords, EveryCharacterOfASpacedScriptMatchesIcu) {
  const WordRule rule = WordRule::unicode();
  for (UChar32 code_point = 0; code_point < 0x20000; ++code_point) {
    const bool skipped = code_point == '@' || code_point == 0x200D ||
                         u_isdefined(code_point) == 0 || U_IS_SURROGATE(code_point) ||
                         (code_point >= 0x2E80 && code_point < 0xA000) ||
                         (code_point >= 0xF900 && code_point < 0xFB00) ||
                         (code_point >= 0x16FE0 && code_point < 0x18E00);
    if (skipped) continue;
    std::string character;
    icu::UnicodeString(code_point).toUTF8String(character);
    const std::string text = "a" + character + "b 1" + character + "2";
    ASSERT_EQ(tokenize(text, rule), tokenize_with_icu(text)) << std::hex << code_point;
  }
}

TEST(UnicodeWords, AnAtSignSeparates) {
  EXPECT_EQ(tokenize("@zorp @ blix@example.org", WordRule::unicode()),
            (Strings{"zorp", "blix", "example.org"}));
}

TEST(UnicodeWords, SplittingAtLastBoundaryPreservesWords) {
  const WordRule rule = WordRule::unicode();
  const Strings no_separators = {"a", "1", ",", ".", "'", "\"", "，", "·", "א", "の", "\u0301"};
  std::mt19937 rng(3);
  for (const Strings& fragments : {ascii + spaced + unspaced + han, no_separators + han,
                                   Strings(han.begin(), han.end() - 3)}) {
    int split_count = 0;
    for (std::size_t iteration = 0; iteration < 300; ++iteration) {
      const std::string text = generate_text(fragments, rng, 1000 + 10 * iteration);
      const std::size_t boundary = rule.last_boundary(text.substr(0, text.size() / 2));
      split_count += boundary > text.size() / 4 ? 1 : 0;
      ASSERT_EQ(tokenize(text.substr(0, boundary), rule) + tokenize(text.substr(boundary), rule),
                tokenize(text, rule));
    }
    EXPECT_GT(split_count, 290);
  }
}

TEST(UnicodeWords, InvalidBytesStayWithinTheText) {
  std::mt19937 rng(4);
  const WordRule rule = WordRule::unicode();
  for (int iteration = 0; iteration < 2000; ++iteration) {
    const std::string text =
        generate_text({"\xE4", "\xB8", "\xFF", "\xF0\x9F", "中", "a", "の", " "}, rng, 40);
    std::size_t from = 0;
    for (const std::string& word : tokenize(text, rule)) {
      from = text.find(word, from);
      ASSERT_NE(from, std::string::npos);
    }
  }
}

}  // namespace
}  // namespace millrace::test
