#include "text/word_list/pattern_list.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <millrace/error.h>

#include "text/word_list/string_utils.h"
#include "text/word_list/table_reader.h"

namespace millrace {
namespace {

bool has_regex_operator(std::string_view text) {
  return text.find_first_of("\\[{(|*+?") != std::string_view::npos;
}

bool is_category_name(std::string_view text) {
  return !text.empty() && text.find_first_of("\\[]{}()|*+?.^$,;") == std::string_view::npos;
}

/// Returns the content of `pattern` if it has the form of "a", r'a', `a` or /a/gi, optionally with
/// a trailing comma.
std::optional<std::string_view> parse_source_literal(std::string_view pattern) {
  if (pattern.starts_with("r\"") || pattern.starts_with("r'")) pattern.remove_prefix(1);
  if (pattern.ends_with(',')) pattern.remove_suffix(1);
  if (pattern.empty() || !std::string_view("\"'`/").contains(pattern[0])) return std::nullopt;
  std::size_t end = 1;
  while (end < pattern.size() && pattern[end] != pattern[0]) end += pattern[end] == '\\' ? 2 : 1;
  if (end >= pattern.size()) return std::nullopt;
  const std::string_view flags = pattern[0] == '/' ? "gimsu" : "";
  if (pattern.find_first_not_of(flags, end + 1) != std::string_view::npos) return std::nullopt;
  return pattern.substr(1, end - 1);
}

/// Returns the text before `separator` if only a category name follows it.
std::optional<std::string_view> remove_trailing_category(std::string_view pattern,
                                                         std::string_view separator) {
  const std::size_t offset = pattern.rfind(separator);
  if (offset == std::string_view::npos || offset == 0 || pattern[offset - 1] == '\\' ||
      !is_category_name(trim(pattern.substr(offset + separator.size())))) {
    return std::nullopt;
  }
  return pattern.substr(0, offset);
}

/// The patterns that show one symptom. A definite case is an error by itself. Ambiguous cases are
/// an error if they are the majority.
class PatternSymptom {
 public:
  PatternSymptom(const ListFile& list, std::string_view description)
      : list_(list), description_(description) {}

  void add(const ListEntry& entry, bool is_definite) {
    if (is_definite) throw_error(entry.line, entry.text);
    ambiguous_.add(entry);
  }

  void validate(std::size_t entry_count) const {
    if (ambiguous_.count >= 2 && 2 * ambiguous_.count > entry_count)
      throw_error(ambiguous_.first_line, ambiguous_.first_text);
  }

 private:
  [[noreturn]] void throw_error(std::uint64_t line, std::string_view pattern) const {
    throw Error(Error::Kind::input, list_.describe_line(line, pattern, description_));
  }

  const ListFile& list_;
  std::string_view description_;
  FeatureCount ambiguous_;
};

void detect_category(const ListEntry& entry, PatternSymptom& symptom) {
  for (const std::string_view separator : {",", ";", "，", "；", " # ", " // ", "="}) {
    if (const auto pattern = remove_trailing_category(entry.text, separator)) {
      // \w+=true and \d+,000 are plausible patterns.
      return symptom.add(entry, separator != "=" && has_regex_operator(*pattern) &&
                                    contains_letter(entry.text.substr(pattern->size())));
    }
  }
  const std::size_t offset = entry.text.find_first_of(",;");
  if (offset != std::string_view::npos && is_category_name(entry.text.substr(0, offset)) &&
      has_regex_operator(entry.text)) {
    symptom.add(entry, false);
  }
}

}  // namespace

void validate_pattern_list(const ListFile& list, const TableLayout& layout) {
  PatternSymptom literals(list,
                          "is enclosed in quotes or slashes, which would have to occur in the "
                          "text; remove them, or if they should, put the pattern in parentheses");
  PatternSymptom categories(list,
                            "seems to include a category or a comment, which would have to occur "
                            "in the text; write the pattern, a tab and the category, or if it is "
                            "all one pattern, put it in parentheses");
  std::size_t entry_count = 0;
  read_table(list, layout, [&](const ListEntry& entry) {
    ++entry_count;
    if (const auto content = parse_source_literal(entry.text)) {
      literals.add(entry, has_regex_operator(*content));
    } else if (!layout.header && entry.category.empty()) {
      detect_category(entry, categories);
    }
  });
  literals.validate(entry_count);
  categories.validate(entry_count);
}

}  // namespace millrace
