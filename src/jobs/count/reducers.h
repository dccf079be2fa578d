#pragma once

#include <cstdint>
#include <string_view>

#include <millrace/reducer.h>

#include "jobs/count/analyzer.h"
#include "jobs/count/mappers.h"
#include "jobs/count/rows.h"
#include "jobs/count/settings.h"
#include "jobs/count/statistics.h"

namespace millrace::jobs {

inline TermStats sum_values(Values<std::string_view, std::uint64_t>& counts) {
  TermStats total;
  for (const std::uint64_t count : counts) total.count += count;
  return total;
}

inline TermStats sum_values(Values<TermInDocument, TermStats>& values) {
  TermStats total;
  DocumentId previous = counted_document;  // This id sorts first.
  for (const TermStats stats : values) {
    total += stats;
    const DocumentId document = values.order();
    if (document != previous) ++total.document_count;
    previous = document;
  }
  return total;
}

/// Sums the values of mapper M, and writes the terms that pass the filters to an Output of rows.h.
template <class M, class Output>
class TermStatsReducer
    : public Reducer<typename M::Key, typename M::Value, std::string_view, typename Output::Value> {
 public:
  static constexpr bool independent_keys = true;

  void setup(TaskContext& context) {
    const Config& config = context.config();
    if (config.integer(count_settings::ngram, 1) == 1) analyzer_ = &Analyzer::get_shared(context);
    min_count_ = config.integer(count_settings::min_count, 1);
    is_grouped_ = config.flag(count_settings::is_grouped);
    statistics_ = CountStatistics(config.flag(count_settings::has_report));
    output_.setup(config);
  }

  void reduce(std::string_view key, typename TermStatsReducer::Values& values,
              typename TermStatsReducer::Context& context) {
    const auto [group, term] = is_grouped_ ? decoder_.read<GroupedTerm>(key) : GroupedTerm({}, key);
    if (analyzer_ != nullptr && !analyzer_->accepts(term)) return;
    const TermStats stats = sum_values(values);
    const bool in_results = stats.count >= min_count_;
    statistics_.add_word(term, stats, in_results);
    if (in_results) output_.write(key, {term, stats.count, stats.document_count, group}, context);
  }

  void cleanup(TaskContext& context) const {
    if (statistics_.distinct_count == 0) return;
    count_statistics_accumulator.add(context, statistics_.to_partial());
  }

 private:
  const Analyzer* analyzer_ = nullptr;  ///< Null for n-grams, whose words the mapper filtered.
  std::uint64_t min_count_ = 1;
  bool is_grouped_ = false;
  Decoder decoder_;
  CountStatistics statistics_;
  Output output_;
};

}  // namespace millrace::jobs
