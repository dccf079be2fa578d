#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_system.h"

namespace millrace {

/// Calls `on_pattern` with each alternative of the `{a,b}` groups in `pattern`. Throws if there are
/// more than 100,000.
void expand_braces(std::string_view pattern,
                   const std::function<void(std::string_view)>& on_pattern);

/// Implements FileSystem::glob. glob(3) cannot bound its memory, and omits paths that it cannot
/// stat.
std::vector<std::string> glob_local_paths(const std::string& pattern, const GlobOptions& options);

}  // namespace millrace
