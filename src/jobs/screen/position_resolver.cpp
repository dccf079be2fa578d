#include "jobs/screen/position_resolver.h"

#include "jobs/screen/listed_phrases.h"
#include "jobs/screen/schema.h"
#include "jobs/screen/settings.h"

namespace millrace::jobs {

void PositionResolver::setup(TaskContext& context) {
  const Config& config = context.config();
  phrases_ = &get_listed_phrases(context);
  if (config.flag(screen_settings::has_report)) collector_.emplace(context, *phrases_);
  counts_terms_ = collector_ || screen_settings::get_by(config) == ScreenOptions::By::verdict;
  flagged_counter_ = context.counter(screen_counters::flagged_documents);
  kept_values_.resize(get_kept_field_count(config));
}

HitRow PositionResolver::make_hit_row(const PositionDelta& hit) {
  return {.document = document_name_,
          .file_index = document_.first,
          .record = document_.second,
          .line = position_.line,
          .column = position_.column,
          .term = phrases_->term(hit.index),
          .category = join_categories(*phrases_, hit.index, joined_categories_),
          .context = hit.text,
          .match_begin = hit.match_begin,
          .match_end = hit.match_end,
          .is_loose = hit.kind == PositionDelta::loose_hit,
          .replacement = phrases_->replacement(hit.index),
          .kept_values = get_kept_values()};
}

VerdictRow PositionResolver::make_verdict_row() {
  joined_terms_ = terms_.format_terms(*phrases_);
  joined_categories_ = terms_.format_categories(*phrases_);
  return {.document = document_name_,
          .status = status_,
          .hit_count = hit_count_,
          .terms = joined_terms_,
          .categories = joined_categories_,
          .kept_values = get_kept_values()};
}

void PositionResolver::start_document(const DocumentKey& document) {
  document_ = document;
  for (std::string& value : kept_values_) value.clear();
  status_ = {};
  position_ = {};
  hit_count_ = 0;
  terms_.clear();
}

void PositionResolver::describe_document(const PositionDelta& delta) {
  if (delta.kind == PositionDelta::kept_value) kept_values_.at(delta.index) = delta.text;
  if (delta.kind != PositionDelta::document_name && delta.kind != PositionDelta::unread_name)
    return;
  document_name_ = delta.text;
  status_ = delta.kind == PositionDelta::unread_name ? "unread" : "clean";
}

void PositionResolver::collect_hit(const PositionDelta& hit) {
  terms_.add_hit(hit.index);
  const HitId id{document_.first, document_.second, hit_count_};
  if (collector_ && collector_->hit_samples.would_retain(id)) {
    collector_->hit_samples.insert(id, HitSample::from_row(make_hit_row(hit)));
  }
}

void PositionResolver::finish_document() {
  if (hit_count_ != 0) {
    status_ = "flagged";
    ++flagged_counter_;
    terms_.finish();
  }
  if (!collector_ || status_.empty()) return;
  collector_->add_document(terms_);
  const VerdictRank rank = rank_verdict(status_, hit_count_, document_.first, document_.second);
  if (collector_->verdict_samples.would_retain(rank)) {
    collector_->verdict_samples.insert(rank, VerdictSample::from_row(make_verdict_row()));
  }
}

}  // namespace millrace::jobs
