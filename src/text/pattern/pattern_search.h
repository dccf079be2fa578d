#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string_view>
#include <vector>

#include <millrace/document.h>
#include <millrace/phrases.h>

#include "text/pattern/folded_text.h"
#include "text/pattern/pattern_set.h"

namespace millrace::patterns {

/// Thrown where a match may extend over more than Phrases::reach bytes.
struct UndecidedMatchError : std::exception {
  UndecidedMatchError(std::uint32_t pattern_term_id, const char* match_begin)
      : term_id(pattern_term_id), begin(match_begin) {}

  std::uint32_t term_id;
  const char* begin;
};

/// The state of one thread's search for a PatternSet.
///
/// Which matches are non-overlapping depends on where a scan starts, and a block cannot see the
/// start of its document. So a document is divided into cells at the multiples of `cell_size`, and
/// the hits that start in a cell are those of a scan from Phrases::reach before the cell to
/// Phrases::reach after it. They do not depend on block boundaries, and equal those of a scan of
/// the whole document unless overlapping matches cover all the text from the scan's start to the
/// cell.
class PatternSearch {
 public:
  static constexpr std::size_t cell_size = 8192;

  /// The text beyond a scan that assertions and the test for blank lines may read.
  static constexpr std::size_t context_size = 1024;

  static constexpr std::size_t margin = cell_size + Phrases::reach + context_size;

  /// `patterns` must outlive the search.
  explicit PatternSearch(const PatternSet& patterns);

  /// Finds the hits that start in `block`. Returns false if there are more than `max_hit_count`.
  /// Throws UndecidedMatchError.
  bool run(const Lines& block, std::size_t max_hit_count);

  /// The hits of the last run, in unspecified order.
  std::vector<Hit>& hits() { return hits_; }

 private:
  /// Offsets in `folded_`.
  struct Cell {
    Span starts;
    Span scan;
    bool is_scan_truncated;  ///< Whether the document continues after `scan`.
  };

  void search_tile(const Lines& tile);
  void divide_into_cells(const Lines& tile);
  void add_factor(std::uint32_t pattern_index, std::size_t last_offset);
  void search_region(const PatternSet::Entry& entry, Span region);
  void record_match(const PatternSet::Entry& entry, Span match);
  bool is_strict_match(const PatternSet::Entry& entry, Span source_span);

  const PatternSet& patterns_;
  std::string_view tile_;
  const char* block_begin_ = nullptr;
  PaddedView source_{nullptr, 0};  ///< The tile and its margins.
  FoldedText folded_;
  FoldedText strict_folded_{Phrases::Matching::strict};
  std::vector<Cell> cells_;
  /// For each pattern, the text around its latest factors, which has not been searched yet.
  std::vector<Span> regions_;
  std::vector<Hit> hits_;
  std::size_t max_hit_count_ = 0;
};

}  // namespace millrace::patterns
