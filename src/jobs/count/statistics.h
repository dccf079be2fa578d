// The accumulator of `count`. Each task fills a partial value, and the submitting process merges
// them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include <millrace/accumulator.h>
#include <millrace/document.h>

#include "jobs/top_k_heap.h"

namespace millrace::jobs {

/// The totals for CountSummary and, for a report, the top words and the frequency distribution.
class CountStatistics {
 public:
  /// `total_count`, `distinct_count`, `word_counts_by_frequency` and `top_words`.
  using Partial =
      std::tuple<std::uint64_t, std::uint64_t, std::vector<std::pair<std::uint64_t, std::uint64_t>>,
                 std::vector<TopKHeap::Entry>>;

  explicit CountStatistics(bool has_report = false) : has_report_(has_report) {}

  /// Adds one distinct word. If it is not `in_results`, it is omitted from `top_words` only.
  void add_word(std::string_view word, const TermStats& stats, bool in_results) {
    total_count += stats.count;
    ++distinct_count;
    if (has_report_) add_to_report(word, stats, in_results);
  }

  Partial to_partial() const;
  void merge(const Partial& partial);

  std::uint64_t total_count = 0;
  std::uint64_t distinct_count = 0;
  std::map<std::uint64_t, std::uint64_t, std::greater<>> word_counts_by_frequency;
  TopKHeap top_words{max_top_words};

 private:
  /// These limits keep the report small for any input. Longer words are truncated.
  static constexpr std::size_t max_top_words = 2000;
  static constexpr std::size_t max_word_size = 200;

  void add_to_report(std::string_view word, const TermStats& stats, bool in_results);

  bool has_report_;
};

inline constexpr Accumulator<CountStatistics::Partial> count_statistics_accumulator("count.totals");

}  // namespace millrace::jobs
