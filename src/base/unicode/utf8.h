#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <millrace/utf8.h>

namespace millrace {

inline constexpr std::string_view utf8_byte_order_mark = "\xEF\xBB\xBF";

struct Utf8Character {
  int code_point;    ///< Negative for an invalid sequence.
  std::size_t size;  ///< In bytes, at least 1.
};

/// Decodes the first character of `text`, which must not be empty.
Utf8Character decode_first_character(std::string_view text);

/// Returns the offset of the first invalid sequence, or npos.
std::size_t find_invalid_utf8(std::string_view text);

}  // namespace millrace
