#include "formats/csv/csv_row_writer.h"

#include <millrace/detail/any_byte.h>

namespace millrace {
namespace {

class CsvRowWriter final : public RowWriter {
 public:
  explicit CsvRowWriter(const RowSchema& schema) : column_names_(schema.column_names) {}

  /// Without a byte order mark, Excel decodes the file with the system's code page.
  std::string format_header() const override {
    std::string header = "\uFEFF";
    append_row(std::vector<RowCell>(column_names_.begin(), column_names_.end()), header);
    return header + '\n';
  }

  void append_cells(std::size_t first_index, std::span<const RowCell> cells,
                    std::string& out) const override {
    for (const RowCell& cell : cells) {
      if (first_index != 0 || &cell != cells.data()) out += ',';
      append_cell(cell, out, append_text);
    }
  }

 private:
  /// Whether a spreadsheet would evaluate `text`. Some also accept the full-width operators.
  static bool starts_formula(std::string_view text) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    if (text.empty()) return false;
    const char first = text[0];
    const std::string_view wide = text.substr(0, 3);
    return first == '=' || first == '+' || first == '-' || first == '@' || first == '\t' ||
           first == '\r' || wide == "＝" || wide == "＋" || wide == "－" || wide == "＠";
  }

  static void append_text(std::string_view text, std::string& out) {
    const auto requires_quotes = [](auto byte) {
      return (byte == ',') | (byte == ';') | (byte == '"') | (byte <= ' ');
    };
    const bool is_formula = starts_formula(text);
    if (!is_formula && !detail::any_byte(requires_quotes, text)) {
      out += text;
      return;
    }
    out += is_formula ? "\"'" : "\"";
    for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;) {
      out.append(text.data(), quote + 1) += '"';
      text.remove_prefix(quote + 1);
    }
    out.append(text) += '"';
  }

  std::vector<std::string> column_names_;
};

}  // namespace

std::unique_ptr<RowWriter> make_csv_row_writer(const RowSchema& schema) {
  return std::make_unique<CsvRowWriter>(schema);
}

}  // namespace millrace
