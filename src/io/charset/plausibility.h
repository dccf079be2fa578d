// Heuristics that tell real text from the result of decoding bytes in the wrong encoding.
#pragma once

#include <string_view>

namespace millrace {

/// Whether `code_point` is a Han character or Hangul syllable in everyday use, kana, or CJK
/// punctuation. Fewer than half of the Han characters qualify, and a fifth of the syllables.
bool is_common_cjk(int code_point);

/// Whether every character of the UTF-8 `text` is common CJK, a letter of an alphabet, a digit,
/// white space or sentence punctuation, and no non-ASCII pair of letters goes from lower to upper
/// case.
bool is_plausible_text(std::string_view text);

}  // namespace millrace
