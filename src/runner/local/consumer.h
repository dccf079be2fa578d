#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "engine/output/ordered_output.h"
#include "runner/job_plan.h"

namespace millrace {

/// Receives the output of a phase: a shuffle, a pipeline's later mappers, or the destination.
class Consumer {
 public:
  virtual ~Consumer() = default;

  /// If true, each segment is written by one task, and segments start in order.
  virtual bool is_ordered() const = 0;

  /// Declares the segments of a phase before it starts.
  virtual void set_segments(const std::vector<OutputSegment>& /*segments*/) {}

  /// Calls `produce` with the sink for a segment. Each worker calls it from its own thread.
  virtual void accept(std::size_t segment_index, std::size_t task_id, unsigned worker,
                      const Producer& produce) = 0;

  /// Each worker calls it once every segment has been started.
  virtual void run_writer_loop() {}
};

}  // namespace millrace
