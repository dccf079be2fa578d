#pragma once

#include <functional>
#include <string_view>

#include <millrace/detail/job_spec.h>
#include <millrace/options.h>
#include <millrace/report.h>

#include "io/file_system.h"

namespace millrace {

/// `run` on any file system. Results are text unless `on_pairs` is set.
Report run_on(CommitFileSystem& files, detail::JobSpec job, Options options,
              const std::function<void(std::string_view pairs)>& on_pairs = {});

}  // namespace millrace
