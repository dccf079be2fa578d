#pragma once

#include <millrace/count.h>

#include "jobs/count/statistics.h"
#include "jobs/report/page.h"

namespace millrace::jobs {

/// Both arguments must outlive the job.
ReportPage make_count_page(const CountOptions& options, const CountStatistics& statistics);

}  // namespace millrace::jobs
