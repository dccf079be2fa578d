#include "jobs/count/sentences.h"

#include <algorithm>

#include <millrace/utf8.h>

#include "base/unicode/ascii.h"
#include "base/unicode/code_points.h"

namespace millrace::jobs {
namespace {

/// Also the question mark and full stops of Arabic, Urdu, Devanagari, Armenian, Ethiopic, Burmese
/// and Khmer.
constexpr std::u32string_view sentence_terminators =
    U".!?。！？．｡…‼⁇⁈⁉﹒﹖﹗\u061F\u06D4\u0964\u0965\u0589\u1362\u104B\u17D4";
constexpr std::u32string_view sentence_closers = U"\"')]}*_’”»›）］】》」』 \t\u00A0\u202F\u3000";

bool may_start_terminator(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return value == '.' || value == '!' || value == '?' || (value >= 0xD6 && value <= 0xE3) ||
         value == 0xEF;
}

bool is_word_boundary(std::string_view line, std::size_t offset, const WordRule& rule) {
  constexpr std::size_t context_size = 128;  // Covers the longest word of a dictionary.
  const std::size_t start = truncate_utf8(line, offset - std::min(offset, context_size)).size();
  return rule.last_boundary(line.substr(start, offset - start)) == offset - start;
}

}  // namespace

std::size_t find_sentence_end(std::string_view line, std::size_t start, const WordRule& rule) {
  const char* const end = line.data() + line.size();
  const char* cursor = line.data() + start;
  while ((cursor = std::find_if(cursor, end, may_start_terminator)) != end) {
    const char32_t character = unicode::next_character(cursor);
    if (cursor >= end) break;
    if (!sentence_terminators.contains(character)) continue;
    // A period before a letter or digit, as in .NET or .5, is not a full stop.
    if (character == '.' && (is_ascii_letter(*cursor) || (*cursor >= '0' && *cursor <= '9')))
      continue;
    while (cursor < end) {
      if (is_word_boundary(line, cursor - line.data(), rule)) return cursor - line.data();
      if (!sentence_closers.contains(unicode::decode_character(cursor))) break;
      unicode::next_character(cursor);
    }
    cursor = std::min(cursor, end);
  }
  return line.size();
}

}  // namespace millrace::jobs
