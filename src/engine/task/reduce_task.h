#pragma once

#include "engine/task/job_state.h"

namespace millrace {

/// Runs one of the stage's reducers on `pairs`: all or a range of the keys of `partition`.
void run_reduce_task(JobState& job, const detail::Stage& stage, unsigned partition,
                     detail::PairCursor& pairs, detail::Sink& sink);

}  // namespace millrace
