#pragma once

#include <span>

#include <millrace/report.h>

#include "engine/input/input_file.h"
#include "engine/output/destination.h"
#include "engine/task/job_state.h"
#include "runner/job_plan.h"

namespace millrace {

/// Runs every stage of a job on this machine's threads, and writes all parts to `destination`
/// without committing it. Fills in the report's threads and times.
void run_local_job(JobState& job, const JobPlan& plan, std::span<const InputFile> inputs,
                   Destination& destination, Report& report);

}  // namespace millrace
