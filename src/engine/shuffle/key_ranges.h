#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/shuffle/run.h"

namespace millrace {

struct SizedRange {
  KeyRange keys;
  std::uint64_t bytes = 0;  ///< The approximate size of the run data in the range.
};

/// Splits the key space into consecutive ranges of about `bytes` each, estimated from the runs'
/// indexes. No boundary divides a group, and with `whole_partitions` none divides a partition.
std::vector<SizedRange> split_into_key_ranges(std::span<const Run> runs, std::uint64_t bytes,
                                              bool whole_partitions);

}  // namespace millrace
