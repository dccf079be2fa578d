#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include <millrace/detail/job_spec.h>
#include <millrace/options.h>

#include "engine/task/job_state.h"

namespace millrace {

/// The steps that one task runs without a shuffle between them: the mapper of stage 0 or the
/// reducer of `first_stage`, then the mappers of the following stages up to `last_stage`.
struct Pipeline {
  std::size_t first_stage = 0;
  std::size_t last_stage = 0;
  std::optional<unsigned> partition_count;  ///< Of the shuffle that follows. None for the results.
};

/// A job's pipelines, for both runners. The first reads the inputs, each later one reduces the
/// shuffle before it, and the last writes the results.
using JobPlan = std::vector<Pipeline>;

/// `job` and `options` have been through `prepare_job`.
JobPlan make_job_plan(const detail::JobSpec& job, const Options& options, Options::Engine engine);

/// Writes a task's pairs to the sink that it is given.
using Producer = std::function<void(detail::Sink&)>;

/// Passes the pairs of the pipeline's first step, `produce`, through its later mappers to `sink`.
void run_pipeline(JobState& job, Pipeline pipeline, std::size_t task_id, const Producer& produce,
                  detail::Sink& sink);

}  // namespace millrace
