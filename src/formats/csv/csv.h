#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

struct CsvDialect {
  /// As a separator, makes each row one cell.
  static constexpr char no_separator = '\n';
  static constexpr char no_escape = '\0';

  bool has_escape() const { return escape != no_escape; }

  char separator = ',';
  bool quotes = true;  ///< Whether a cell that starts with a quote runs to the closing one.

  /// Escapes a quote, and in a quoted cell also itself, as Spark writes them.
  char escape = no_escape;

  /// Whether `escape` also works in unquoted cells as in PostgreSQL's COPY text: before itself, a
  /// separator, a line end, the letter of a control character, and the N of NULL.
  bool escapes_unquoted_cells = false;
};

struct CsvCell {
  std::string_view raw;  ///< Without the quotes around it.
  bool quoted = false;
  bool has_doubled_quotes = false;
  CsvDialect dialect = {};  ///< Set only if `raw` contains its escape character.

  /// Whether `raw` is the value.
  bool is_verbatim() const { return !has_doubled_quotes && !dialect.has_escape(); }

  /// Writes the value, and returns its size. `out` may be `raw.data()`.
  std::size_t copy_value(char* out) const;
  std::string value() const;
  bool is_blank() const { return raw.find_first_not_of(" \t") == std::string_view::npos; }
};

/// Reads rows as spreadsheets write them (RFC 4180). A row ends at LF, CRLF or CR, a quote is
/// ordinary text unless it opens a cell, and rows whose cells are all blank are skipped.
class CsvReader {
 public:
  /// A row with more cells is an error. Excel's own limit is 16,384 columns.
  static constexpr std::size_t max_cell_count = 65536;

  /// `text` holds whole rows, the first on `first_line` of `path`. Both must outlive the reader.
  CsvReader(std::string_view text, CsvDialect dialect, std::string_view path,
            std::uint64_t first_line = 1)
      : text_(text), dialect_(dialect), path_(path), next_line_(first_line) {}

  /// Moves to the next row, or returns false at the end. Throws if a quote is not closed properly.
  bool next();

  std::span<const CsvCell> cells() const { return cells_; }

  /// The offset and the line where the row starts.
  std::size_t row_offset() const { return row_offset_; }
  std::uint64_t line() const { return line_; }

  /// The offset and the line that follow the row.
  std::size_t position() const { return offset_; }
  std::uint64_t next_line() const { return next_line_; }

 private:
  void read_row();
  void read_unquoted_cell(CsvCell& cell);
  void read_quoted_cell(CsvCell& cell);
  bool is_escaped(std::size_t offset, std::size_t cell_offset) const;
  void consume_line_end();
  bool is_row_empty() const;

  std::string_view text_;
  CsvDialect dialect_;
  std::string_view path_;
  std::size_t offset_ = 0;
  std::size_t row_offset_ = 0;
  std::uint64_t line_ = 0;
  std::uint64_t next_line_;
  std::vector<CsvCell> cells_;
};

/// Returns the size of the complete rows in `text`, which starts at a row and may end anywhere.
/// It inspects only quotes and line ends, so it is much faster than parsing.
std::size_t measure_complete_rows(std::string_view text, CsvDialect dialect);

}  // namespace millrace
