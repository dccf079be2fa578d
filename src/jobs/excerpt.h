// Truncation of UTF-8 text at character boundaries.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

#include <millrace/utf8.h>

namespace millrace::jobs {

inline constexpr std::string_view ellipsis = "…";

/// The limit for a name in a report, in bytes.
inline constexpr std::size_t max_excerpt_size = 400;

inline bool starts_character(char byte) {
  return !is_continuation_byte(byte);
}

/// Returns the whole characters among the last `max_size` bytes.
inline std::string_view get_suffix(std::string_view text, std::size_t max_size) {
  std::size_t start = text.size() - std::min(text.size(), max_size);
  while (start < text.size() && !starts_character(text[start])) ++start;
  return text.substr(start);
}

/// Returns the text after the last CR or LF, or all of `text`.
inline std::string_view get_last_line(std::string_view text) {
  for (const char line_end : {'\n', '\r'}) {
    const void* const found = ::memrchr(text.data(), line_end, text.size());
    if (found != nullptr) text = {static_cast<const char*>(found) + 1, text.end()};
  }
  return text;
}

/// Returns `text`, or its prefix and an ellipsis if it exceeds `max_size` bytes.
inline std::string make_excerpt(std::string_view text, std::size_t max_size = max_excerpt_size) {
  return std::string(truncate_utf8(text, max_size)).append(text.size() > max_size ? ellipsis : "");
}

/// Returns `text`, or an ellipsis and its suffix, in at most `max_excerpt_size` bytes.
inline std::string make_suffix_excerpt(std::string_view text) {
  if (text.size() <= max_excerpt_size) return std::string(text);
  return std::string(ellipsis).append(get_suffix(text, max_excerpt_size - ellipsis.size()));
}

}  // namespace millrace::jobs
