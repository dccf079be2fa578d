#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/csv.h"
#include "formats/input_source.h"

namespace millrace {

/// The row of a CSV or TSV file that names its columns.
struct TableHeader {
  std::vector<std::string> names;
  CsvDialect dialect;
  std::uint64_t line = 0;
  std::size_t end = 0;  ///< The offset of the next row.
  std::uint64_t next_line = 0;
};

/// Finds the row, below any title, that contains one of `InputOptions::field`, and detects its
/// separator; `default_dialect` wins a tie. If no row matches, returns the most likely header, for
/// the error message. Returns nothing for an empty file.
std::optional<TableHeader> find_table_header(std::string_view prefix, bool is_whole_file,
                                             const InputSource& source, CsvDialect default_dialect);

}  // namespace millrace
