#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <millrace/options.h>

#include "engine/input/input_file.h"

namespace millrace {

/// The input of one map task: part of a file, or several small files of one operand.
using Split = std::vector<FileRange>;

/// The memory that each split needs in the split list and in the scheduler, beyond its ranges.
inline constexpr std::size_t split_overhead_bytes = 2 * sizeof(Split) + 48;

/// Throws before it allocates a list that would not fit `options.memory`.
std::vector<Split> plan_splits(std::span<const InputFile> files, const Options& options,
                               bool batch_small_files);

}  // namespace millrace
