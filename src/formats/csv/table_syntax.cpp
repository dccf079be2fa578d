#include <algorithm>
#include <optional>
#include <utility>

#include "base/messages.h"
#include "formats/columns.h"
#include "formats/csv/csv_escape.h"
#include "formats/csv/table_header.h"
#include "formats/record.h"
#include "formats/record_reader.h"

namespace millrace {
namespace {

/// Rows under a header, which determines the separator.
class TableSyntax final : public RecordSyntax {
 public:
  TableSyntax(const InputSource& source, char default_separator)
      : source_(source),
        dialect_{default_separator, source.options->quotes, get_csv_escape(*source.options)} {}

  std::optional<std::size_t> read_header(std::string_view prefix, bool is_whole_file) override {
    std::optional<TableHeader> header = find_table_header(prefix, is_whole_file, source_, dialect_);
    if (!header) return prefix.size();
    const std::string location = str_format("{}:{}", source_.path, header->line);
    const InputOptions& options = *source_.options;
    text_columns_ = find_columns(header->names, options.field, "`field`", location);
    if (!options.id_field.empty()) {
      id_column_ = find_column(header->names, options.id_field, "`id_field`", location);
    }
    kept_columns_ = find_kept_columns(header->names, options.keep_field, location);
    dialect_ = header->dialect;
    if (dialect_.has_escape() && dialect_.escape == dialect_.separator) {
      fail(Error::Kind::input, "{}: `csv_escape` is the file's separator", location);
    }
    names_ = std::move(header->names);
    while (names_.back().empty()) names_.pop_back();  // Spreadsheets pad rows with empty cells.
    return header->end;
  }

  std::size_t measure_complete_records(PaddedView text, std::uint64_t /*file_offset*/) override {
    return measure_complete_rows(text, dialect_);
  }

  BlockStats parse(RecordBlock& block) override {
    const std::span<char> text = block.text;
    // A column may be read more than once, but only its first read may unescape it.
    std::vector<std::pair<const char*, std::size_t>> unescaped_values(names_.size());
    const auto get_value = [&](std::span<const CsvCell> cells, std::size_t column) {
      const CsvCell& cell = cells[column];
      char* const start = text.data() + (cell.raw.data() - text.data());
      if (cell.is_verbatim()) return PaddedView(start, cell.raw.size());
      auto& [data, size] = unescaped_values[column];
      if (std::exchange(data, start) != start) size = cell.copy_value(start);
      return PaddedView(start, size);
    };
    std::vector<std::string_view> kept_values(kept_columns_.size());
    BlockStats stats;
    ValueJoiner joiner;
    SourceMap source_map;
    Record record{{text.data(), 0}, {}, 0};
    const EditTranslator translate = [&](std::vector<Edit>& edits) {
      translate_edits(source_map, record.text, 0, edits);
    };
    const bool joins_values = text_columns_.size() > 1;
    for (CsvReader reader({text.data(), text.size()}, dialect_, source_.path,
                          block.get_first_line());
         read_row(reader); ++stats.record_count) {
      const std::span<const CsvCell> cells = reader.cells();
      if (cells.size() != names_.size()) check_width(reader);
      block.set_record_range({reader.row_offset(), reader.position()});
      record = {{text.data(), 0}, {}, reader.line(), kept_values};
      joiner.clear();
      source_map.clear();
      for (const std::size_t column : text_columns_) {
        const CsvCell& cell = cells[column];
        const PaddedView value = get_value(cells, column);
        if (value.empty()) continue;
        record.text = value;
        source_map.push_back({joins_values ? joiner.append(record.text) : 0, record.text.size(),
                              block.get_file_offset() + (cell.raw.data() - text.data()),
                              cell.raw.size(), false,
                              cell.quoted ? &quoted_cell_escaper_ : &bare_cell_escaper_});
      }
      if (joins_values) {
        record.text = joiner.get_text();
        record.value_offsets = joiner.get_value_offsets();
      }
      if (id_column_) record.id = get_value(cells, *id_column_);
      for (std::size_t i = 0; i < kept_columns_.size(); ++i) {
        kept_values[i] = get_value(cells, kept_columns_[i]);
      }
      record.emit(source_, translate, block.on_document);
    }
    return stats;
  }

 private:
  bool read_row(CsvReader& reader) const {
    try {
      return reader.next();
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::input) throw;
      fail(error.kind(),
           "{}; if quotes are ordinary text in this file, add `no_quotes`{}; the columns are {}",
           error.what(),
           dialect_.has_escape() ? "" : R"(, or if they are written as \", set `csv_escape`)",
           format_names(names_));
    }
  }

  /// An unquoted separator or line break shifts the cells, so that the wrong one would be read.
  void check_width(const CsvReader& row) const {
    const std::span<const CsvCell> cells = row.cells();
    if (cells.size() > names_.size() &&
        std::ranges::all_of(cells.subspan(names_.size()), &CsvCell::is_blank)) {
      return;
    }
    fail(Error::Kind::input,
         "{}:{}: the row has {} cell{}, but the header has {}: {}; "
         "a value that contains the separator or a line break must be quoted",
         source_.path, row.line(), cells.size(), cells.size() == 1 ? "" : "s", names_.size(),
         format_names(names_));
  }

  std::string quote_if_needed(std::string_view value) const {
    if (dialect_.escapes_unquoted_cells) return escape_unquoted_cell(value, dialect_);
    const bool has_separator =
        value.contains(dialect_.separator) || value.find_first_of("\r\n") != std::string_view::npos;
    const bool has_quote = dialect_.has_escape() ? value.contains('"') : value.starts_with('"');
    if (!has_separator && !(dialect_.quotes && has_quote)) return std::string(value);
    if (!dialect_.quotes) {
      fail(Error::Kind::input,
           "{}: a replacement contains the separator, which cannot be written with `no_quotes`; "
           "change the replacement",
           source_.path);
    }
    return '"' + escape_quoted_cell(value, dialect_) + '"';
  }

  const Escaper quoted_cell_escaper_ = [this](std::string_view value) {
    return escape_quoted_cell(value, dialect_);
  };
  const Escaper bare_cell_escaper_ = [this](std::string_view value) {
    return quote_if_needed(value);
  };
  InputSource source_;
  CsvDialect dialect_;
  std::vector<std::string> names_;
  std::vector<std::size_t> text_columns_;
  std::vector<std::size_t> kept_columns_;
  std::optional<std::size_t> id_column_;
};

std::unique_ptr<BlockReader> open_csv(const OpenRequest& request) {
  return open_records(request, std::make_unique<TableSyntax>(request.source, ','));
}

std::unique_ptr<BlockReader> open_tsv(const OpenRequest& request) {
  return open_records(request, std::make_unique<TableSyntax>(request.source, '\t'));
}

}  // namespace

constexpr InputFormat csv_format{.name = "CSV",
                                 .option_value = InputOptions::Format::csv,
                                 .suffixes = {".csv"},
                                 .fields = InputFormat::Fields::required,
                                 .open = open_csv};

constexpr InputFormat tsv_format{.name = "TSV",
                                 .option_value = InputOptions::Format::tsv,
                                 .suffixes = {".tsv", ".tab"},
                                 .fields = InputFormat::Fields::required,
                                 .open = open_tsv};

}  // namespace millrace
