#include "text/word_list/separator_detector.h"

#include <algorithm>
#include <array>

#include <millrace/error.h>
#include <millrace/utf8.h>

#include "base/messages.h"
#include "text/word_list/column_names.h"
#include "text/word_list/string_utils.h"

namespace millrace {
namespace {

/// Statistics of the entries that one separator divides.
struct SeparatorStats {
  std::string_view spelling;
  FeatureCount entries;
  FeatureCount multi_field_entries;  ///< Those with more than two fields.
  std::size_t numeric_label_count = 0;
  std::size_t level_count = 0;  ///< Numeric labels that are too short to be model numbers or ids.
  std::size_t han_term_count = 0;
  std::size_t categorized_count = 0;  ///< Entries whose label is in another column.
  std::size_t numeric_term_count = 0;
  std::size_t nested_count = 0;  ///< Entries with a second separator in one of the fields.
  std::string_view nested_spelling;
  PairCardinality cardinality;
};

/// An entry such as "term=category", which declares the separator and the order of the fields.
struct FieldHeader {
  const EntrySeparator* separator;
  std::uint64_t line;
  bool is_label_first;
  bool is_label_replacement;
};

class SeparatorDetector {
 public:
  explicit SeparatorDetector(ListSurvey& survey) : survey_(survey) {}

  void detect() {
    std::array<SeparatorStats, entry_separators.size()> all_stats;
    survey_.for_each_entry([&](const ListEntry& entry) {
      if (remove_quotes(entry.text)) return;
      const std::optional<SeparatedEntry> fields = detect_separator(entry.text);
      if (entry.line <= survey_.last_header_line && detect_header(entry)) return;
      // The dictionary parser handles spaces itself.
      if (!fields || (fields->separator == space_separator && survey_.list.format.is_dictionary))
        return;
      add_fields(entry, *fields, all_stats[fields->separator - entry_separators.data()]);
    });
    for (std::size_t index = 0; index < all_stats.size(); ++index) {
      if (all_stats[index].entries.count == 0) continue;
      interpret_separator(entry_separators[index], all_stats[index]);
    }
  }

 private:
  /// Returns whether `entry` names an entry field and a label field.
  bool detect_header(const ListEntry& entry) {
    if (survey_.layout.header || !entry.category.empty() || header_ ||
        survey_.entry_count > survey_.line_count)
      return false;
    for (const EntrySeparator& separator : entry_separators) {
      const std::optional<SeparatedEntry> fields = split_label(entry.text, separator);
      if (!fields) continue;
      const ColumnType first = classify_column_name(fields->term);
      const ColumnType second = classify_column_name(fields->label);
      if (first == ColumnType::unknown || second == ColumnType::unknown ||
          (first == ColumnType::entry) == (second == ColumnType::entry)) {
        continue;
      }
      header_ = {&separator, entry.line, second == ColumnType::entry,
                 first == ColumnType::replacement || second == ColumnType::replacement};
      return true;
    }
    return false;
  }

  void add_fields(const ListEntry& entry, const SeparatedEntry& fields, SeparatorStats& stats) {
    const EntrySeparator& separator = *fields.separator;
    const bool is_delimiter = separator.type == EntrySeparator::Type::delimiter;
    const bool has_column = survey_.layout.header || !entry.category.empty();
    const bool is_han = ends_with_han(fields.term);
    // With the label in another column, the only question is whether the cell has several terms.
    if (has_column && !is_delimiter && fields.field_count == 2) return;
    if (stats.entries.count == 0) stats.spelling = fields.spelling;
    stats.entries.add(entry);
    if (fields.field_count > 2 && !(&separator == space_separator && fields.is_label_numeric)) {
      stats.multi_field_entries.add(entry);
    }
    const std::size_t digit_count = std::min(fields.label.find_first_of(".,"), fields.label.size());
    const std::size_t max_level_digits = &separator == space_separator ? 1 : 3;
    stats.numeric_label_count += fields.is_label_numeric ? 1 : 0;
    stats.level_count += fields.is_label_numeric && digit_count <= max_level_digits ? 1 : 0;
    stats.han_term_count += is_han ? 1 : 0;
    stats.categorized_count += has_column ? 1 : 0;
    stats.numeric_term_count += contains_letter(fields.term) ? 0 : 1;
    stats.cardinality.add(fields.term, fields.label);
    for (const std::string_view field : {fields.term, fields.label}) {
      const std::optional<SeparatedEntry> nested = detect_separator(field);
      if (!nested || nested->separator == &separator ||
          nested->separator->type == EntrySeparator::Type::han_only) {
        continue;
      }
      if (stats.nested_count++ == 0) stats.nested_spelling = nested->spelling;
      break;
    }

    // One entry is sufficient evidence if it has this many fields, or if it has the other spelling
    // of a delimiter. Single characters between spaces are a disguised spelling of one term.
    constexpr std::size_t min_joined_field_count = 10;
    const bool has_many_terms =
        fields.field_count >= min_joined_field_count &&
        (is_delimiter || (is_han && entry.text.size() > 5 * fields.field_count));
    const bool has_other_spelling =
        is_delimiter &&
        (survey_.list.has_delimiter(separator.spelling) ||
         (!separator.alternative.empty() && survey_.list.has_delimiter(separator.alternative)));
    if (has_many_terms || has_other_spelling) {
      throw Error(Error::Kind::input, survey_.list.describe_line(entry.line, entry.text,
                                                                 explain_joined(fields.spelling)));
    }
  }

