#pragma once

#include <millrace/screen.h>

#include "jobs/report/page.h"
#include "jobs/screen/statistics.h"

namespace millrace::jobs {

/// Both arguments must outlive the job.
ReportPage make_screen_page(const ScreenOptions& options, const ScreenStatistics& statistics);

}  // namespace millrace::jobs
