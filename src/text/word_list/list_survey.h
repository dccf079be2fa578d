// The state that the steps of structure detection share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/unicode/ascii.h"
#include "text/word_list/structure.h"
#include "text/word_list/table_reader.h"

namespace millrace {

/// Counts the distinct values in each field of the first pairs. Labels repeat, and terms do not.
class PairCardinality {
 public:
  void add(std::string_view first, std::string_view second) {
    constexpr std::size_t max_sample_size = 1000;
    if (sample_size_ == max_sample_size) return;
    ++sample_size_;
    first_hashes_.insert(std::hash<std::string_view>()(first));
    second_hashes_.insert(std::hash<std::string_view>()(second));
  }

  bool is_first_repeated() const { return 3 * first_hashes_.size() <= 2 * second_hashes_.size(); }
  bool is_second_repeated() const { return 3 * second_hashes_.size() <= 2 * first_hashes_.size(); }

  /// A stricter is_first_repeated, for columns: a table may list one term under many categories.
  bool has_swapped_columns() const {
    return sample_size_ >= 5 && 2 * first_hashes_.size() <= sample_size_ &&
           10 * second_hashes_.size() >= 9 * sample_size_;
  }

 private:
  std::size_t sample_size_ = 0;
  std::unordered_set<std::size_t> first_hashes_;
  std::unordered_set<std::size_t> second_hashes_;
};

/// Returns whether `text` consists of ASCII letters and common Han characters (U+4000 to U+9FFF).
inline bool is_single_word(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) {
    const auto value = static_cast<unsigned char>(byte);
    return is_ascii_letter(byte) || (value & 0xC0) == 0x80 || (value >= 0xE4 && value <= 0xE9);
  });
}

/// A list, its size, and the structure that has been detected so far.
struct ListSurvey {
  /// The rule for every kind of structure.
  bool is_shared(std::size_t count) const { return count >= 2 && 2 * count > entry_count; }

  /// Where delimiters divide the lines, only one entry of each has its prefix or its suffix.
  bool is_shared_by_lines(std::size_t count) const {
    return entry_count > line_count && 2 * count > line_count;
  }

  /// Returns whether a minority of `count` entries deserves a warning.
  bool is_frequent(std::size_t count) const { return count >= 3 && 10 * count >= entry_count; }

  void for_each_entry(const ListEntryCallback& on_entry) const {
    StructureRemover remover(structure);
    read_table(list, layout, [&](const ListEntry& raw_entry) {
      if (is_single_word(raw_entry.text)) return;
      if (const std::optional<ListEntry> entry = remover.remove(raw_entry)) on_entry(*entry);
    });
  }

  std::string describe(const FeatureCount& feature, std::string_view description) const {
    return list.describe_line(feature.first_line, feature.first_text, description);
  }

  std::string format_literal_option() const { return list.format_delimiter_option("\n"); }

  const ListFile& list;
  const TableLayout& layout;
  std::vector<std::string>& warnings;
  ListStructure structure = {};
  std::size_t entry_count = 0;
  std::size_t line_count = 0;
  std::uint64_t last_header_line = 0;  ///< The last line that only a title precedes.
};

}  // namespace millrace
