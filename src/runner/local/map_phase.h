#pragma once

#include <span>

#include "base/workers.h"
#include "engine/input/splits.h"
#include "engine/task/job_state.h"
#include "runner/local/consumer.h"

namespace millrace {

/// Maps every split into `output`, as one segment each.
void run_map_phase(JobState& job, std::span<const Split> splits, Workers& workers,
                   Consumer& output);

}  // namespace millrace
