#include "engine/task/reduce_task.h"

#include "base/messages.h"
#include "engine/task/counter_names.h"
#include "engine/task/task.h"
#include "engine/task/task_output.h"

namespace millrace {

void run_reduce_task(JobState& job, const detail::Stage& stage, unsigned partition,
                     detail::PairCursor& pairs, detail::Sink& sink) {
  Task task(job, partition);
  task.partition = partition;
  TaskOutput output(sink);
  try {
    stage.reducer->reduce(task, pairs, output);
    output.check();
  } catch (...) {
    const std::string position = task.describe_failed_key().value_or(
        task.group_count == 0 ? "before its first key" : "after its last key");
    rethrow_with_context(str_format("reduce task {} failed {}", partition, position));
  }
  if (job.is_first(stage)) task.counter(counters::reduce_input_groups) += task.group_count;
  if (job.is_last(stage)) task.counter(counters::reduce_output_records) += output.record_count;
  task.commit();
}

}  // namespace millrace
