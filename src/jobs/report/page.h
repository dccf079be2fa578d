#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/job.h>

namespace millrace::jobs {

/// A self-contained HTML report.
struct ReportPage {
  std::string path;
  std::string_view script;         ///< The file in page/ that renders it.
  std::vector<std::string> flags;  ///< The options to show under the title, as on a command line.

  /// Returns the members of the JSON object that `script` reads. It is called after the last task.
  std::function<std::string(const Report&)> format_data;
};

/// Adds `page` to the job's side outputs, and wraps `options.on_warning` to record warnings for it.
/// The job fails before it reads any input if `page.path` holds anything but an earlier report.
void add_report_page(detail::JobSpec& job, Options& options, ReportPage page);

/// Returns users' text as a JSON string, truncated to keep the page small.
std::string format_page_string(std::string_view text);

}  // namespace millrace::jobs
