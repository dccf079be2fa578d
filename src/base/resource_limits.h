#pragma once

#include <cstdint>
#include <string>

namespace millrace {

/// What this process may use, given its affinity, resource limits and control groups.
struct ResourceLimits {
  unsigned cpus = 1;
  std::uint64_t memory = 0;

  /// `root` is prepended to /proc and /sys, so that tests can supply their own files.
  static ResourceLimits detect(const std::string& root = "");
};

}  // namespace millrace
