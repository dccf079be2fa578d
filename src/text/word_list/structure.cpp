#include "text/word_list/structure.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <millrace/error.h>

#include "base/messages.h"
#include "text/word_list/residual_structure.h"
#include "text/word_list/separator_detector.h"
#include "text/word_list/string_utils.h"
#include "text/word_list/table_reader.h"

namespace millrace {
namespace {

class StructureDetector {
 public:
  StructureDetector(const ListFile& list, const TableLayout& layout,
                    std::vector<std::string>& warnings)
      : survey_{list, layout, warnings} {}

  /// Each step sees the entries without the structure that the previous steps detected.
  ListStructure detect() && {
    const bool has_only_single_words = count_entries_and_detect_markers();
    if (has_only_single_words || survey_.list.is_literal()) return {};
    detect_separators(survey_);
    validate_remaining_entries();
    return survey_.structure;
  }

 private:
  /// Returns whether every entry is a single word, and so has no structure.
  bool count_entries_and_detect_markers() {
    bool has_only_single_words = true;
    MarkerParser parser;
    std::array<FeatureCount, 2> markers;  // Of medium and of high confidence.
    FeatureCount terminators;
    std::size_t run_length = 0;
    bool has_marker_run = false;
    std::uint64_t previous_line = 0;
    read_table(survey_.list, survey_.layout, [&](const ListEntry& entry) {
      ++survey_.entry_count;
      survey_.line_count += std::exchange(previous_line, entry.line) == entry.line ? 0 : 1;
      if (survey_.line_count <= TableLayout::max_title_rows + 1)
        survey_.last_header_line = entry.line;
      const std::size_t previous_run_length = std::exchange(run_length, 0);
      std::optional<ListMarker> marker;
      if (!is_single_word(entry.text)) {
        has_only_single_words = false;
        if (remove_terminator(entry.text)) terminators.add(entry);
        marker = parser.parse(entry);
      }
      const bool has_two_columns = !(marker ? marker->remainder : entry).category.empty();
      if (has_two_columns && !survey_.layout.header) add_column_pair(entry);
      if (!marker || marker->confidence == ListMarker::Confidence::low) return;
      const bool is_definite = marker->confidence == ListMarker::Confidence::high;
      markers[is_definite ? 1 : 0].add(entry);
      if (marker->number) survey_.structure.number_punctuation = marker->punctuation;
      if (is_definite) run_length = previous_run_length + 1;
      has_marker_run |= run_length >= 3;
    });
    validate_columns();
    select_markers(markers, has_marker_run);
    survey_.structure.has_terminators =
        !survey_.list.format.is_allow_list &&
        (survey_.is_shared(terminators.count) || survey_.is_shared_by_lines(terminators.count));
    return has_only_single_words;
  }

  /// `has_marker_run` indicates a marked section, as in a concatenation of two lists.
  void select_markers(const std::array<FeatureCount, 2>& markers, bool has_marker_run) {
    if (survey_.list.is_literal()) return;
    const auto& [medium, high] = markers;
    if (survey_.list.format.is_allow_list) {
      survey_.structure.number_punctuation = {};
      if (survey_.is_shared(high.count))
        survey_.structure.min_marker_confidence = ListMarker::Confidence::high;
      return;
    }
    const bool is_marked = survey_.is_shared(medium.count + high.count) ||
                           2 * high.count > survey_.line_count ||
                           (medium.count >= 2 && survey_.is_shared_by_lines(medium.count));
    if (!is_marked) survey_.structure.number_punctuation = {};
    if (is_marked || has_marker_run) {
      survey_.structure.min_marker_confidence =
          is_marked ? ListMarker::Confidence::medium : ListMarker::Confidence::high;
      if (!is_marked || medium.count <= high.count) return;
      survey_.warnings.push_back(survey_.describe(
          medium, str_format("and most other entries are read without their number or bullet; if "
                             "it is part of the term, set {}",
                             survey_.format_literal_option())));
    } else if (high.count > 0) {
      survey_.warnings.push_back(survey_.describe(
          high, str_format("matches only with its number or bullet; remove it, or confirm with {}",
                           survey_.format_literal_option())));
    }
  }

