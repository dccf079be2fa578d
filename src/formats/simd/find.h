#pragma once

#include <cstddef>
#include <string_view>

namespace millrace {

/// Returns the offset after the LF, CRLF or CR at `offset`, or `text.size()` if the text ends
/// there.
inline std::size_t skip_line_end(std::string_view text, std::size_t offset) {
  if (offset == text.size()) return offset;
  return offset + (text.substr(offset).starts_with("\r\n") ? 2 : 1);
}

}  // namespace millrace

namespace millrace::simd {

/// Returns the offset of the first `byte`, CR or LF at or after `from`, or `text.size()`.
std::size_t find_byte_or_line_end(std::string_view text, std::size_t from, char byte);

/// Returns the offset after the last CR or LF that is in no quoted cell, or 0. `text` starts at a
/// row.
std::size_t find_last_row_end(std::string_view text, char separator);

}  // namespace millrace::simd
