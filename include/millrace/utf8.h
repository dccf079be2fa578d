#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <millrace/detail/export.h>

namespace millrace {

inline bool is_continuation_byte(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

/// Returns the whole characters among the first `max_size` bytes of `text`.
inline std::string_view truncate_utf8(std::string_view text, std::size_t max_size) {
  if (text.size() <= max_size) return text;
  while (max_size > 0 && is_continuation_byte(text[max_size])) --max_size;
  return text.substr(0, max_size);
}

/// Appends `text` with U+FFFD for each invalid sequence, and returns how many there were.
MILLRACE_API std::size_t append_repaired_utf8(std::string_view text, std::string& out);

/// Returns `text` with control characters and invalid bytes as escape sequences, safe for a
/// terminal. The ASCII characters in `unescaped` are left unchanged.
MILLRACE_API std::string escape_control_characters(std::string_view text,
                                                   std::string_view unescaped = {});

}  // namespace millrace
