#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include <millrace/options.h>

#include "base/stopwatch.h"

namespace millrace {

/// Such as "map 43%  1.2 GiB of 2.8 GiB  950 MiB/s  2 s left", after `seconds` in that phase.
std::string describe_progress(const Progress& progress, double seconds);

/// Standard error, where one line of progress is redrawn below any messages. Thread-safe.
class StatusLine {
 public:
  /// Draws nothing in a job's first 0.5 s, so that short jobs print no progress.
  void show(const Progress& progress);

  /// Erases the progress line, and disables it.
  void stop();

  /// Prints a line, with its control characters escaped.
  void print(std::string_view message);

 private:
  void erase();

  std::mutex mutex_;
  Stopwatch job_;
  Stopwatch phase_time_;
  Progress last_;
  bool is_drawn_ = false;
  bool is_stopped_ = false;
};

}  // namespace millrace
