#pragma once

#include <string>
#include <vector>

#include "text/word_list/list_file.h"
#include "text/word_list/table_layout.h"

namespace millrace {

/// Calls `on_entry` with each entry of a text, CSV or TSV list: skips the header, the title and
/// comments, and splits cells at the delimiters. Returns a warning for each title row.
std::vector<std::string> read_table(const ListFile& list, const TableLayout& layout,
                                    const ListEntryCallback& on_entry);

/// Throws Error(input) for a table that needs a header because it has `problem` on `line`.
[[noreturn]] void throw_missing_header(const ListFile& list, const TableLayout& layout,
                                       std::uint64_t line, std::string_view problem);

}  // namespace millrace