  void interpret_separator(const EntrySeparator& separator, const SeparatorStats& stats) {
    const std::size_t count = stats.entries.count;
    const bool is_space = &separator == space_separator;
    const bool is_numeric = 2 * stats.numeric_label_count > count;
    if (is_space && survey_.list.format.is_allow_list) return;
    if (2 * stats.multi_field_entries.count >= survey_.entry_count &&
        !(is_space && is_declared(separator))) {
      throw Error(Error::Kind::input,
                  survey_.describe(stats.multi_field_entries, explain_joined(stats.spelling)));
    }
    if (is_declared(separator) && 2 * count + 1 >= survey_.entry_count) {
      survey_.structure.header_line = header_->line;
      survey_.structure.is_label_first = header_->is_label_first;
      survey_.structure.is_label_replacement = header_->is_label_replacement;
      return select_label_separator(separator, stats, is_space && is_numeric);
    }
    if (survey_.list.format.is_allow_list) return;
    // "iphone 14" and "iphone 15" are terms.
    if (is_space && is_numeric && stats.cardinality.is_first_repeated()) return;

    // A minority with labels is a section of a merged list, if the separator is rare in terms or
    // the labels repeat.
    const bool is_rare = separator.spelling == "=" || separator.spelling == "|";
    const bool has_repeated_labels = separator.type != EntrySeparator::Type::han_only &&
                                     stats.cardinality.is_second_repeated() &&
                                     10 * count >= survey_.entry_count;
    if (survey_.structure.label_separator == nullptr &&
        (survey_.is_shared(count) || (is_rare && count >= 2) || has_repeated_labels) &&
        has_labels(separator, stats)) {
      survey_.warnings.push_back(survey_.describe(
          stats.entries,
          str_format("and similar entries are read as a term, '{}' and its {}; confirm with the "
                     "header line '{}', or keep each entry whole with {}",
                     stats.spelling, get_label_name(), format_header(stats.spelling),
                     survey_.format_literal_option())));
      return select_label_separator(separator, stats, is_space && is_numeric);
    }
    // "fruit: apple, pear" gives the entry "fruit: apple" on each line.
    const bool has_line_prefix = separator.spelling == ":" && survey_.is_shared_by_lines(count);
    const bool is_joined_pair =
        survey_.entry_count == 1 && (separator.spelling == "、" || separator.spelling == "|");
    if (survey_.is_shared(count) || has_line_prefix || is_joined_pair) {
      throw Error(Error::Kind::input,
                  survey_.describe(stats.entries, explain_ambiguous(separator, stats)));
    }
    const bool is_delimiter = separator.type == EntrySeparator::Type::delimiter;
    if (survey_.is_frequent(count) ||
        (survey_.entry_count == 1 && (!is_space || stats.han_term_count > 0)) ||
        (is_delimiter && !survey_.list.format.delimiters.empty())) {
      survey_.warnings.push_back(
          survey_.describe(stats.entries, explain_ambiguous(separator, stats)));
    }
  }

  bool is_declared(const EntrySeparator& separator) const {
    return header_ && header_->separator == &separator;
  }

