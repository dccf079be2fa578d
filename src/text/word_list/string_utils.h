// Helpers for parsing valid UTF-8.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"

namespace millrace {

constexpr bool is_decimal_digit(char32_t character) {
  return character >= '0' && character <= '9';
}

/// Returns the first character of `text`, or 0 if it is empty.
inline char32_t peek_character(std::string_view text) {
  return text.empty() ? 0 : unicode::decode_character(text.data());
}

/// Returns the last character of `text`, or 0 if it is empty.
inline char32_t peek_last_character(std::string_view text) {
  const char* end = text.data() + text.size();
  return text.empty() ? 0 : unicode::previous_character(end);
}

inline unicode::Kind get_first_kind(std::string_view text) {
  return unicode::get_properties(peek_character(text)).kind;
}

inline bool ends_with_han(std::string_view text) {
  return unicode::get_properties(peek_last_character(text)).kind == unicode::Kind::han;
}

constexpr bool is_any_width_digit(char32_t character) {
  return is_decimal_digit(character) || (character >= U'０' && character <= U'９');
}

/// Removes and returns the first character of a non-empty `text`.
inline char32_t consume_character(std::string_view& text) {
  const char* cursor = text.data();
  const char32_t character = unicode::next_character(cursor);
  text.remove_prefix(cursor - text.data());
  return character;
}

inline bool contains_letter(std::string_view text) {
  while (!text.empty()) {
    const char32_t character = consume_character(text);
    const unicode::Kind kind = unicode::get_properties(character).kind;
    if (kind <= unicode::Kind::unspaced && !is_any_width_digit(character)) return true;
  }
  return false;
}

inline bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes and returns the first of `prefixes` that `text` starts with, or returns an empty view.
inline std::string_view consume_any_prefix(std::string_view& text,
                                           std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (consume_prefix(text, prefix)) return prefix;
  }
  return {};
}

/// Returns a prefix of `text` that is short enough to quote in a message.
inline std::string_view truncate_excerpt(std::string_view text) {
  constexpr int max_character_count = 40;
  std::string_view rest = text;
  for (int count = 0; count < max_character_count && !rest.empty(); ++count)
    consume_character(rest);
  return text.substr(0, text.size() - rest.size());
}

/// Returns `text` without leading white space and invisible characters, or trailing white space.
inline std::string_view trim(std::string_view text) {
  const auto is_space = [](char32_t character) {
    const unicode::Kind kind = unicode::get_properties(character).kind;
    return kind == unicode::Kind::space || kind == unicode::Kind::line_break;
  };
  const char* first = text.data();
  const char* last = first + text.size();
  for (const char* cursor = first; cursor != last; first = cursor) {
    const char32_t character = unicode::next_character(cursor);
    if (!is_space(character) && unicode::get_properties(character).folded_size != 0) break;
  }
  for (const char* cursor = last; cursor != first && is_space(unicode::previous_character(cursor));)
    last = cursor;
  return {first, last};
}

/// Splits `text` at any character of `delimiters`, and calls `on_entry` with each trimmed,
/// non-empty field.
template <class Callback>
void split_and_trim(std::string_view text, std::string_view delimiters, const Callback& on_entry) {
  const auto emit = [&](std::string_view field) {
    if (field = trim(field); !field.empty()) on_entry(field);
  };
  const char* const end = text.data() + text.size();
  const char* start = text.data();
  for (const char* cursor = delimiters.empty() ? end : start; cursor != end;) {
    const char* const character = cursor;
    unicode::next_character(cursor);
    if (delimiters.find(std::string_view(character, cursor)) == std::string_view::npos) continue;
    emit({start, character});
    start = cursor;
  }
  emit({start, end});
}

}  // namespace millrace
