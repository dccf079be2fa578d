// A task's sorted pairs pass through Hadoop's shuffle as one byte stream per partition, split into
// blocks. A block's label is its partition, source task and sequence number, so Hadoop's sort
// delivers one whole stream after another to a reducer, and never compares pairs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "engine/task/sorted_runs.h"

namespace millrace::hadoop {

struct LabelledBlock {
  std::string label;
  std::string bytes;
};

/// Merges `runs` into blocks. `source` is unique among the tasks of the Hadoop job.
void send_runs(JobState& job, SortedRuns& runs, std::size_t source, const std::stop_token& stop,
               const std::function<void(const LabelledBlock&)>& emit);

/// Adds a run for each stream among the blocks that `next` gives, in order of their labels.
void receive_runs(SortedRuns& runs, unsigned partition,
                  const std::function<std::optional<LabelledBlock>()>& next);

}  // namespace millrace::hadoop
