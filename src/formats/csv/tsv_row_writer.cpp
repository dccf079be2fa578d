#include "formats/csv/tsv_row_writer.h"

#include <algorithm>

#include <millrace/detail/any_byte.h>

namespace millrace {
namespace {

/// TSV has no escapes, so a tab or line end in a cell becomes a space.
class TsvRowWriter final : public RowWriter {
 public:
  explicit TsvRowWriter(const RowSchema& schema)
      : separator_(schema.hadoop_separator.value_or("\t")),
        is_verbatim_(schema.hadoop_separator.has_value()) {}

  void append_cells(std::size_t first_index, std::span<const RowCell> cells,
                    std::string& out) const override {
    for (const RowCell& cell : cells) {
      if (first_index != 0 || &cell != cells.data()) out += separator_;
      append_cell(cell, out, [this](std::string_view text, std::string& row) {
        row += text;
        if (is_verbatim_ || !detail::any_byte(ends_cell, text)) return;
        std::replace_if(row.end() - std::ssize(text), row.end(), ends_cell, ' ');
      });
    }
  }

 private:
  static constexpr auto ends_cell = [](auto byte) {
    return (byte == '\t') | (byte == '\n') | (byte == '\r');
  };

  std::string separator_;
  bool is_verbatim_;
};

}  // namespace

std::unique_ptr<RowWriter> make_tsv_row_writer(const RowSchema& schema) {
  return std::make_unique<TsvRowWriter>(schema);
}

}  // namespace millrace