  /// Returns whether the second fields are labels, as opposed to terms or parts of terms.
  bool has_labels(const EntrySeparator& separator, const SeparatorStats& stats) const {
    constexpr std::size_t min_frequency_list_length = 20;
    const std::size_t count = stats.entries.count;
    const auto is_majority = [&](std::size_t part) { return 2 * part > count; };
    if (stats.categorized_count > 0 || stats.cardinality.is_first_repeated() ||
        is_majority(2 * stats.multi_field_entries.count) || is_majority(stats.nested_count) ||
        separator.spelling == "+") {
      return false;
    }
    const bool is_latin_phrase =
        &separator == space_separator && !is_majority(stats.han_term_count);
    if (stats.cardinality.is_second_repeated()) return !is_latin_phrase || count >= 4;
    if (is_latin_phrase || !is_majority(stats.numeric_label_count)) return false;
    return is_majority(stats.level_count) || count >= min_frequency_list_length ||
           survey_.list.format.is_dictionary;
  }

  void select_label_separator(const EntrySeparator& separator, const SeparatorStats& stats,
                              bool requires_numeric_label) {
    survey_.structure.label_separator = &separator;
    survey_.structure.requires_numeric_label = requires_numeric_label;
    if (stats.multi_field_entries.count == 0 || &separator == space_separator) return;
    survey_.warnings.push_back(survey_.describe(
        stats.multi_field_entries,
        str_format("has more than one '{}', and is divided only at the last", stats.spelling)));
  }

  std::string_view get_label_name() const {
    return survey_.list.format.is_dictionary ? "frequency" : "category";
  }

  std::string format_header(std::string_view spelling, bool is_label_first = false) const {
    const std::string_view closing = spelling == " (" ? ")" : spelling == "（" ? "）" : "";
    return is_label_first ? str_format("{}{}term{}", get_label_name(), spelling, closing)
                          : str_format("term{}{}{}", spelling, get_label_name(), closing);
  }

  /// `list_delimiter` lists single characters, so it cannot express every separator.
  std::string explain_joined(std::string_view spelling,
                             std::string_view nested_spelling = {}) const {
    const auto is_expressible = [](std::string_view text) {
      if (!text.empty() && consume_character(text) == U'（') return false;
      return text.empty();
    };
    const std::string remedy =
        is_expressible(spelling) && is_expressible(nested_spelling)
            ? "split them with " + survey_.list.format_delimiter_option(
                                       std::string(spelling).append(nested_spelling))
            : "put one on each line";
    return str_format(
        "looks like several terms joined by '{}'{}; {}, or keep each entry whole with {}", spelling,
        spelling == "\u00A0" ? " (U+00A0)" : "", remedy, survey_.format_literal_option());
  }

  /// Offers a header only if one of the two fields can be the term, and shows which each selects.
  std::string explain_ambiguous(const EntrySeparator& separator,
                                const SeparatorStats& stats) const {
    const auto is_majority = [&](std::size_t part) { return 2 * part > stats.entries.count; };
    if (is_majority(stats.nested_count))
      return explain_joined(stats.spelling, stats.nested_spelling);
    if (survey_.layout.header || stats.categorized_count > 0 ||
        survey_.entry_count > survey_.line_count) {
      return explain_joined(stats.spelling);
    }
    if (is_majority(stats.numeric_term_count)) {
      return "starts with a number; remove it if it is not a term. Otherwise it " +
             explain_joined(stats.spelling);
    }
    const SeparatedEntry fields = split_label(stats.entries.first_text, separator).value();
    const auto describe_header = [&](bool is_label_first) {
      return str_format(
          "the header line '{}' if the term is '{}'", format_header(stats.spelling, is_label_first),
          escape_control_characters(truncate_excerpt(is_label_first ? fields.label : fields.term)));
    };
    const std::string remedy =
        str_format("may be a term and its {}; add {}", get_label_name(), describe_header(false));
    if (is_majority(stats.numeric_label_count)) {
      return str_format("{}, or else keep each entry whole with {}", remedy,
                        survey_.format_literal_option());
    }
    return str_format("{}, or {}. Otherwise it {}", remedy, describe_header(true),
                      explain_joined(stats.spelling));
  }

  ListSurvey& survey_;
  std::optional<FieldHeader> header_;
};

}  // namespace

void detect_separators(ListSurvey& survey) {
  SeparatorDetector(survey).detect();
}

}  // namespace millrace
