#pragma once

#include <millrace/detail/job_spec.h>
#include <millrace/options.h>

#include "io/file_system.h"

namespace millrace {

/// Applies defaults to `options`, resolves the job's reducers, and validates both. `has_callback`
/// says that the results go to a callback.
void prepare_job(FileSystem& files, detail::JobSpec& job, Options& options, bool has_callback);

}  // namespace millrace
