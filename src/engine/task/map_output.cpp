#include "engine/task/map_output.h"

#include <stdexcept>
#include <utility>

#include "base/messages.h"
#include "base/numbers.h"
#include "engine/shuffle/sort_buffer.h"
#include "engine/task/counter_names.h"

namespace millrace {

MapOutput::MapOutput(JobState& job, const detail::Stage& stage, unsigned partitions,
                     SortedRuns& runs, std::stop_token stop)
    : Sink(stage.aggregator ? Form::aggregated : Form::pairs),
      job_(job),
      stage_(stage),
      partitions_(partitions),
      runs_(runs),
      stop_(std::move(stop)),
      task_(job) {
  try {
    if (partitions > 1) partitioner_ = stage.start_partitioner(task_);
    if (stage.aggregator) aggregator_ = stage.aggregator->start(task_);
  } catch (...) {
    rethrow_with_context("the partitioner or combiner failed in setup");
  }
}

template <class TryAdd>
void MapOutput::add(const TryAdd& try_add) {
  const bool should_flush = table_ != nullptr && table_->should_flush_early();
  if (collector_ && !should_flush && try_add()) return;
  spill();
  if (runs_.exceeds_max_fan_in()) {
    drain();
    runs_.merge_smallest_runs();
  }
  if (!collector_) {
    // Sized on first use, after side data loaded in `setup` has been reserved.
    const std::size_t capacity = job_.budget.get_collector_bytes(!job_.is_first(stage_));
    if (stage_.aggregator) {
      auto table =
          std::make_unique<AggregationHashTable>(capacity, *stage_.aggregator, *aggregator_);
      // Small hash-partitioned runs cost no more to merge, so a smaller table saves memory.
      if (hash_runs_) table->set_flush_threshold(6 * mib);
      table_ = table.get();
      collector_ = std::move(table);
    } else {
      collector_ = std::make_unique<SortBuffer>(capacity);
    }
  }
  if (!try_add()) throw std::logic_error("an empty collector cannot hold one batch");
  has_unsorted_pairs_ = true;
}

void MapOutput::check_batch_size(std::size_t bytes) const {
  // Only a batch's last pair can make it this large. The slack covers the other pairs and a value.
  const std::size_t limit = job_.budget.record_limit();
  if (bytes > limit + 2 * batch_bytes) {
    fail(Error::Kind::limit, "it wrote a pair of {}, over {}", format_size(bytes),
         describe_record_limit(limit));
  }
}

void MapOutput::write_batch(std::string_view pairs) {
  check_batch_size(pairs.size());
  add([&] { return collector_->try_add(pairs); });
}

void MapOutput::aggregate(std::span<const PackedKey> keys, const char* values) {
  add([&] { return table_->try_aggregate(keys, values); });
}

void MapOutput::aggregate_tokens(const TokenBatch& tokens) {
  add([&] { return table_->try_aggregate_short(tokens, long_pairs_); });
  for (auto pairs = long_pairs_.get_filled(); !pairs.empty();) {
    std::size_t count = 0;
    std::size_t bytes = 0;
    while (count < pairs.size() && bytes < batch_bytes) bytes += pairs[count++].key.size();
    check_batch_size(bytes);
    add([&] { return table_->try_aggregate_long(pairs.first(count)); });
    pairs = pairs.subspan(count);
  }
}

void MapOutput::require_sorting() {
  const auto hash_runs = std::exchange(hash_runs_, std::nullopt);
  if (!hash_runs) return;
  try {
    hash_runs->for_each_batch([&](const TokenBatch& tokens) { aggregate_tokens(tokens); });
  } catch (...) {
    rethrow_with_context("the combiner failed");
  }
}

unsigned MapOutput::partition_of(std::string_view key) {
  try {
    const unsigned partition = partitioner_->partition(key, partitions_);
    if (partition < partitions_) return partition;
    fail(Error::Kind::job_code, "it returned partition {}, outside the range 0 to {}",
         static_cast<int>(partition), partitions_ - 1);
  } catch (...) {
    rethrow_with_context("the partitioner failed");
  }
}

void MapOutput::spill() {
  if (!std::exchange(has_unsorted_pairs_, false)) return;
  if (hash_runs_ && hash_runs_->try_add(*table_)) return;
  const Partitioning partitioning{partitions_,
                                  [this](std::string_view key) { return partition_of(key); }};
  combined_record_count_ += runs_.add(
      stage_.combiner && !stage_.aggregator,
      [&](const Collector::Visit& visit) { collector_->drain(partitioning, stop_, visit); });
}

void MapOutput::drain() {
  spill();
  collector_.reset();
  table_ = nullptr;
}

void MapOutput::finish() {
  try {
    if (partitioner_) partitioner_->finish();
    if (aggregator_) aggregator_->finish();
  } catch (...) {
    rethrow_with_context("the partitioner or combiner failed in cleanup");
  }
  if (job_.is_first(stage_)) {
    if (hash_runs_) combined_record_count_ += hash_runs_->record_count();
    task_.counter(counters::combine_input_records) += stage_.combiner ? record_count : 0;
    task_.counter(counters::combine_output_records) += stage_.combiner ? combined_record_count_ : 0;
    task_.counter(counters::reduce_input_records) += combined_record_count_;
  }
  task_.commit();
}

}  // namespace millrace
