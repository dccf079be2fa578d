#include "formats/office/cell_values.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <optional>

#include <unicode/unistr.h>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "base/unicode/utf8.h"

namespace millrace {
namespace {

std::string format_serial_date(double days, NumberStyle style, bool uses_1904_epoch) {
  constexpr std::time_t seconds_per_day = 86400;
  // Excel counts a February 29, 1900.
  const std::time_t epoch_day = uses_1904_epoch ? -24107 : days < 60 ? -25568 : -25569;
  const std::time_t seconds = std::llround(days * seconds_per_day);
  if (style == NumberStyle::time && seconds < seconds_per_day) {
    return str_format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  }
  const std::time_t unix_time = epoch_day * seconds_per_day + seconds;
  std::tm fields{};
  ::gmtime_r(&unix_time, &fields);
  std::array<char, 32> buffer{};
  return {buffer.data(), std::strftime(buffer.data(), buffer.size(),
                                       seconds % seconds_per_day == 0 ? "%F" : "%F %T", &fields)};
}

std::optional<char16_t> parse_cell_escape(std::string_view text) {
  if (text.size() < 7 || !text.starts_with("_x") || text[6] != '_') return std::nullopt;
  std::uint16_t code_unit = 0;
  if (std::from_chars(&text[2], &text[6], code_unit, 16).ptr != &text[6]) return std::nullopt;
  return code_unit;
}

}  // namespace

NumberStyle classify_number_format(std::uint64_t id, std::string_view code) {
  if (code.empty()) {
    // ECMA-376 part 1, 18.8.30. Those from 27 to 36 and from 50 are of East Asian locales.
    const auto is_between = [&](std::uint64_t min, std::uint64_t max) {
      return id >= min && id <= max;
    };
    if (is_between(18, 21) || is_between(32, 33) || is_between(45, 47)) return NumberStyle::time;
    return is_between(14, 22) || is_between(27, 36) || is_between(50, 58) ? NumberStyle::date
                                                                          : NumberStyle::general;
  }
  NumberStyle style = NumberStyle::general;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const char letter = ascii_lower(code[i]);
    if (letter == 'y' || letter == 'd') return NumberStyle::date;
    if (letter == 'h' || letter == 's') style = NumberStyle::time;
    if (letter == '\\' || letter == '_' || letter == '*') ++i;
    if (letter == '"' || letter == '[') {
      i = std::min(code.find(letter == '"' ? '"' : ']', i + 1), code.size());
    }
  }
  return style;
}

std::string format_cell_number(std::string_view stored, NumberStyle style, bool uses_1904_epoch) {
  const bool is_integer = stored.find_first_not_of("-0123456789") == stored.npos;
  if (is_integer && style == NumberStyle::general) return std::string(stored);
  double value = 0;
  const char* const end = stored.data() + stored.size();
  const auto [parsed_end, error] = std::from_chars(stored.data(), end, value);
  if (error != std::errc() || parsed_end != end) return std::string(stored);
  constexpr double max_serial_date = 2958465;  // December 31, 9999.
  if (style != NumberStyle::general && value >= 0 && value <= max_serial_date) {
    return format_serial_date(value, style, uses_1904_epoch);
  }
  if (std::abs(value) < 1e15 || !(std::abs(value) < 1e21)) return str_format("{:.15G}", value);
  // "1.23456789012346e+17" becomes "123456789012346000".
  std::string digits = str_format("{:.14e}", std::abs(value));
  const std::size_t digit_count = std::stoul(digits.substr(17)) + 1;
  digits.erase(16).erase(1, 1).resize(digit_count, '0');
  return (value < 0 ? "-" : "") + digits;
}

void unescape_cell_text(std::string& text) {
  if (!text.contains("_x")) return;
  std::string unescaped;
  for (std::string_view rest = text; !rest.empty();) {
    icu::UnicodeString code_units;
    for (; const auto code_unit = parse_cell_escape(rest); rest.remove_prefix(7)) {
      code_units.append(*code_unit);
    }
    if (code_units.isEmpty()) {
      unescaped += rest.front();
      rest.remove_prefix(1);
    } else {
      code_units.toUTF8String(unescaped);
    }
  }
  text = std::move(unescaped);
}

std::string remove_margin_codes(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '&' || i + 1 == text.size() || text[++i] == '&') {
      result += text[i];
    } else if (text[i] == '"') {  // A font.
      i = std::min(text.find('"', i + 1), text.size());
    } else if (text[i] == 'K' && i + 6 < text.size() &&
               find_invalid_utf8(text.substr(i, 7)) == text.npos) {
      i += 6;  // A colour.
    } else if (std::string_view("LCR").contains(text[i])) {
      result += "\n\n";
    } else if (text[i] >= '0' && text[i] <= '9') {  // A font size.
      i = std::min(text.find_first_not_of("0123456789", i), text.size()) - 1;
    } else if (!is_ascii_letter(text[i])) {
      result += text[i];
    }
  }
  return result.find_first_not_of(" \t\r\n") == result.npos ? "" : result + "\n\n";
}

}  // namespace millrace
