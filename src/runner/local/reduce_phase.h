#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/workers.h"
#include "engine/task/map_output.h"
#include "engine/task/sorted_runs.h"
#include "runner/local/consumer.h"

namespace millrace {

/// One stage's shuffle on this machine: collects map output from every worker, then reduces it.
class LocalShuffle final : public Consumer {
 public:
  LocalShuffle(JobState& job, const detail::Stage& stage, unsigned partition_count,
               Workers& workers, Consumer& output);

  bool is_ordered() const override { return false; }
  void accept(std::size_t segment_index, std::size_t task_id, unsigned worker,
              const Producer& produce) override;

  void reduce();

  /// Thread-safe.
  Progress progress() const;

 private:
  bool is_order_unused() const;
  bool try_reduce_unsorted();
  void sort();
  void reduce_sorted();
  MapOutput& get_map_output(unsigned worker);

  JobState& job_;
  const detail::Stage& stage_;
  Workers& workers_;
  Consumer& output_;
  unsigned partitions_;
  SortedRuns runs_;
  std::vector<std::unique_ptr<MapOutput>> map_outputs_;  ///< By worker, created on first use.

  std::atomic<std::uint64_t> bytes_reduced_ = 0;
  std::atomic<std::uint64_t> bytes_to_reduce_ = 0;
};

}  // namespace millrace
