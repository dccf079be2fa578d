#include "text/word_list/affixes.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "base/unicode/ascii.h"
#include "text/word_list/string_utils.h"

namespace millrace {
namespace {

using Confidence = ListMarker::Confidence;

/// U+F0B7 is the bullet of Word's Symbol font.
constexpr std::u32string_view definite_bullets = U"•‣◦▪●\uF0B7";
constexpr std::u32string_view possible_bullets = U"-*+>–—－＊·・○■□◆◇★☆►▶➢➤✓√※";

bool is_enclosed_number(char32_t character) {
  const auto is_between = [&](char32_t first, char32_t last) {
    return character >= first && character <= last;
  };
  return is_between(U'①', U'⒛') || is_between(U'❶', U'➓') || is_between(U'㈠', U'㈩') ||
         is_between(U'㊀', U'㊉') || is_between(U'㉑', U'㉟') || is_between(U'㊱', U'㊿');
}

/// Consumes up to nine ASCII or full-width digits.
std::optional<std::uint64_t> consume_digits(std::string_view& text) {
  std::optional<std::uint64_t> number;
  for (int digit_count = 0; digit_count < 9; ++digit_count) {
    const char32_t character = peek_character(text);
    const char32_t digit = character - (character >= U'０' ? U'０' : U'0');
    if (digit > 9) break;
    number = 10 * number.value_or(0) + digit;
    consume_character(text);
  }
  return number;
}

/// Consumes a Chinese numeral below 100, or one ASCII letter, and returns its ordinal value.
std::optional<std::uint64_t> consume_ordinal(std::string_view& text) {
  if (!text.empty() && is_ascii_letter(text[0])) {
    return ascii_lower(static_cast<char>(consume_character(text))) - 'a' + 1;
  }
  const auto consume_digit = [&]() -> std::uint64_t {
    const std::size_t index = std::u32string_view(U"一二三四五六七八九").find(peek_character(text));
    if (index == std::u32string_view::npos) return 0;
    consume_character(text);
    return index + 1;
  };
  std::uint64_t number = consume_digit();
  if (consume_prefix(text, "十"))
    number = 10 * std::max<std::uint64_t>(number, 1) + consume_digit();
  return number == 0 ? std::nullopt : std::optional(number);
}

std::optional<ListMarker> consume_bullet(std::string_view& text) {
  const char32_t bullet = consume_character(text);
  if (is_enclosed_number(bullet)) {
    consume_any_prefix(text, {".", "．", "、"});
    if (is_enclosed_number(peek_character(text))) return std::nullopt;
    return ListMarker{.confidence = Confidence::high};
  }
  if (definite_bullets.contains(bullet)) return ListMarker{.confidence = Confidence::high};
  if (!possible_bullets.contains(bullet)) return std::nullopt;
  if (text.empty() || get_first_kind(text) == unicode::Kind::space) {
    consume_any_prefix(text, {" [ ] ", " [x] "});  // A Markdown task list.
    return ListMarker{.confidence = Confidence::high};
  }
  // "-1", "--force" and "*zorp*" have no bullet.
  if (is_decimal_digit(text[0]) || get_first_kind(text) == unicode::Kind::symbol ||
      peek_last_character(text) == bullet) {
    return std::nullopt;
  }
  return ListMarker{.confidence = Confidence::medium};
}

std::optional<ListMarker> consume_item_number(std::string_view& text) {
  const bool has_bracket = !consume_any_prefix(text, {"(", "（", "[", "【"}).empty();
  ListMarker marker{.number = consume_digits(text)};
  const bool is_decimal = marker.number.has_value();
  if (!is_decimal) marker.number = consume_ordinal(text);
  if (!marker.number) return std::nullopt;

  marker.punctuation = consume_any_prefix(text, {")", "）", "]", "】"});
  const bool is_closed = !marker.punctuation.empty();
  if (has_bracket && !is_closed) return std::nullopt;
  const std::string_view stop = consume_any_prefix(text, {".", "．", "、"});
  if (!is_closed) marker.punctuation = stop;
  if (marker.punctuation.empty() && is_decimal) {
    marker.punctuation =
        consume_any_prefix(text, {",", "，", ":", "：", "|", "=", " - ", "-", " ", "\u3000"});
  }
  if (marker.punctuation.empty()) return std::nullopt;

  const unicode::Kind next_kind = text.empty() ? unicode::Kind::space : get_first_kind(text);
  const bool has_period = (stop == "." || stop == "．") && next_kind != unicode::Kind::word &&
                          next_kind != unicode::Kind::symbol;
  const bool is_area_code = is_closed && is_decimal_digit(peek_character(trim(text)));
  if (is_decimal && (has_period || (is_closed && !is_area_code))) {
    marker.confidence = Confidence::high;
  }
  return marker;
}

}  // namespace

std::optional<ListMarker> MarkerParser::parse(const ListEntry& entry) {
  std::string_view text = entry.text;
  std::optional<ListMarker> marker = consume_bullet(text);
  if (!marker) {
    text = entry.text;
    marker = consume_item_number(text);
  }
  if (!marker) return std::nullopt;

  // A list copied from a word processor has a tab between each marker and its term.
  const bool is_own_column = trim(text).empty();
  marker->remainder = is_own_column
                          ? ListEntry{entry.category, {}, entry.line, entry.replacement}
                          : ListEntry{trim(text), entry.category, entry.line, entry.replacement};
  const std::string_view remainder = marker->remainder.text;
  if (remainder.empty()) return std::nullopt;

  // In "1 million, 2 million" and "-<TAB>symbol, +<TAB>symbol", the prefix is what differs.
  const std::size_t hash = std::hash<std::string_view>()(remainder);
  const bool is_repeated = std::exchange(previous_remainder_hash_, hash) == hash;
  if (is_repeated && is_own_column) return std::nullopt;
  if (!marker->number) return marker;

  marker->follows_sequence = std::exchange(next_number_, *marker->number + 1) == *marker->number;
  const bool is_number = remainder.find_first_not_of("0123456789.,:") == std::string_view::npos;
  if (marker->confidence == Confidence::low && marker->follows_sequence && !is_repeated) {
    const bool is_definite = marker->punctuation == "、" || marker->punctuation.ends_with("）");
    if (is_definite || !is_number) {
      marker->confidence = is_definite ? Confidence::high : Confidence::medium;
    }
  }
  return marker;
}

std::optional<std::string_view> remove_terminator(std::string_view text) {
  if (!std::u32string_view(U",，;；、|｜。").contains(peek_last_character(text)))
    return std::nullopt;
  const char* end = text.data() + text.size();
  unicode::previous_character(end);
  const std::string_view content = trim({text.data(), end});
  return content.empty() ? std::nullopt : std::optional(content);
}

std::optional<std::string_view> remove_quotes(std::string_view text) {
  static constexpr auto pairs = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"\"", "\""}, {"'", "'"}, {"`", "`"}, {"**", "**"}, {"“", "”"}, {"‘", "’"}, {"「", "」"}});
  for (const auto& [open, close] : pairs) {
    if (!consume_prefix(text, open)) continue;
    if (!text.ends_with(close)) break;
    const std::string_view content = trim(text.substr(0, text.size() - close.size()));
    // An inner quote closes the first of several terms, unless it is an apostrophe, as in 'it's'.
    const std::size_t inner = content.find(close);
    const bool is_apostrophe = inner != std::string_view::npos && (close == "'" || close == "’") &&
                               is_ascii_letter(text[text.find(close) + close.size()]);
    if (content.empty() || (inner != std::string_view::npos && !is_apostrophe)) break;
    return content;
  }
  return std::nullopt;
}

bool is_pattern(std::string_view text) {
  return (text.size() > 2 && text.ends_with('*') && !text.ends_with("**")) || text.contains(".*") ||
         text.contains("\\b") || (text.starts_with('^') && text.ends_with('$'));
}

}  // namespace millrace
