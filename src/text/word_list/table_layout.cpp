#include "text/word_list/table_layout.h"

#include <algorithm>
#include <set>
#include <span>
#include <string>

#include <millrace/error.h>
#include <millrace/utf8.h>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "text/word_list/column_names.h"
#include "text/word_list/string_utils.h"

namespace millrace {
namespace {

constexpr int max_sample_rows = 20;

std::optional<std::size_t> find_column(std::span<const CsvCell> cells, ColumnType type,
                                       bool is_pattern_list = false) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (classify_column_name(cells[column].raw, is_pattern_list) == type) return column;
  }
  return std::nullopt;
}

/// Returns the columns that the current row names, if one of them is the entry column.
std::optional<TableLayout::Header> parse_header(const ListFile& list, const CsvReader& row) {
  const auto entries = find_column(row.cells(), ColumnType::entry, list.format.is_pattern_list);
  if (!entries) return std::nullopt;
  std::optional<std::size_t> categories;
  if (list.format.is_dictionary) categories = find_column(row.cells(), ColumnType::frequency);
  if (!categories) categories = find_column(row.cells(), ColumnType::category);
  return TableLayout::Header{row.line(), *entries, categories,
                             find_column(row.cells(), ColumnType::replacement)};
}

/// The result of parsing the first rows in one dialect.
struct DialectSample {
  TableLayout layout;
  int row_count = 0;
  int multi_cell_row_count = 0;
};

DialectSample sample_rows(const ListFile& list, CsvDialect dialect, bool is_table) {
  DialectSample sample{{dialect, std::nullopt}};
  CsvReader reader(list.text, dialect, list.path);
  for (; sample.row_count < max_sample_rows && reader.next(); ++sample.row_count) {
    sample.multi_cell_row_count += static_cast<int>(reader.cells().size() > 1);
    if (sample.layout.header) continue;
    const auto header = parse_header(list, reader);
    // "word" may be an entry, so a single column name is a header only in the first row of a table.
    if (header && (header->is_definite() || (is_table && sample.row_count == 0))) {
      sample.layout.header = header;
    }
  }
  return sample;
}

/// Spreadsheets write semicolons where the comma is the decimal point.
TableLayout detect_csv_layout(const ListFile& list) {
  for (const char separator : {';', '\t'}) {
    try {
      const DialectSample sample = sample_rows(list, {.separator = separator}, true);
      const bool has_both_columns = sample.layout.header && sample.layout.header->is_definite();
      if (has_both_columns || 2 * sample.multi_cell_row_count > sample.row_count)
        return sample.layout;
    } catch (const Error&) {
      continue;  // The quoting is invalid with this separator.
    }
  }
  return sample_rows(list, {.separator = ','}, true).layout;
}

std::string_view get_second_cell(const CsvReader& rows) {
  return rows.cells().size() > 1 ? trim(rows.cells()[1].raw) : std::string_view();
}

enum class FirstRow { header, entry, ambiguous };

/// A row that names only the entry column may instead be an entry and its category, as
/// "keyword,spam" and "zorp,keyword" are. Uses the following rows to disambiguate.
FirstRow classify_first_row(CsvReader rows, std::size_t entry_column, bool cells_are_entries) {
  rows.next();
  const std::span<const CsvCell> names = rows.cells();
  const bool is_numbered = names[0].is_blank() || names[0].raw == "#";
  if (is_numbered || find_column(names, ColumnType::metadata) ||
      find_column(names, ColumnType::frequency))
    return FirstRow::header;
  const auto non_blank = std::ranges::count(names, false, &CsvCell::is_blank);
  if (non_blank > 1 && cells_are_entries) return FirstRow::entry;
  if (non_blank > 2 || entry_column > 1) return FirstRow::header;

  const std::string_view category = get_second_cell(rows);
  std::set<std::string_view> first_cells;
  std::set<std::string_view> second_cells;
  std::size_t sample_size = 0;
  while (rows.next()) {
    const std::string_view second = get_second_cell(rows);
    if (second.empty()) continue;
    if (second == category) return FirstRow::entry;
    if (sample_size == max_sample_rows) continue;
    ++sample_size;
    first_cells.insert(rows.cells()[0].raw);
    second_cells.insert(second);
  }
  if (sample_size == 0) return non_blank == 1 ? FirstRow::header : FirstRow::ambiguous;
  const bool only_second_cells_vary =
      2 * first_cells.size() <= sample_size && second_cells.size() == sample_size;
  return entry_column == 1 && only_second_cells_vary ? FirstRow::header : FirstRow::ambiguous;
}

