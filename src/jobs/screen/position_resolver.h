#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/job.h>
#include <millrace/screen.h>

#include "jobs/screen/position_delta.h"
#include "jobs/screen/statistics.h"
#include "jobs/screen/verdict.h"

namespace millrace::jobs {

/// Sums a document's PositionDeltas into absolute positions. It also counts the flagged documents,
/// and collects the statistics for a report, if one was requested.
class PositionResolver {
 public:
  void setup(TaskContext& context);

  void cleanup() {
    if (collector_) collector_->finish();
  }

  /// Calls `on_hit` with each hit's delta, and returns the number of hits.
  template <class Callback>
  std::uint64_t for_each_hit(const DocumentKey& document, Values<DeltaKey, DeltaBatch>& batches,
                             const Callback& on_hit) {
    start_document(document);
    for (const DeltaBatch batch : batches) {
      for (decoder_.bytes = batch; !decoder_.bytes.empty(); decoder_.scratch.clear()) {
        const PositionDelta delta = Codec<PositionDelta>::decode(decoder_, false);
        position_ = delta.apply_to(position_);
        if (delta.kind < PositionDelta::strict_hit) {
          describe_document(delta);
          continue;
        }
        if (counts_terms_) collect_hit(delta);
        ++hit_count_;
        on_hit(delta);
      }
    }
    finish_document();
    return hit_count_;
  }

  /// Returns the row of the hit that `on_hit` is called with. It is valid until the next call.
  HitRow make_hit_row(const PositionDelta& hit);

  /// Returns the row of the document after `for_each_hit`. It is valid until the next call.
  VerdictRow make_verdict_row();

  const Phrases& phrases() const { return *phrases_; }
  std::string_view document_name() const { return document_name_; }
  SourcePosition position() const { return position_; }
  std::vector<std::string_view> get_kept_values() const {
    return {kept_values_.begin(), kept_values_.end()};
  }

 private:
  void start_document(const DocumentKey& document);
  void describe_document(const PositionDelta& delta);
  void collect_hit(const PositionDelta& hit);
  void finish_document();

  const Phrases* phrases_ = nullptr;
  std::optional<StatisticsCollector> collector_;
  bool counts_terms_ = false;
  Counter flagged_counter_;
  Decoder decoder_;

  DocumentKey document_;
  std::string document_name_;
  std::vector<std::string> kept_values_;
  std::string_view status_;  ///< Empty until the document's name is known.
  SourcePosition position_;
  std::uint64_t hit_count_ = 0;
  DocumentTerms terms_;
  std::string joined_terms_;
  std::string joined_categories_;
};

}  // namespace millrace::jobs
