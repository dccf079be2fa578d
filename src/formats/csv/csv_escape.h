// The two styles of `InputOptions::csv_escape`.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <millrace/input_options.h>

#include "formats/csv/csv.h"

namespace millrace {

/// Returns the `CsvDialect::escape` of `options`. Throws if `csv_escape` is invalid.
char get_csv_escape(const InputOptions& options);

/// Implements `CsvCell::copy_value` for a cell that has an escape character.
std::size_t unescape_csv_cell(const CsvCell& cell, char* out);

/// Returns `value` as it is written between quotes.
std::string escape_quoted_cell(std::string_view value, CsvDialect dialect);

/// Returns `value` as it is written without quotes. Requires `dialect.escapes_unquoted_cells`.
std::string escape_unquoted_cell(std::string_view value, CsvDialect dialect);

/// Returns `text` with each escape sequence overwritten by letters, so that every remaining quote
/// and line end is syntax.
std::string hide_csv_escapes(std::string_view text, CsvDialect dialect);

}  // namespace millrace
