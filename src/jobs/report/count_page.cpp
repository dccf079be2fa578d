#include "jobs/report/count_page.h"

#include <algorithm>
#include <utility>

#include <millrace/detail/strings.h>

#include "base/messages.h"

namespace millrace::embedded {
std::string_view count_js();
}

namespace millrace::jobs {
namespace {

std::string format_top_words(const CountStatistics& statistics, bool has_documents) {
  std::vector<std::string> rows;
  for (const auto& [word, stats] : statistics.top_words.get_sorted()) {
    rows.push_back(str_format("[{},{}{}]", format_page_string(word), stats.count,
                              has_documents ? str_format(",{}", stats.document_count) : ""));
  }
  return detail::join(rows, ",");
}

/// Formats the vertices of the rank-frequency curve, omitting ranks within 2% of the previous one.
std::string format_rank_points(const CountStatistics& statistics) {
  std::vector<std::string> points;
  std::uint64_t last_rank = 0;
  std::uint64_t min_next_rank = 1;
  for (const auto& [frequency, word_count] : statistics.word_counts_by_frequency) {
    for (const std::uint64_t rank : {last_rank + 1, last_rank + word_count}) {
      if (rank < min_next_rank) continue;
      points.push_back(str_format("[{},{}]", rank, frequency));
      min_next_rank = std::max(rank + 1, std::min(rank + rank / 50, statistics.distinct_count));
    }
    last_rank += word_count;
  }
  return detail::join(points, ",");
}

std::vector<std::string> describe_flags(const CountOptions& options) {
  const auto words = std::to_underlying(options.words.value_or(CountOptions::Words::whitespace));
  std::vector<std::string> flags{
      options.delimiter ? "--delimiter " + *options.delimiter
                        : str_format("--words {}", CountOptions::words_names.at(words))};
  if (options.ignore_case) flags.emplace_back("--ignore-case");
  for (const ListSource& list : options.dictionaries) flags.push_back("--dictionary " + list.path);
  for (const ListSource& list : options.stop_words) flags.push_back("--stop-words " + list.path);
  if (options.min_length > 1) flags.push_back(str_format("--min-length {}", options.min_length));
  if (options.min_count > 1) flags.push_back(str_format("--min-count {}", options.min_count));
  if (options.ngram > 1) flags.push_back(str_format("--ngram {}", options.ngram));
  return flags;
}

}  // namespace

ReportPage make_count_page(const CountOptions& options, const CountStatistics& statistics) {
  const auto format_data = [&](const Report& /*report*/) {
    const auto singletons = statistics.word_counts_by_frequency.find(1);
    return str_format(
        R"("ngram":{},"total":{},"distinct":{},"once":{},"rows":[{}],"ranks":[{}])", options.ngram,
        statistics.total_count, statistics.distinct_count,
        singletons == statistics.word_counts_by_frequency.end() ? 0 : singletons->second,
        format_top_words(statistics, options.documents), format_rank_points(statistics));
  };
  return {options.report, embedded::count_js(), describe_flags(options), format_data};
}

}  // namespace millrace::jobs
