#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace millrace::simd {

/// Implements `find_json_delimiter`. Returns nothing if it first meets a slash or a backslash
/// outside all strings, as in a comment.
std::optional<std::size_t> try_find_json_delimiter(std::string_view json, std::size_t begin,
                                                   char delimiter, char alternative);

}  // namespace millrace::simd
