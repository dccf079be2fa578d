#pragma once

#include "text/word_list/list_file.h"
#include "text/word_list/table_layout.h"

namespace millrace {

/// Throws Error(input) if patterns seem to include a category, a comment, or the delimiters of a
/// string or regex literal. Such a pattern is valid, but matches nothing that its author expects.
void validate_pattern_list(const ListFile& list, const TableLayout& layout);

}  // namespace millrace
