#pragma once

#include <string>
#include <vector>

#include <millrace/detail/export.h>

namespace millrace {

/// The text encoding of the rows of `count` and `screen`.
enum class OutputFormat {
  tsv,   ///< No header and no quoting.
  csv,   ///< For spreadsheets: a byte order mark, a header, and no cell that starts a formula.
  json,  ///< One object per line.
};

/// Returns the name of each OutputFormat, indexed by its value.
MILLRACE_API std::vector<std::string> get_output_format_names();

}  // namespace millrace
