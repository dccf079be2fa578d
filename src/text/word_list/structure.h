// Detects the structure that most entries of a list share. A few entries are not evidence:
// "1. FC Zorp", "iphone 15" and "a=b" are terms in a list whose other entries look different.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/word_list/affixes.h"
#include "text/word_list/list_file.h"
#include "text/word_list/separators.h"
#include "text/word_list/table_layout.h"

namespace millrace {

/// The text around the terms of a list, in the order in which it is removed.
struct ListStructure {
  bool is_empty() const {
    return !min_marker_confidence && !has_terminators && label_separator == nullptr && !has_quotes;
  }

  /// The minimum confidence of a marker that is removed, if any is.
  std::optional<ListMarker::Confidence> min_marker_confidence;

  /// If most entries are numbered, the punctuation after the number. A marker with this
  /// punctuation is removed even if its number is out of sequence.
  std::string_view number_punctuation;

  bool has_terminators = false;

  const EntrySeparator* label_separator = nullptr;
  bool requires_numeric_label = false;
  std::uint64_t header_line =
      0;                        ///< The line that names the fields, as "term=category" does, or 0.
  bool is_label_first = false;  ///< The header is "category=term".
  bool is_label_replacement = false;  ///< The header is "term=replacement".

  bool has_quotes = false;
};

/// Reads `list` at most three times, in constant memory. Throws Error(input) if most entries share
/// a structure that has several interpretations, or that it cannot remove. Appends to `warnings`
/// where it inferred a structure that could be part of the terms, or ignored one that too few
/// entries share.
ListStructure detect_structure(const ListFile& list, const TableLayout& layout,
                               std::vector<std::string>& warnings);

/// Removes a ListStructure from the consecutive entries of a list.
class StructureRemover {
 public:
  explicit StructureRemover(const ListStructure& structure) : structure_(structure) {}

  /// Returns nullopt for the header.
  std::optional<ListEntry> remove(ListEntry entry);

 private:
  void remove_marker(ListEntry& entry);
  void extract_label(ListEntry& entry) const;

  ListStructure structure_;
  MarkerParser markers_;
};

}  // namespace millrace
