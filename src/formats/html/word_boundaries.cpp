#include "formats/html/word_boundaries.h"

#include "base/unicode/characters.h"
#include "base/unicode/utf8.h"

namespace millrace {

std::size_t measure_first_word_character(std::string_view text) {
  if (text.empty()) return 0;
  const auto [code_point, size] = decode_first_character(text);
  return code_point >= 0 && unicode::get_properties(code_point).kind == unicode::Kind::word ? size
                                                                                            : 0;
}

std::size_t measure_last_word_character(std::string_view text) {
  std::size_t begin = text.size();
  while (begin > 0 && is_continuation_byte(text[--begin])) continue;
  return measure_first_word_character(text.substr(begin));
}

std::size_t find_word_begin(std::string_view text, std::size_t offset) {
  while (const std::size_t size = measure_last_word_character(text.substr(0, offset)))
    offset -= size;
  return offset;
}

std::size_t find_word_end(std::string_view text, std::size_t offset) {
  while (const std::size_t size = measure_first_word_character(text.substr(offset))) offset += size;
  return offset;
}

}  // namespace millrace
