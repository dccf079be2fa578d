// The assignment of splits to Hadoop's map tasks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <millrace/detail/job_spec.h>
#include <millrace/options.h>

#include "engine/input/splits.h"

namespace millrace::hadoop {

/// Where a block of a file ends, and the machines that have a copy.
struct StoredBlock {
  std::uint64_t end = 0;
  std::vector<std::string> hosts;
};

struct MapTask {
  std::string host;                 ///< The host that stores all its splits, or empty if unknown.
  std::vector<std::size_t> splits;  ///< Their indexes, ascending.
  std::uint64_t bytes = 0;
};

/// Uses the splits of a local run, so that the results are equal. Starting a container takes as
/// long as mapping a gigabyte, so one task gets many splits that are stored on the same host.
std::vector<MapTask> plan_map_tasks(
    std::span<const Split> splits, const Options& options,
    const std::function<std::vector<StoredBlock>(const InputFile&)>& locate);

/// Returns the number of input bytes in `split`.
std::uint64_t get_split_size(const Split& split);

}  // namespace millrace::hadoop
