#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <millrace/buffer.h>
#include <millrace/context.h>

#include "formats/output_format.h"

namespace millrace::jobs {

/// The context of a job's last reducer. Each key is one encoded row.
using RowContext = Context<std::string_view, None>;

/// Encodes the rows of one reducer: as text, or with their Codec for the caller's callback.
class RowOutput {
 public:
  /// The setting `format_key` holds an OutputFormat, or is absent if rows go to a callback.
  void setup(const Config& config, std::string_view format_key, const RowSchema& schema) {
    if (!config.find(format_key)) return;
    writer_ = make_row_writer(static_cast<OutputFormat>(config.integer(format_key, 0)), schema);
    column_count_ = schema.column_names.size();
  }

  /// Returns null if rows go to a callback.
  const RowWriter* get_writer() const { return writer_.get(); }

  /// Writes `cells` as text, omitting any beyond the schema's columns, or else writes `row`.
  template <class Row>
  void write(const Row& row, std::span<const RowCell> cells, RowContext& context) {
    if (writer_) {
      text_.clear();
      writer_->append_row(cells.first(column_count_), text_);
      return context.write(text_, {});
    }
    encoded_.clear();
    Codec<Row>::encode(row, encoded_, true);
    context.write(encoded_.view(), {});
  }

 private:
  std::unique_ptr<RowWriter> writer_;
  std::size_t column_count_ = 0;
  std::string text_;
  Buffer encoded_;
};

}  // namespace millrace::jobs
