#pragma once

#include <cstddef>
#include <string_view>

#include <millrace/phrases.h>

#include "text/pattern/syntax_tree.h"

namespace millrace::patterns {

/// Parses a pattern in RE2's syntax, and folds its characters. RE2 does not expose its own syntax
/// tree. Throws Error(input) if `pattern` is invalid or too large, or can match the empty string.
Node parse_pattern(std::string_view pattern, Phrases::Matching matching);

}  // namespace millrace::patterns
