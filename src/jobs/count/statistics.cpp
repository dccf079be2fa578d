#include "jobs/count/statistics.h"

#include <algorithm>

#include "jobs/excerpt.h"

namespace millrace::jobs {

void CountStatistics::add_to_report(std::string_view word, const TermStats& stats,
                                    bool in_results) {
  ++word_counts_by_frequency[stats.count];
  if (!in_results) return;
  word.size() <= max_word_size ? top_words.push(word, stats)
                               : top_words.push(make_excerpt(word, max_word_size), stats);
}

CountStatistics::Partial CountStatistics::to_partial() const {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> frequencies;
  frequencies.assign(word_counts_by_frequency.begin(), word_counts_by_frequency.end());
  return {total_count, distinct_count, std::move(frequencies), top_words.get_unsorted()};
}

void CountStatistics::merge(const Partial& partial) {
  const auto& [total, distinct, frequencies, entries] = partial;
  total_count += total;
  distinct_count += distinct;
  for (const auto& [frequency, word_count] : frequencies) {
    word_counts_by_frequency[frequency] += word_count;
  }
  for (const auto& [word, stats] : entries) top_words.push(word, stats);
}

}  // namespace millrace::jobs
