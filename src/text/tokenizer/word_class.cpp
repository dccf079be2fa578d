#include "text/tokenizer/word_class.h"

#include <string_view>

#include <unicode/uchar.h>
#include <unicode/uscript.h>

namespace millrace {

WordClass derive_word_class(char32_t character) {
  const auto code_point = static_cast<UChar32>(character);
  const int script = u_getIntPropertyValue(code_point, UCHAR_SCRIPT);
  const int word_break = u_getIntPropertyValue(code_point, UCHAR_WORD_BREAK);
  if (script == USCRIPT_HAN) return WordClass::han;
  // Planes 2 and 3 are reserved for ideographs, including those newer than ICU's tables.
  if (character >= 0x20000 && character < 0x40000) return WordClass::han;
  if (character >= U'가' && character <= U'힣') return WordClass::hangul;
  // Colons are MidLetter in UAX #29, but only Finnish and Swedish use them inside words.
  if (character == U':' || character == U'﹕' || character == U'：') return WordClass::separator;
  // These are MidNum, but in Chinese text they separate clauses, even between digits.
  if (std::u32string_view(U"，；﹐﹔︐︔").contains(character)) return WordClass::separator;
  // The narrow no-break space is ExtendNumLet, but only between digits is it part of a word.
  if (character == 0x202F) return WordClass::mid_num;
  switch (word_break) {
    case U_WB_ALETTER:
      return WordClass::letter;
    case U_WB_HEBREW_LETTER:
      return WordClass::hebrew;
    case U_WB_NUMERIC:
      return WordClass::digit;
    case U_WB_EXTENDNUMLET:
      return WordClass::extend_num_let;
    case U_WB_MIDLETTER:
      return WordClass::mid_letter;
    case U_WB_MIDNUM:
      return WordClass::mid_num;
    case U_WB_MIDNUMLET:
      return WordClass::mid_num_let;
    case U_WB_SINGLE_QUOTE:
      return WordClass::single_quote;
    case U_WB_DOUBLE_QUOTE:
      return WordClass::double_quote;
    case U_WB_EXTEND:
    case U_WB_FORMAT:
    case U_WB_ZWJ:
      return WordClass::mark;
    default:
      if (u_getIntPropertyValue(code_point, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT) {
        return WordClass::unspaced_letter;
      }
      const bool is_kana = word_break == U_WB_KATAKANA || script == USCRIPT_HIRAGANA ||
                           u_hasBinaryProperty(code_point, UCHAR_IDEOGRAPHIC) != 0;
      return is_kana ? WordClass::kana : WordClass::separator;
  }
}

}  // namespace millrace
