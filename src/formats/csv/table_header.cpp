#include "formats/csv/table_header.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "formats/columns.h"
#include "formats/simd/find.h"

namespace millrace {
namespace {

constexpr int max_title_rows = 20;

/// Returns the number of `row`'s cells that equal one of `fields`.
std::size_t count_field_names(const TableHeader& row, std::span<const std::string> fields) {
  return std::ranges::count_if(row.names, [&](const std::string& name) {
    return std::ranges::any_of(
        fields, [&](const std::string& field) { return is_same_column_name(name, field); });
  });
}

std::size_t count_filled_cells(const TableHeader& row) {
  return row.names.size() - std::ranges::count(row.names, "");
}

bool has_only_first_cell(const TableHeader& row) {
  return count_filled_cells(row) == 1 && !row.names[0].empty();
}

/// Returns the separator that Excel's first line declares, as "sep=;" does. That line may be
/// quoted, or padded with the separator.
std::optional<char> find_declared_separator(std::string_view text) {
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  const bool is_quoted = line.size() > 1 && line.starts_with('"') && line.ends_with('"');
  if (is_quoted) line = line.substr(1, line.size() - 2);
  if (line.size() < 5 || !ends_with_ignoring_case(line.substr(0, 4), "sep=")) return std::nullopt;
  line.remove_prefix(4);
  if (line == "\\t") return '\t';
  const auto separator = static_cast<unsigned char>(line[0]);
  const bool is_supported = separator < 0x80 && separator != ' ' && separator != '"';
  if (!is_supported || line.find_first_not_of(line[0]) != line.npos) return std::nullopt;
  return line[0];
}

/// Reads the first rows of a file, detecting the separator of each.
class LeadingRowReader {
 public:
  LeadingRowReader(std::string_view text, bool is_whole_file, const InputSource& source,
                   CsvDialect default_dialect)
      : text_(text),
        is_whole_file_(is_whole_file),
        source_(source),
        default_dialect_(default_dialect),
        declared_separator_(find_declared_separator(text)) {
    if (declared_separator_) skip_line();
  }

  std::optional<TableHeader> read_row() {
    while (offset_ < text_.size()) {
      if (is_at_empty_row()) {
        skip_line();
        continue;
      }
      if (row_count_++ > max_title_rows) break;
      if (!is_whole_file_ && simd::find_byte_or_line_end(text_, offset_, '\n') == text_.size()) {
        fail(Error::Kind::limit, "{}:{}: the row exceeds the record size limit; raise `memory`",
             source_.path, line_);
      }
      if (std::optional<TableHeader> row = detect_dialect()) {
        offset_ = row->end;
        line_ = row->next_line;
        return row;
      }
      skip_line();
    }
    return std::nullopt;
  }

  bool has_seen_text() const { return row_count_ > 0; }

  /// Throws the first error about a row with too many cells, if there was one.
  void check_cell_limit() const {
    if (limit_error_) throw Error(*limit_error_);
  }

 private:
  bool is_at_empty_row() const {
    const std::size_t end = text_.find_first_not_of(" \t,;|\"", offset_);
    return end == std::string_view::npos || text_[end] == '\n' || text_[end] == '\r';
  }

  std::optional<TableHeader> detect_dialect() {
    const auto score = [&](const TableHeader& row) {
      return std::tuple(count_field_names(row, source_.options->field) > 0,
                        row.dialect.separator == declared_separator_, row.names.size());
    };
    std::optional<TableHeader> best;
    const char preferred_separator = declared_separator_.value_or(default_dialect_.separator);
    for (const char separator : {preferred_separator, ',', ';', '\t', '|'}) {
      CsvDialect dialect = default_dialect_;
      dialect.separator = separator;
      dialect.escapes_unquoted_cells =
          dialect.has_escape() && (separator == '\t' || !dialect.quotes);
      std::optional<TableHeader> row = try_parse(dialect);
      if (row && (!best || score(*row) > score(*best))) best = std::move(row);
    }
    return best;
  }