  /// Row numbers may start at any value, and below a title or an unrecognized header.
  void add_column_pair(const ListEntry& entry) {
    columns_.add(entry.text, entry.category);
    std::uint64_t number = 0;
    const char* const text_end = entry.text.data() + entry.text.size();
    const auto [end, error] = std::from_chars(entry.text.data(), text_end, number);
    if (error != std::errc() || end != text_end) return;
    if (std::exchange(next_row_number_, number + 1) == number) ++row_number_steps_;
  }

  void validate_columns() const {
    if (row_number_steps_ >= 2 && survey_.is_shared(row_number_steps_ + 1)) {
      throw_missing_header(survey_.list, survey_.layout, 1, "numbered rows");
    }
    if (columns_.has_swapped_columns()) {
      throw_missing_header(survey_.list, survey_.layout, 1,
                           "what look like categories before its terms,");
    }
  }

  /// Detects quotes, and rejects patterns and any other text that most entries still share.
  void validate_remaining_entries() {
    ResidualStructureCheck residual_check;
    FeatureCount quoted;
    FeatureCount unbalanced;
    FeatureCount patterns;
    survey_.for_each_entry([&](const ListEntry& entry) {
      const std::optional<std::string_view> content = remove_quotes(entry.text);
      if (content) quoted.add(entry);
      if (!content && entry.text.contains('"')) unbalanced.add(entry);
      if (is_pattern(content.value_or(entry.text))) patterns.add(entry);
      residual_check.add_entry({content.value_or(entry.text), entry.category, entry.line});
    });
    survey_.structure.has_quotes =
        survey_.is_shared(quoted.count) && !survey_.list.format.is_allow_list;
    if (const FeatureCount& kept = survey_.structure.has_quotes ? unbalanced : quoted;
        kept.count > 0) {
      survey_.warnings.push_back(survey_.describe(
          kept, str_format("matches only with its quotes; remove them, or confirm with {}",
                           survey_.format_literal_option())));
    }
    if (survey_.is_shared(patterns.count) || survey_.is_frequent(patterns.count)) {
      std::string message = survey_.describe(
          patterns,
          str_format("looks like a pattern, but terms are literal; list each term in full, "
                     "give regular expressions to `patterns`, or confirm with {}",
                     survey_.format_literal_option()));
      if (survey_.is_shared(patterns.count)) throw Error(Error::Kind::input, message);
      survey_.warnings.push_back(std::move(message));
    }
    // An allow list is literal, and the dictionary parser rejects punctuation itself.
    if (!survey_.list.format.is_allow_list && !survey_.list.format.is_dictionary) {
      residual_check.validate(survey_.list, survey_.entry_count);
    }
  }

  ListSurvey survey_;
  PairCardinality columns_;
  std::optional<std::uint64_t> next_row_number_;
  std::size_t row_number_steps_ = 0;
};

}  // namespace

ListStructure detect_structure(const ListFile& list, const TableLayout& layout,
                               std::vector<std::string>& warnings) {
  return StructureDetector(list, layout, warnings).detect();
}

std::optional<ListEntry> StructureRemover::remove(ListEntry entry) {
  if (entry.line == structure_.header_line) return std::nullopt;
  if (structure_.min_marker_confidence) remove_marker(entry);
  if (structure_.has_terminators) entry.text = remove_terminator(entry.text).value_or(entry.text);
  if (structure_.label_separator != nullptr) extract_label(entry);
  if (structure_.has_quotes) entry.text = remove_quotes(entry.text).value_or(entry.text);
  return entry;
}

void StructureRemover::remove_marker(ListEntry& entry) {
  const std::optional<ListMarker> marker = markers_.parse(entry);
  if (!marker) return;
  const bool is_numbered_alike =
      marker->number && marker->punctuation == structure_.number_punctuation &&
      (marker->follows_sequence || !is_decimal_digit(marker->remainder.text[0]));
  if (marker->confidence >= *structure_.min_marker_confidence || is_numbered_alike) {
    entry = marker->remainder;
  }
}

void StructureRemover::extract_label(ListEntry& entry) const {
  if (!entry.category.empty() || remove_quotes(entry.text)) return;
  const std::optional<SeparatedEntry> fields = split_label(entry.text, *structure_.label_separator);
  if (!fields || (structure_.requires_numeric_label && !fields->is_label_numeric)) return;
  entry.text = structure_.is_label_first ? fields->label : fields->term;
  const std::string_view label = structure_.is_label_first ? fields->term : fields->label;
  (structure_.is_label_replacement ? entry.replacement : entry.category) =
      remove_quotes(label).value_or(label);
}

}  // namespace millrace
