#include "runner/job_plan.h"

#include <string_view>

#include "base/numbers.h"
#include "engine/output/part_file.h"
#include "engine/task/map_task.h"

namespace millrace {
namespace {

/// The reducer count of a stage whose partitions cannot be observed in the results. One machine
/// needs only one, since its workers share a partition by key ranges.
unsigned get_inner_reducer_count(const Options& options, Options::Engine engine) {
  constexpr std::string_view key = "millrace.inner.reducers";
  if (engine == Options::Engine::local) return 1;
  const auto value = options.settings.find(key);
  return value ? parse_count(key, *value, 1, max_reducer_count) : options.reducers.value_or(1);
}

}  // namespace

JobPlan make_job_plan(const detail::JobSpec& job, const Options& options, Options::Engine engine) {
  JobPlan plan(1);
  for (std::size_t index = 0; index < job.stages.size(); ++index) {
    plan.back().last_stage = index;
    if (job.stages[index].reducer) plan.push_back({index, index, std::nullopt});
  }
  for (std::size_t index = 0; index + 1 < plan.size(); ++index) {
    const detail::Stage& stage = job.stages[plan[index].last_stage];
    const bool is_inner = index + 2 < plan.size() && stage.reducer->independent_keys;
    plan[index].partition_count = stage.reducers.value_or(
        is_inner ? get_inner_reducer_count(options, engine) : options.reducers.value_or(1));
  }
  return plan;
}

void run_pipeline(JobState& job, Pipeline pipeline, std::size_t task_id, const Producer& produce,
                  detail::Sink& sink) {
  if (pipeline.last_stage == pipeline.first_stage) return produce(sink);
  const detail::Stage& stage = job.spec.stages[pipeline.last_stage--];
  const auto run_earlier_steps = [&](detail::Sink& feed) {
    run_pipeline(job, pipeline, task_id, produce, feed);
  };
  run_chained_map_task(job, stage, task_id, run_earlier_steps, sink);
}

}  // namespace millrace
