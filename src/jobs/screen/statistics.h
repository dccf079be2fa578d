// The data of the report of `screen`. Each reducer sends partial values of bounded size to an
// accumulator, and the submitting process merges them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <millrace/accumulator.h>
#include <millrace/phrases.h>
#include <millrace/screen.h>

#include "jobs/screen/term_totals.h"
#include "jobs/screen/verdict.h"
#include "jobs/term_stats.h"

namespace millrace::jobs {

/// The maximum number of terms, categories, documents or hits that the report lists.
inline constexpr std::size_t max_report_rows = 1000;

/// A copy of a HitRow, with its names truncated.
struct HitSample {
  static HitSample from_row(const HitRow& row);

  std::string document;
  std::uint64_t line = 0;
  std::uint64_t column = 0;
  std::string term;
  std::string category;
  std::string before;
  std::string match;
  std::string after;
  bool is_loose = false;
  std::string replacement;
};

/// A copy of a VerdictRow, with its names truncated.
struct VerdictSample {
  static VerdictSample from_row(const VerdictRow& row);

  std::string document;
  std::string status;
  std::uint64_t hit_count = 0;
  std::string terms;
  std::string categories;
  std::string kept_values;
};

/// A hit's file index, record and index within its document.
using HitId = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>;

/// Sorts unread inputs first, then documents by descending hit count, and ties in input order.
using VerdictRank = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>;

inline VerdictRank rank_verdict(std::string_view status, std::uint64_t hit_count,
                                std::uint64_t file_index, std::uint64_t record) {
  return {status == "unread" ? 0 : UINT64_MAX - hit_count, file_index, record};
}

/// Retains the `max_report_rows` samples with the lowest keys.
template <class Key, class Sample>
struct Samples {
  using List = std::vector<std::pair<Key, Sample>>;

  bool would_retain(const Key& key) const {
    return by_key.size() < max_report_rows || key < by_key.rbegin()->first;
  }

  void insert(const Key& key, Sample sample) {
    by_key.emplace(key, std::move(sample));
    if (by_key.size() > max_report_rows) by_key.erase(std::prev(by_key.end()));
  }

  void merge(const List& others) {
    for (const auto& [key, sample] : others) {
      if (would_retain(key)) insert(key, sample);
    }
  }

  List to_list() const { return {by_key.begin(), by_key.end()}; }

  std::map<Key, Sample> by_key;
};

using HitSamples = Samples<HitId, HitSample>;
using VerdictSamples = Samples<VerdictRank, VerdictSample>;

/// The merged statistics of all reducers.
struct ScreenStatistics {
  struct Partial {
    /// A term's id and name, its hits, and the documents that it flags.
    std::vector<std::tuple<std::uint32_t, std::string, TermStats>> terms;
    std::vector<std::pair<std::string, std::uint64_t>> category_hits;
    HitSamples::List hit_samples;
    VerdictSamples::List verdict_samples;
  };

  void merge(const Partial& partial);

  TermTotals hits_by_term{max_report_rows};
  TermTotals documents_by_term{max_report_rows};
  std::unordered_map<std::string, std::uint64_t> hit_counts_by_category;
  HitSamples hit_samples;
  VerdictSamples verdict_samples;
};

/// Collects the statistics of one reducer.
class StatisticsCollector {
 public:
  /// Reserves the memory that ScreenStatistics needs if every term and category has a hit.
  StatisticsCollector(TaskContext& context, const Phrases& phrases);

  void add_document(const DocumentTerms& terms);

  /// Sends everything that has not been sent yet.
  void finish();

  HitSamples hit_samples;
  VerdictSamples verdict_samples;

 private:
  void flush_term_counts();

  TaskContext context_;
  const Phrases* phrases_;
  std::unordered_map<std::uint32_t, TermStats> stats_by_term_id_;
};

}  // namespace millrace::jobs

template <>
struct millrace::Codec<millrace::jobs::HitSample>
    : Fields<&jobs::HitSample::document, &jobs::HitSample::line, &jobs::HitSample::column,
             &jobs::HitSample::term, &jobs::HitSample::category, &jobs::HitSample::before,
             &jobs::HitSample::match, &jobs::HitSample::after, &jobs::HitSample::is_loose,
             &jobs::HitSample::replacement> {};

template <>
struct millrace::Codec<millrace::jobs::VerdictSample>
    : Fields<&jobs::VerdictSample::document, &jobs::VerdictSample::status,
             &jobs::VerdictSample::hit_count, &jobs::VerdictSample::terms,
             &jobs::VerdictSample::categories, &jobs::VerdictSample::kept_values> {};

template <>
struct millrace::Codec<millrace::jobs::ScreenStatistics::Partial>
    : Fields<&jobs::ScreenStatistics::Partial::terms,
             &jobs::ScreenStatistics::Partial::category_hits,
             &jobs::ScreenStatistics::Partial::hit_samples,
             &jobs::ScreenStatistics::Partial::verdict_samples> {};

namespace millrace::jobs {

inline constexpr Accumulator<ScreenStatistics::Partial> screen_statistics_accumulator(
    "screen.statistics");

}  // namespace millrace::jobs
