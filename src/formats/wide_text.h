#pragma once

#include <string_view>

#include "io/charset/encoding.h"

namespace millrace {

/// Whether `sample`, the start of a file, has the byte patterns of UTF-16 or UTF-32.
///
/// Chinese or Japanese with no space or line end has no NUL byte, and resembles Shift JIS. It is
/// detected only if it has U+3002 or U+FF0C, or if `is_expected_utf8` rules such encodings out.
bool appears_to_be_wide_text(std::string_view sample, bool is_expected_utf8);

/// Whether `sample` is frequent CJK characters as UTF-16, and is less plausible as `encoding`.
bool appears_to_be_cjk_utf16(std::string_view sample, const Encoding& encoding);

}  // namespace millrace
