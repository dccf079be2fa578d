#include "base/unicode/utf8.h"

#include <algorithm>
#include <cstdint>

#include <simdjson.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "base/messages.h"

namespace millrace {

Utf8Character decode_first_character(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto available = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), 4));
  std::int32_t size = 0;
  UChar32 code_point = 0;
  U8_NEXT(bytes, size, available, code_point);
  return {code_point, static_cast<std::size_t>(size)};
}

std::size_t find_invalid_utf8(std::string_view text) {
  if (simdjson::validate_utf8(text.data(), text.size())) return std::string_view::npos;
  for (std::size_t offset = 0;;) {
    const Utf8Character character = decode_first_character(text.substr(offset));
    if (character.code_point < 0) return offset;
    offset += character.size;
  }
}

std::size_t append_repaired_utf8(std::string_view text, std::string& out) {
  std::size_t replacement_count = 0;
  std::size_t copied_size = 0;
  for (std::size_t offset = 0; offset < text.size();) {
    const Utf8Character character = decode_first_character(text.substr(offset));
    if (character.code_point < 0) {
      out.append(text, copied_size, offset - copied_size).append("\uFFFD");
      copied_size = offset + character.size;
      ++replacement_count;
    }
    offset += character.size;
  }
  out.append(text, copied_size);
  return replacement_count;
}

std::string escape_control_characters(std::string_view text, std::string_view preserved) {
  std::string out;
  while (!text.empty()) {
    const auto [code_point, size] = decode_first_character(text);
    const bool is_control = code_point < 0 || u_charType(code_point) == U_CONTROL_CHAR;
    if (is_control && preserved.find(text[0]) == std::string_view::npos) {
      for (const unsigned char byte : text.substr(0, size)) out += str_format("\\x{:02X}", byte);
    } else {
      out += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return out;
}

}  // namespace millrace
