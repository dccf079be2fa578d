#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <millrace/options.h>

#include "engine/input/input_file.h"
#include "engine/input/skip_policy.h"
#include "io/file_system.h"

namespace millrace {

struct Listing {
  std::vector<InputFile> files;
  std::map<SkipReason, std::uint64_t> skip_counts;
  std::vector<std::string> warnings;      ///< Skipped paths that a user might expect to be read.
  std::vector<std::string> unread_paths;  ///< Those of them whose text is left unread.
};

/// Expands the globs and directories of `options.inputs` in a deterministic order, and chooses each
/// file's format. Fails on a missing or unreadable input, and on an output that would become an
/// input. Stays within `memory` bytes, unless that is 0.
Listing list_inputs(FileSystem& files, const Options& options, std::uint64_t memory = 0,
                    std::span<const std::string> output_paths = {});

}  // namespace millrace
