#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "formats/csv/csv.h"
#include "text/word_list/list_file.h"

namespace millrace {

/// The CSV dialect of a list, and the columns of its entries, categories and replacements.
struct TableLayout {
  struct Header {
    /// Whether a second known column shows that the row is a header and not an entry.
    bool is_definite() const { return category_column || replacement_column; }

    std::uint64_t line = 0;
    std::size_t entry_column = 0;
    std::optional<std::size_t> category_column;
    std::optional<std::size_t> replacement_column = {};
  };

  static constexpr int max_title_rows = 3;

  CsvDialect dialect;
  std::optional<Header> header;
};

/// Detects the layout from the first rows. A tab in `format.delimiters` separates entries, not
/// columns. Throws Error(input) if it is ambiguous whether the first row is a header.
TableLayout detect_table_layout(const ListFile& list);

}  // namespace millrace
