#pragma once

#include <cstddef>

#include <millrace/document.h>

namespace millrace::simd {

/// Copies `text` to `out` with ASCII letters in lower case, up to the first character that folding
/// may change in another way.
/// Returns the number of bytes copied, and may overwrite 64 bytes after them.
std::size_t copy_simple_prefix(PaddedView text, bool is_loose, char* out);

}  // namespace millrace::simd
