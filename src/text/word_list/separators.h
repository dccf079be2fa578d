// The separators that may divide an entry into several terms, or into a term and a label. A label
// is a category, a level or a frequency.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace millrace {

struct EntrySeparator {
  enum class Type : std::uint8_t {
    delimiter,  ///< Commonly joins several terms.
    key_value,  ///< Commonly precedes a label.
    han_only,   ///< Common within terms, unless it is next to a Han character.
  };

  /// Returns the spelling that `text` contains, or an empty view.
  std::string_view find_spelling(std::string_view text) const;

  Type type;
  std::string_view spelling;
  std::string_view alternative = {};  ///< The full-width or typographic spelling.
};

/// In order of precedence, which applies unless a later separator gives many more fields.
inline constexpr auto entry_separators = std::to_array<EntrySeparator>({
    {EntrySeparator::Type::delimiter, "|", "｜"},
    {EntrySeparator::Type::key_value, "=>", "->"},
    {EntrySeparator::Type::key_value, "=", "＝"},
    {EntrySeparator::Type::delimiter, ";", "；"},
    {EntrySeparator::Type::delimiter, ",", "，"},
    {EntrySeparator::Type::delimiter, "、"},
    {EntrySeparator::Type::key_value, ":", "："},
    {EntrySeparator::Type::key_value, " - ", " – "},
    {EntrySeparator::Type::key_value, "——", " — "},
    {EntrySeparator::Type::key_value, " (", "（"},
    {EntrySeparator::Type::delimiter, "\u00A0", "\u2003"},
    {EntrySeparator::Type::han_only, "/", "／"},
    {EntrySeparator::Type::han_only, "+", "＋"},
    {EntrySeparator::Type::han_only, " ", "\u3000"},
});

inline constexpr const EntrySeparator* space_separator = &entry_separators.back();

/// The result of dividing an entry. `term` and `label` are trimmed and not empty.
struct SeparatedEntry {
  const EntrySeparator* separator = nullptr;
  std::string_view spelling;  ///< Points to static storage.
  std::string_view term;
  std::string_view label;
  bool is_label_numeric = false;  ///< Such as "3", "0.5" or "0,2".
  std::size_t field_count = 2;
};

/// Divides `text` before its numeric label, or else at the last occurrence of `separator`.
std::optional<SeparatedEntry> split_label(std::string_view text, const EntrySeparator& separator);

/// Divides `text` at the first of `entry_separators` that is not evidently part of one term, as
/// those in a URL, in "10:30" and in an English phrase are.
std::optional<SeparatedEntry> detect_separator(std::string_view text);

}  // namespace millrace
