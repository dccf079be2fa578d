// Reads the cells of an .xlsx file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/office/cell_values.h"
#include "formats/office/package.h"

namespace millrace {

struct SheetCell {
  std::size_t column = 0;   ///< From 0.
  std::string text;         ///< Never empty.
  bool is_formula = false;  ///< Whether `text` is a formula whose value the file does not store.
};

struct SheetRow {
  std::size_t get_memory_size() const;

  /// Returns the row as a line of CSV, without a line end.
  std::string format_csv() const;

  std::uint64_t number = 0;      ///< From 1.
  std::vector<SheetCell> cells;  ///< By ascending column.
};

struct Sheet {
  std::string name;
  std::string part;
};

class Workbook {
 public:
  /// The shared strings are held in memory, up to this multiple of `max_record_size`.
  static constexpr std::size_t shared_string_limit_factor = 4;

  /// `package` must outlive the workbook.
  explicit Workbook(OfficePackage& package);

  /// All sheets in the order of their tabs, including hidden ones.
  const std::vector<Sheet>& get_sheets() const { return sheets_; }

  /// Returns the comments in `part`, by row. A cell may have several.
  std::map<std::uint64_t, SheetRow> read_comments(const std::string& part);

 private:
  friend class SheetReader;

  OfficePackage& package_;
  std::vector<Sheet> sheets_;
  bool uses_1904_epoch_ = false;
  std::vector<NumberStyle> cell_styles_;
  std::string shared_text_;
  std::vector<std::uint32_t> shared_string_offsets_{0};  ///< Ends with `shared_text_.size()`.
};

/// Streams the rows of a sheet that have a value.
class SheetReader {
 public:
  SheetReader(const Workbook& workbook, const Sheet& sheet);
  ~SheetReader();

  /// Returns nothing at the end of the sheet.
  std::optional<SheetRow> read_row();

  /// Returns the printed headers and footers, each followed by a blank line. They follow the rows.
  const std::string& get_margin_text() const;

 private:
  class Parser;

  std::unique_ptr<ByteStream> stream_;
  std::unique_ptr<Parser> parser_;
  bool has_more_ = true;
};

/// Returns the cells of the workbook that is stored in `part`, each followed by a blank line.
std::string read_embedded_workbook(OfficePackage& package, const std::string& part);

}  // namespace millrace
