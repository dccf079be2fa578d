// Converts the stored values of spreadsheet cells to text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace millrace {

enum class NumberStyle : std::uint8_t { general, date, time };

/// Classifies the number format `id`, whose `code` is empty if it is built in.
NumberStyle classify_number_format(std::uint64_t id, std::string_view code);

/// Returns a number with Excel's 15 significant digits and an integer without an exponent, or a
/// date or time in ISO 8601. Text that is not a number is returned unchanged.
std::string format_cell_number(std::string_view stored, NumberStyle style, bool uses_1904_epoch);

/// Replaces each `_xHHHH_` in `text` with the UTF-16 code unit that it stands for.
void unescape_cell_text(std::string& text);

/// Returns the text of a printed header or footer without its codes, such as `&B` for bold, and
/// with a blank line after each section.
std::string remove_margin_codes(std::string_view text);

}  // namespace millrace