  std::optional<TableHeader> try_parse(CsvDialect dialect) {
    CsvReader reader(text_.substr(offset_), dialect, source_.path, line_);
    try {
      if (!reader.next()) return std::nullopt;
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::limit && !limit_error_) limit_error_ = error;
      return std::nullopt;  // The separator is wrong, or the row is a title with unbalanced quotes.
    }
    TableHeader row{{}, dialect, reader.line(), offset_ + reader.position(), reader.next_line()};
    if (row.end == text_.size() && !is_whole_file_) return std::nullopt;
    for (const CsvCell& cell : reader.cells()) row.names.push_back(cell.value());
    return row;
  }

  void skip_line() {
    offset_ = skip_line_end(text_, simd::find_byte_or_line_end(text_, offset_, '\n'));
    ++line_;
  }

  std::string_view text_;
  bool is_whole_file_;
  const InputSource& source_;
  CsvDialect default_dialect_;
  std::optional<char> declared_separator_;
  std::size_t offset_ = 0;
  std::uint64_t line_ = 1;
  int row_count_ = 0;
  std::optional<Error> limit_error_;
};

/// A row with one filled cell is the header of a one-column table, or else a title that equals the
/// name of a column in the next row. Spreadsheets pad a title with empty cells.
TableHeader resolve_single_cell_row(TableHeader row, LeadingRowReader& rows,
                                    const InputSource& source) {
  const FieldList& fields = source.options->field;
  std::optional<TableHeader> next_row = rows.read_row();
  const bool is_padded = row.names.size() > 1;
  if (next_row && next_row->names.size() > 1 && count_field_names(*next_row, fields) > 0) {
    const bool may_be_value =
        has_only_first_cell(*next_row) || next_row->dialect.separator != row.dialect.separator;
    // "hello, text" may be a value in a one-column table; a header has no space after a separator.
    const bool is_prose = !is_padded && next_row->line == row.next_line &&
                          std::ranges::any_of(next_row->names, [&](const std::string& name) {
                            return name.starts_with(' ') && is_same_column_name(name, row.names[0]);
                          });
    if (is_prose) {
      fail(Error::Kind::input,
           "{}: either line {} or line {} could be the header; put an empty row below a title, or "
           "quotes around a value",
           source.path, row.line, next_row->line);
    }
    if (!is_padded || !may_be_value) return std::move(*next_row);
  }
  if (!is_padded) row.dialect.separator = CsvDialect::no_separator;
  return row;
}

/// Whether `row` contains two different names among `field` and `id_field`.
bool has_two_field_names(const TableHeader& row, const InputOptions& options) {
  std::vector<std::string> names = options.field;
  if (!options.id_field.empty()) names.push_back(options.id_field);
  std::erase_if(names,
                [&](const std::string& name) { return count_field_names(row, {&name, 1}) == 0; });
  return std::ranges::any_of(
      names, [&](const std::string& name) { return !is_same_column_name(name, names[0]); });
}

}  // namespace

std::optional<TableHeader> find_table_header(std::string_view prefix, bool is_whole_file,
                                             const InputSource& source,
                                             CsvDialect default_dialect) {
  const InputOptions& options = *source.options;
  LeadingRowReader rows(prefix, is_whole_file, source, default_dialect);
  std::optional<TableHeader> widest;
  std::uint64_t next_line = 1;
  int gap_count = 0;
  while (std::optional<TableHeader> row = rows.read_row()) {
    const bool follows_gap = std::exchange(next_line, row->next_line) < row->line && widest;
    const bool follows_first_gap = follows_gap && ++gap_count == 1;
    const auto is_wider = [&] {
      return !widest || count_filled_cells(*row) > count_filled_cells(*widest);
    };
    if (count_field_names(*row, options.field) == 0) {
      if (is_wider()) widest = std::move(row);
      continue;
    }
    if (has_only_first_cell(*row)) row = resolve_single_cell_row(std::move(*row), rows, source);
    if (is_wider() || follows_first_gap || has_two_field_names(*row, options)) return row;
    // Below a row that is as wide, the name may be a value, as "text" is in a column "type".
    fail(Error::Kind::input,
         "{0}:{1}: no column is named {2} (`field`); the columns are {3}; "
         "if the header is line {4}, put an empty row above it",
         source.path, widest->line, format_names(options.field), format_names(widest->names),
         row->line);
  }
  rows.check_cell_limit();
  if (!widest && (rows.has_seen_text() || !is_whole_file)) {
    fail(Error::Kind::input, "{}: no header row can be read; check its quotes, or `input_format`",
         source.path);
  }
  return widest;
}

}  // namespace millrace