/// Spreadsheets quote some cells of a TSV file, while other programs write quotes literally.
bool has_quoted_cells(std::string_view text, std::string_view path) {
  if (text.find('"') == std::string_view::npos) return false;
  try {
    for (CsvReader rows(text, {.separator = '\t'}, path); rows.next();) continue;
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Returns the layout of a CSV or Markdown table in a text file. A line of joined terms may contain
/// "word" and "type", so every cell of the header must be a known column name.
std::optional<TableLayout> detect_table_in_text(const ListFile& list) {
  const bool is_pattern_list = list.format.is_pattern_list;
  const auto is_known = [&](const CsvCell& cell) {
    return cell.is_blank() ||
           classify_column_name(cell.raw, is_pattern_list) != ColumnType::unknown;
  };
  for (const char separator : {',', ';', '|'}) {
    if (list.format.delimiters.contains(separator) || (is_pattern_list && separator == '|'))
      continue;
    const CsvDialect dialect{.separator = separator, .quotes = separator != '|'};
    try {
      CsvReader rows(list.text, dialect, list.path);
      for (int row = 0; row <= TableLayout::max_title_rows && rows.next(); ++row) {
        if (rows.cells().size() < 2 || !std::ranges::all_of(rows.cells(), is_known)) continue;
        const auto header = parse_header(list, rows);
        if (header && std::ranges::count(rows.cells(), false, &CsvCell::is_blank) >= 2 &&
            (row == 0 || header->is_definite())) {
          return TableLayout{dialect, header};
        }
      }
    } catch (const Error&) {
      continue;  // The quoting is invalid with this separator.
    }
  }
  return std::nullopt;
}

TableLayout detect_dialect(const ListFile& list) {
  if (ends_with_ignoring_case(list.path, ".csv")) return detect_csv_layout(list);
  if (ends_with_ignoring_case(list.path, ".tsv")) {
    const bool quotes = !list.is_literal() && has_quoted_cells(list.text, list.path);
    return sample_rows(list, {.separator = '\t', .quotes = quotes}, true).layout;
  }
  const char separator = list.has_delimiter("\t") ? CsvDialect::no_separator : '\t';
  const TableLayout layout =
      sample_rows(list, {.separator = separator, .quotes = false}, false).layout;
  if (layout.header || (list.is_literal() && !list.format.is_pattern_list)) return layout;
  return detect_table_in_text(list).value_or(layout);
}

/// Throws Error(input) if the first row names a replacement column but no entry column, since the
/// replacements would be read as categories.
void validate_unnamed_first_row(const ListFile& list, CsvDialect dialect) {
  CsvReader rows(list.text, dialect, list.path);
  if (list.format.delimiters.contains(dialect.separator) || !rows.next()) return;
  const auto column = find_column(rows.cells().subspan(1), ColumnType::replacement);
  if (!column) return;
  const std::uint64_t line = rows.line();
  const std::string name(trim(rows.cells()[*column + 1].raw));
  while (rows.next()) {
    if (get_second_cell(rows) == name) return;  // A repeated value is a category.
  }
  throw Error(Error::Kind::input,
              list.describe_line(line, name,
                                 "names a replacement column, but no column is named \"term\"; "
                                 "rename the term column, or add a header above this line"));
}

}  // namespace

TableLayout detect_table_layout(const ListFile& list) {
  TableLayout layout = detect_dialect(list);
  if (!layout.header) validate_unnamed_first_row(list, layout.dialect);
  if (!layout.header || layout.header->is_definite()) return layout;
  const FirstRow row =
      classify_first_row({list.text, layout.dialect, list.path}, layout.header->entry_column,
                         list.format.delimiters.contains(layout.dialect.separator));
  if (row == FirstRow::ambiguous) {
    fail(Error::Kind::input,
         "{}:{}: this line may be a header that puts the terms in column {}, or itself a term; "
         "name the term column \"term\", and the other column \"category\" or \"note\"",
         escape_control_characters(list.path), layout.header->line,
         layout.header->entry_column + 1);
  }
  if (row != FirstRow::header) layout.header.reset();
  return layout;
}

}  // namespace millrace
