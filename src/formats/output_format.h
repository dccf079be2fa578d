// The interface of the output formats. A new format is a RowWriter, a value of OutputFormat and a
// row of the table in output_format.cpp.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <millrace/output_format.h>

namespace millrace {

using RowCell = std::variant<std::string_view, std::uint64_t>;

struct RowSchema {
  std::vector<std::string> column_names;

  /// If set, TSV is Hadoop's text output: unescaped cells with this text between them.
  std::optional<std::string> hadoop_separator = {};
};

/// Encodes rows so that users' text in a cell is never interpreted as structure or as a formula.
class RowWriter {
 public:
  virtual ~RowWriter() = default;

  /// Returns the text that precedes the first row of each output file.
  virtual std::string format_header() const { return {}; }

  /// Appends one row to `out`, with no line end. `cells` has one element for each column.
  void append_row(std::span<const RowCell> cells, std::string& out) const {
    append_cells(0, cells, out);
  }

  /// Appends the part of a row that starts at the column `first_index`. The parts concatenate.
  virtual void append_cells(std::size_t first_index, std::span<const RowCell> cells,
                            std::string& out) const = 0;

  /// Whether the format has its own escapes for control characters.
  virtual bool escapes_controls() const { return false; }

 protected:
  /// Appends a number in decimal, or a text with `append_text(text, out)`.
  template <class AppendText>
  static void append_cell(const RowCell& cell, std::string& out, const AppendText& append_text) {
    if (const auto* text = std::get_if<std::string_view>(&cell)) return append_text(*text, out);
    std::array<char, 20> digits;
    const auto number = std::get<std::uint64_t>(cell);
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  }
};

std::unique_ptr<RowWriter> make_row_writer(OutputFormat format, const RowSchema& schema);

}  // namespace millrace
