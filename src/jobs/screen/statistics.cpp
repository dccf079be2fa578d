#include "jobs/screen/statistics.h"

#include <unordered_set>

#include "jobs/excerpt.h"

namespace millrace::jobs {
namespace {

/// Reserves the memory of ScreenStatistics' totals by term and by category, and returns its
/// size. The temporary set of categories is smaller than that map, so the reservation covers it.
std::size_t reserve_statistics_memory(TaskContext& context, const Phrases& phrases) {
  constexpr std::size_t bytes_per_map_entry = 112;
  std::size_t reserved_bytes = 2 * phrases.size() * TermTotals::bytes_per_term;
  context.reserve_memory("the report", reserved_bytes);
  std::unordered_set<std::string_view> categories;
  for (std::uint32_t term_id = 0; term_id < phrases.size(); ++term_id) {
    for (const std::string& category : phrases.categories(term_id)) {
      if (!categories.insert(category).second) continue;
      reserved_bytes += bytes_per_map_entry + category.size();
      context.reserve_memory("the report", reserved_bytes);
    }
  }
  return reserved_bytes;
}

}  // namespace

HitSample HitSample::from_row(const HitRow& row) {
  return {
      .document = make_excerpt(row.document),
      .line = row.line,
      .column = row.column,
      .term = make_excerpt(row.term),
      .category = make_excerpt(row.category),
      .before = make_suffix_excerpt(row.context.substr(0, row.match_begin)),
      .match = std::string(row.context.substr(row.match_begin, row.match_end - row.match_begin)),
      .after = make_excerpt(row.context.substr(row.match_end)),
      .is_loose = row.is_loose,
      .replacement = make_excerpt(row.replacement)};
}

VerdictSample VerdictSample::from_row(const VerdictRow& row) {
  std::string kept_values;
  for (const std::string_view value : row.kept_values) {
    if (!value.empty())
      kept_values.append(kept_values.empty() ? "" : " · ").append(make_excerpt(value));
  }
  return {.document = make_excerpt(row.document),
          .status = std::string(row.status),
          .hit_count = row.hit_count,
          .terms = make_excerpt(row.terms),
          .categories = make_excerpt(row.categories),
          .kept_values = make_excerpt(kept_values)};
}

void ScreenStatistics::merge(const Partial& partial) {
  for (const auto& [term_id, name, stats] : partial.terms) {
    hits_by_term.add(term_id, name, stats.count);
    documents_by_term.add(term_id, name, stats.document_count);
  }
  for (const auto& [name, hit_count] : partial.category_hits) {
    hit_counts_by_category[name] += hit_count;
  }
  hit_samples.merge(partial.hit_samples);
  verdict_samples.merge(partial.verdict_samples);
}

StatisticsCollector::StatisticsCollector(TaskContext& context, const Phrases& phrases)
    : context_(context), phrases_(&phrases) {
  // As side data, the size is computed once per process.
  context.side_data<std::size_t>("the report",
                                 [&] { return reserve_statistics_memory(context, phrases); });
}

void StatisticsCollector::add_document(const DocumentTerms& terms) {
  constexpr std::size_t max_buffered_terms = 8192;
  for (const auto& [term_id, hit_count] : terms.get_entries()) {
    if (stats_by_term_id_.size() == max_buffered_terms) flush_term_counts();
    stats_by_term_id_[term_id] += {hit_count, 1};
  }
}

void StatisticsCollector::flush_term_counts() {
  constexpr std::size_t max_partial_bytes = 256 * 1024;
  ScreenStatistics::Partial partial;
  std::size_t partial_bytes = 0;
  const auto append_item = [&](auto& batch, std::size_t text_size, const auto&... members) {
    batch.emplace_back(members...);
    partial_bytes += sizeof(batch.back()) + text_size;
    if (partial_bytes < max_partial_bytes) return;
    screen_statistics_accumulator.add(context_, std::exchange(partial, {}));
    partial_bytes = 0;
  };
  for (const auto& [term_id, stats] : stats_by_term_id_) {
    const std::string term = make_excerpt(phrases_->term(term_id));
    append_item(partial.terms, term.size(), term_id, term, stats);
    for (const std::string& category : phrases_->categories(term_id)) {
      append_item(partial.category_hits, category.size(), category, stats.count);
    }
  }
  screen_statistics_accumulator.add(context_, partial);
  stats_by_term_id_.clear();
}

void StatisticsCollector::finish() {
  if (verdict_samples.by_key.empty()) return;
  flush_term_counts();
  ScreenStatistics::Partial partial;
  partial.hit_samples = hit_samples.to_list();
  partial.verdict_samples = verdict_samples.to_list();
  screen_statistics_accumulator.add(context_, partial);
}

}  // namespace millrace::jobs
