#pragma once

#include <cstddef>
#include <functional>

#include "engine/input/split_reader.h"
#include "engine/task/job_state.h"

namespace millrace {

/// Returns the first stage's mapper for `split`.
const detail::MapperSpec& mapper_for(const JobState& job, const Split& split);

/// Whether one task may read several small files. A mapper that carries state from line to line
/// relies on Hadoop's rule that a task reads one file, for example to skip a header.
bool may_batch_files(const detail::JobSpec& job);

/// Runs one mapper on the blocks that it can get from `input`. `block` is scratch space.
void run_map_task(JobState& job, const detail::MapperSpec& spec, std::size_t task_id,
                  SplitReader& input, Block& block, detail::Sink& sink);

/// Runs a later stage's mapper on all the pairs that `produce` writes to the sink it is given.
void run_chained_map_task(JobState& job, const detail::Stage& stage, std::size_t task_id,
                          const std::function<void(detail::Sink&)>& produce, detail::Sink& sink);

}  // namespace millrace
