#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <millrace/detail/export.h>
#include <millrace/error.h>

namespace millrace {

using Counters = std::map<std::string, std::uint64_t, std::less<>>;

/// The outcome, counters and times of a job.
struct Report {
  /// The named counter, or 0. Built-in ones have Hadoop's names, such as "Map input records".
  std::uint64_t counter(std::string_view counter_name) const {
    const auto found = counters.find(counter_name);
    return found == counters.end() ? 0 : found->second;
  }

  std::string name;
  bool succeeded = false;
  Counters counters;
  std::vector<std::string> skipped;  ///< Inputs that were skipped with a warning, and why.

  std::string shuffle;       ///< "fold" (hash aggregation), "sort", or "none" if map-only.
  std::string tracking_url;  ///< Hadoop's page for the job, if it ran on a cluster.
  unsigned threads = 0;
  double seconds = 0;
  double map_seconds = 0;
  double reduce_seconds = 0;  ///< With the sort and the merge.
};

/// What `run` throws, so that a failure cannot pass unnoticed.
class MILLRACE_API JobFailed : public Error {
 public:
  JobFailed(const Error& cause, Report report)
      : Error(cause), report_(std::make_shared<Report>(std::move(report))) {}

  const Report& report() const noexcept { return *report_; }

 private:
  std::shared_ptr<const Report> report_;
};

}  // namespace millrace
