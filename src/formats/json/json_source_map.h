#pragma once

#include <cstdint>
#include <string_view>

#include "formats/source_map.h"

namespace millrace {

/// Appends the segments of one token as it is written: a string with its quotes and well-formed
/// escapes, or a number or Boolean, which an edit turns into a string.
void append_json_segments(std::string_view token, std::uint64_t text_offset,
                          std::uint64_t source_offset, SourceMap& map);

}  // namespace millrace
