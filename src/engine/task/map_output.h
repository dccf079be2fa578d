#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>

#include "engine/shuffle/aggregation_hash_table.h"
#include "engine/shuffle/collector.h"
#include "engine/shuffle/hash_merge.h"
#include "engine/task/sorted_runs.h"
#include "engine/task/task.h"

namespace millrace {

/// Collects the map output of one thread, and adds a sorted run to `runs` whenever its share of
/// memory is full.
class MapOutput final : public detail::Sink {
 public:
  MapOutput(JobState& job, const detail::Stage& stage, unsigned partitions, SortedRuns& runs,
            std::stop_token stop);

  void write_batch(std::string_view pairs) override;
  void aggregate(std::span<const PackedKey> keys, const char* values) override;
  void aggregate_tokens(const TokenBatch& tokens) override;

  /// Writes hash-partitioned runs instead of sorted ones, while they fit in memory. The stage must
  /// have an aggregator and one partition.
  void avoid_sorting() { hash_runs_.emplace(job_.runs, *stage_.aggregator); }

  /// Requires `avoid_sorting`.
  const HashRuns& get_hash_runs() const { return *hash_runs_; }

  /// Reverts `avoid_sorting`, and collects the pairs of the hash-partitioned runs again.
  void require_sorting();

  detail::Aggregator& aggregator() { return *aggregator_; }

  /// Writes the collected pairs as a run, and frees their memory.
  void drain();

  /// Cleans up the job's partitioner and combiner, and commits the counters.
  void finish();

 private:
  template <class TryAdd>
  void add(const TryAdd& try_add);
  void check_batch_size(std::size_t bytes) const;
  void spill();
  unsigned partition_of(std::string_view key);

  JobState& job_;
  const detail::Stage& stage_;
  unsigned partitions_;
  SortedRuns& runs_;
  std::stop_token stop_;

  Task task_;
  std::unique_ptr<detail::PartitionerInstance> partitioner_;
  std::unique_ptr<detail::Aggregator> aggregator_;
  std::unique_ptr<Collector> collector_;
  AggregationHashTable* table_ = nullptr;  ///< `collector_`, if that is a hash table.
  std::optional<HashRuns> hash_runs_;
  LongPairs long_pairs_;
  bool has_unsorted_pairs_ = false;
  std::uint64_t combined_record_count_ = 0;  ///< The number of pairs written to runs.
};

}  // namespace millrace
