#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <stop_token>
#include <vector>

#include "engine/shuffle/collector.h"
#include "engine/shuffle/run.h"
#include "engine/task/job_state.h"

namespace millrace {

/// The sorted runs of one stage, limited to the fan-in of a single merge. Thread-safe.
class SortedRuns {
 public:
  SortedRuns(JobState& job, const detail::Stage& stage, std::stop_token stop);

  /// Makes a run of the pairs that `produce` visits, through the combiner if `combine` is set.
  /// Returns how many pairs the run has.
  std::uint64_t add(bool combine, const std::function<void(const Collector::Visit&)>& produce);

  /// Whether a mapping thread should pause to call `merge_smallest_runs`.
  bool exceeds_max_fan_in();

  /// Merges the smallest runs into one, unless one merge can already read them all.
  /// Returns whether it did. It takes the budget's `merge` of memory.
  bool merge_smallest_runs();

  /// Requires that no thread is adding or merging.
  std::span<const Run> all() const { return runs_; }

 private:
  std::vector<Run> pop_merge_group();

  JobState& job_;
  const detail::Stage& stage_;
  std::stop_token stop_;
  std::size_t max_fan_in_;

  std::mutex mutex_;
  std::vector<Run> runs_;
};

}  // namespace millrace
