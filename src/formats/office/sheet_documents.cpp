#include "formats/office/sheet_documents.h"

#include <algorithm>
#include <utility>

#include "base/memory_budget.h"
#include "base/messages.h"
#include "formats/columns.h"
#include "formats/csv/table_header.h"
#include "formats/office/paragraph_parser.h"

namespace millrace {
namespace {

/// Returns the value in `column`, which precedes any comment there.
std::string get_cell_text(const SheetRow& row, std::size_t column) {
  const auto cell = std::ranges::lower_bound(row.cells, column, {}, &SheetCell::column);
  return cell != row.cells.end() && cell->column == column ? cell->text : std::string();
}

/// Returns `rows` as CSV whose line numbers are the row numbers.
std::string format_leading_rows(const std::deque<SheetRow>& rows) {
  std::string csv;
  for (std::uint64_t number = 1; const SheetRow& row : rows) {
    std::string line = row.format_csv();
    std::ranges::replace_if(line, [](char byte) { return byte == '\r' || byte == '\n'; }, ' ');
    csv.append(row.number - std::exchange(number, row.number), '\n').append(line);
  }
  return csv;
}

}  // namespace

std::size_t RowDocument::get_memory_size() const {
  std::size_t size = sizeof *this + row.get_memory_size() + id.size();
  for (const std::string& value : kept_values) size += sizeof(std::string) + value.size();
  return size;
}

SheetDocumentReader::SheetDocumentReader(OfficePackage& package, Workbook& workbook,
                                         const Sheet& sheet, const InputSource& source,
                                         const std::string& path)
    : package_(package), sheet_(sheet), source_(source), rows_(workbook, sheet) {
  read_header(path);
  if (!source.is_exhaustive()) return;
  for (const Relationship& relationship : package.read_relationships(sheet.part)) {
    if (relationship.type == "comments") comments_ = workbook.read_comments(relationship.target);
  }
}

std::optional<RowDocument> SheetDocumentReader::read_document() {
  const InputOptions& options = *source_.options;
  const bool selects_columns = !options.field.empty() && has_header();
  std::optional<SheetRow> row = read_row();
  while (row && selects_columns && row->number <= header_row_number_) row = read_row();
  if (!row && source_.is_exhaustive() && !selects_columns) row = read_drawings();
  const bool reads_name = source_.is_exhaustive() && !selects_columns && !sheet_.name.empty() &&
                          !std::exchange(has_read_name_, true);
  if (!row && reads_name) row = SheetRow{1, {}};
  if (!row) return std::nullopt;

  RowDocument document{.row = {}, .lacks_fields = !options.field.empty() && !has_header()};
  document.kept_values.resize(options.keep_field.size());
  if (has_header() && row->number > header_row_number_) {
    if (id_column_) document.id = get_cell_text(*row, *id_column_);
    for (std::size_t i = 0; i < kept_columns_.size(); ++i) {
      document.kept_values[i] = get_cell_text(*row, kept_columns_[i]);
    }
  }
  std::erase_if(row->cells, [&](const SheetCell& cell) {
    return (selects_columns && !std::ranges::binary_search(text_columns_, cell.column)) ||
           (!source_.is_exhaustive() && (cell.is_formula || document.lacks_fields));
  });
  if (reads_name) row->cells.insert(row->cells.begin(), {0, sheet_.name});
  document.row = std::move(*row);
  return document;
}

void SheetDocumentReader::read_header(const std::string& path) {
  constexpr std::size_t max_leading_row_count = 22;
  constexpr std::uint64_t max_row_number = 1 << 20;  // Excel's limit.
  const InputOptions& options = *source_.options;
  InputOptions header_options;
  FieldList& names = header_options.field = options.field;
  header_options.id_field = options.id_field;
  if (names.empty()) names = options.keep_field;
  if (names.empty()) names = options.id_field;
  if (names.empty()) return;

  for (std::size_t size = 0; pending_rows_.size() < max_leading_row_count &&
                             size < package_.get_options().max_record_size;) {
    std::optional<SheetRow> row = rows_.read_row();
    if (!row) break;
    if (row->number > max_row_number) {
      fail(Error::Kind::input, "{} is corrupt: it has a row {}; get an intact copy", path,
           row->number);
    }
    size += pending_rows_.emplace_back(std::move(*row)).get_memory_size();
  }
  const std::optional<TableHeader> header = find_table_header(
      format_leading_rows(pending_rows_), true, {.path = path, .options = &header_options}, {});
  if (!header) return;
  const std::string location = str_format("{}:{}", path, header->line);
  try {
    text_columns_ = find_columns(header->names, options.field, "`field`", location);
    if (!options.id_field.empty()) {
      id_column_ = find_column(header->names, options.id_field, "`id_field`", location);
    }
    kept_columns_ = find_kept_columns(header->names, options.keep_field, location);
    header_row_number_ = header->line;
  } catch (const Error& error) {
    // A sheet without any of the columns is another table, such as a page of notes.
    if (std::ranges::find_first_of(header->names, names, is_same_column_name) !=
        header->names.end()) {
      throw;
    }
    missing_column_error_ = error;
  }
}

std::optional<SheetRow> SheetDocumentReader::read_row() {
  if (pending_rows_.empty()) {
    if (std::optional<SheetRow> row = rows_.read_row()) pending_rows_.push_back(std::move(*row));
  }
  if (pending_rows_.empty() && comments_.empty()) return std::nullopt;
  SheetRow row{std::min(pending_rows_.empty() ? UINT64_MAX : pending_rows_.front().number,
                        comments_.empty() ? UINT64_MAX : comments_.begin()->first),
               {}};
  if (!pending_rows_.empty() && pending_rows_.front().number == row.number) {
    row = std::move(pending_rows_.front());
    pending_rows_.pop_front();
  }
  if (const auto comments = comments_.extract(row.number)) {
    row.cells.append_range(comments.mapped().cells);
    std::ranges::stable_sort(row.cells, {}, &SheetCell::column);
  }
  last_row_number_ = row.number;
  return row;
}

std::optional<SheetRow> SheetDocumentReader::read_drawings() {
  if (std::exchange(has_read_drawings_, true)) return std::nullopt;
  std::vector<TextPart> parts;
  find_text_parts(package_, sheet_.part, TextScope::exhaustive, parts);
  // Comments are read with their rows.
  for (const Relationship& relationship : package_.read_relationships(sheet_.part)) {
    if (relationship.type != "comments") continue;
    std::erase_if(parts, [&](const TextPart& part) { return part.name == relationship.target; });
  }
  ParagraphText output;
  std::string& text = output.content.text = rows_.get_margin_text();
  const auto check_size = [&, max_size = package_.get_options().max_record_size] {
    if (text.size() <= max_size) return;
    fail(Error::Kind::limit, "{}: the text of the drawings and links is longer than {}",
         package_.make_xml_options(sheet_.part).location, describe_record_limit(max_size));
  };
  for (const TextPart& part : parts) {
    if (part.kind == TextPart::Kind::workbook) {
      text += read_embedded_workbook(package_, part.name);
    } else {
      ParagraphParser parser(package_.make_xml_options(part.name), part.kind, TextScope::exhaustive,
                             output);
      for (const auto stream = package_.open_part(part.name); parser.parse_chunk(*stream);) {
        check_size();
      }
    }
    check_size();
  }
  if (text.empty()) return std::nullopt;
  return SheetRow{last_row_number_ + 1, {{0, std::move(text)}}};
}

}  // namespace millrace
