#pragma once

#include <cstddef>
#include <string>

/// Inline decoding and encoding of UTF-8 that is known to be valid.
namespace millrace::unicode {

/// Returns the character at `cursor`, and advances `cursor` past it.
inline char32_t next_character(const char*& cursor) {
  const auto byte = [&cursor] {
    return static_cast<char32_t>(static_cast<unsigned char>(*cursor++));
  };
  const char32_t lead = byte();
  if (lead < 0x80) return lead;
  char32_t bits = lead << 6 | (byte() & 0x3F);
  if (lead < 0xE0) return bits & 0x7FF;
  bits = bits << 6 | (byte() & 0x3F);
  if (lead < 0xF0) return bits & 0xFFFF;
  return (bits << 6 | (byte() & 0x3F)) & 0x1FFFFF;
}

inline char32_t decode_character(const char* cursor) {
  return next_character(cursor);
}

/// Returns the character that ends at `cursor`, and moves `cursor` to its start.
inline char32_t previous_character(const char*& cursor) {
  --cursor;
  while ((static_cast<unsigned char>(*cursor) & 0xC0) == 0x80) --cursor;
  return decode_character(cursor);
}

inline void append_character(char32_t character, std::string& out) {
  if (character < 0x80) {
    out += static_cast<char>(character);
    return;
  }
  int continuation_count =
      1 + static_cast<int>(character >= 0x800) + static_cast<int>(character >= 0x10000);
  out += static_cast<char>(0xFF80 >> continuation_count | character >> 6 * continuation_count);
  while (continuation_count-- > 0)
    out += static_cast<char>(0x80 | (character >> 6 * continuation_count & 0x3F));
}

}  // namespace millrace::unicode
