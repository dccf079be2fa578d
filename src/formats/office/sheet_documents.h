#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/office/workbook.h"

namespace millrace {

/// A row, with only the cells that are its text.
struct RowDocument {
  std::size_t get_memory_size() const;

  SheetRow row;
  std::string id = {};
  std::vector<std::string> kept_values = {};
  bool lacks_fields = false;  ///< Whether the sheet has no column of `InputOptions::field`.
};

/// Reads one sheet as documents, applying the options that name columns.
class SheetDocumentReader {
 public:
  /// All arguments must outlive the reader. `path` names the sheet in errors.
  SheetDocumentReader(OfficePackage& package, Workbook& workbook, const Sheet& sheet,
                      const InputSource& source, const std::string& path);

  /// Returns nothing at the end of the sheet.
  std::optional<RowDocument> read_document();

  /// Whether the sheet has the columns that the options name. If it has rows but none of those
  /// columns, `get_missing_column_error` describes that.
  bool has_header() const { return header_row_number_ != 0; }
  const std::optional<Error>& get_missing_column_error() const { return missing_column_error_; }

 private:
  void read_header(const std::string& path);

  /// Returns the next row that has a value or a comment.
  std::optional<SheetRow> read_row();

  /// Returns the text outside the cells, as a row after the last.
  std::optional<SheetRow> read_drawings();

  OfficePackage& package_;
  const Sheet& sheet_;
  const InputSource& source_;
  SheetReader rows_;
  std::deque<SheetRow> pending_rows_;
  std::map<std::uint64_t, SheetRow> comments_;
  std::uint64_t last_row_number_ = 0;
  bool has_read_drawings_ = false;
  bool has_read_name_ = false;

  std::uint64_t header_row_number_ = 0;
  std::vector<std::size_t> text_columns_;
  std::optional<std::size_t> id_column_;
  std::vector<std::size_t> kept_columns_;
  std::optional<Error> missing_column_error_;
};

}  // namespace millrace
