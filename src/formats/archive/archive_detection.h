#pragma once

#include <string_view>

namespace millrace {

/// Returns the name of the archive format that `prefix` starts, such as "zip", or an empty view.
std::string_view detect_archive(std::string_view prefix);

}  // namespace millrace
