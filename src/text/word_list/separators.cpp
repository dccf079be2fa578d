#include "text/word_list/separators.h"

#include <algorithm>

#include "text/word_list/string_utils.h"

namespace millrace {
namespace {

/// Counts the non-blank fields of `text` between occurrences of `spelling`.
std::size_t count_fields(std::string_view text, std::string_view spelling) {
  std::size_t field_count = 0;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(spelling, start), text.size());
    field_count += trim(text.substr(start, end - start)).empty() ? 0 : 1;
    start = end + spelling.size();
  }
  return field_count;
}

std::optional<SeparatedEntry> split_numeric_label(std::string_view text,
                                                  const EntrySeparator& separator,
                                                  std::string_view spelling) {
  const std::size_t suffix_start =
      text.find_last_not_of(spelling == "," ? "0123456789." : "0123456789.,") + 1;
  const std::string_view label = text.substr(suffix_start);
  if (label.empty() || !is_decimal_digit(label[0])) return std::nullopt;
  const std::size_t offset = text.rfind(spelling, suffix_start);
  if (offset == std::string_view::npos || trim(text.substr(offset + spelling.size())) != label) {
    return std::nullopt;
  }
  const std::string_view term = trim(text.substr(0, offset));
  if (term.empty()) return std::nullopt;
  return SeparatedEntry{&separator, spelling, term, label, true};
}

/// Returns whether `entry.separator` is evidently part of one term.
bool is_inside_term(const SeparatedEntry& entry, std::string_view text) {
  if (entry.separator->type == EntrySeparator::Type::han_only) {
    // More words than any phrase has.
    constexpr std::size_t min_word_list_length = 20;
    const bool is_word_list = entry.field_count >= min_word_list_length &&
                              text.find_first_of(".!?") == std::string_view::npos;
    const bool is_phone_number =
        text.find_first_not_of("0123456789()+- ") == std::string_view::npos;
    const bool has_label = (entry.is_label_numeric && !is_phone_number) || text.contains("  ");
    const bool is_next_to_han = ends_with_han(entry.term) ||
                                get_first_kind(entry.label) == unicode::Kind::han ||
                                ends_with_han(text.substr(0, text.find(entry.spelling)));
    return !is_next_to_han && !(entry.separator == space_separator && (has_label || is_word_list));
  }
  // "1,000" and "10:30".
  return entry.field_count == 2 && entry.is_label_numeric && is_decimal_digit(entry.term.back()) &&
         (entry.spelling == "," || entry.spelling == ":");
}

}  // namespace

std::string_view EntrySeparator::find_spelling(std::string_view text) const {
  if (!alternative.empty() && text.contains(alternative)) return alternative;
  return text.contains(spelling) ? spelling : std::string_view();
}

std::optional<SeparatedEntry> split_label(std::string_view text, const EntrySeparator& separator) {
  std::string_view spelling = separator.find_spelling(text);
  if (spelling.empty()) return std::nullopt;
  if (text.ends_with(spelling)) {
    while (text.ends_with(spelling)) text = trim(text.substr(0, text.size() - spelling.size()));
    spelling = separator.find_spelling(text);
    if (spelling.empty()) return std::nullopt;
  }
  if (separator.spelling == " (") {
    if (!text.ends_with(')') && !text.ends_with("）")) return std::nullopt;
    text.remove_suffix(text.ends_with(')') ? 1 : 3);
  }
  std::optional<SeparatedEntry> entry = split_numeric_label(text, separator, spelling);
  if (!entry) {
    const std::size_t offset = text.rfind(spelling);
    entry = {&separator, spelling, trim(text.substr(0, offset)),
             trim(text.substr(offset + spelling.size()))};
    if (entry->term.empty() || entry->label.empty()) return std::nullopt;
  }
  const bool is_in_url = (spelling == ":" && entry->label.starts_with('/')) ||
                         (spelling == "=" && entry->term.contains('?'));
  if (is_in_url) return std::nullopt;
  for (const std::string_view candidate : {separator.spelling, separator.alternative}) {
    if (candidate.empty()) continue;
    entry->field_count += std::max<std::size_t>(count_fields(entry->term, candidate), 1) - 1;
  }
  return entry;
}

std::optional<SeparatedEntry> detect_separator(std::string_view text) {
  std::optional<SeparatedEntry> best;
  for (const EntrySeparator& separator : entry_separators) {
    const std::optional<SeparatedEntry> entry = split_label(text, separator);
    if (!entry || is_inside_term(*entry, text)) continue;
    if (!best || entry->field_count > 2 * best->field_count) best = entry;
  }
  return best;
}

}  // namespace millrace
