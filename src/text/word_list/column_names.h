#pragma once

#include <cstdint>
#include <string_view>

namespace millrace {

enum class ColumnType : std::uint8_t { unknown, entry, category, frequency, replacement, metadata };

/// Returns what a column, or a JSON member, called `name` contains. Ignores letter case, width,
/// spaces, punctuation, a plural s, and the difference between simplified and traditional Chinese.
/// In a list of patterns, "pattern" also names the entry column, and a regular expression is no
/// name.
ColumnType classify_column_name(std::string_view name, bool is_pattern_list = false);

}  // namespace millrace
