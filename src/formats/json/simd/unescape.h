#pragma once

#include <cstddef>

#include <millrace/document.h>

namespace millrace::simd {

/// Copies `json`, converting most escapes of three-byte characters, such as Chinese, to UTF-8.
/// simdjson would restart its vector loop for each one. `out` must hold `json` and its padding.
/// Returns the new size, or 0, without copying, if `json` has no `\u`.
std::size_t unescape_wide_characters(PaddedView json, char* out);

}  // namespace millrace::simd
