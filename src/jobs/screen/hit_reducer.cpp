#include "jobs/screen/hit_reducer.h"

#include <array>
#include <optional>
#include <vector>

#include "jobs/screen/schema.h"
#include "jobs/screen/settings.h"

namespace millrace::jobs {

void HitReducer::setup(Context& context) {
  resolver_.setup(context);
  const RowSchema schema = make_screen_schema(context.config(), shows_replacements(context));
  output_.setup(context.config(), screen_settings::format, schema);
  column_count_ = schema.column_names.size();
}

void HitReducer::reduce(const DocumentKey& document, Values& batches, Context& context) {
  if (output_.get_writer() != nullptr) return write_text_rows(document, batches, context);
  resolver_.for_each_hit(document, batches, [&](const PositionDelta& hit) {
    output_.write(resolver_.make_hit_row(hit), {}, context);
  });
}

void HitReducer::write_text_rows(const DocumentKey& document, Values& batches, Context& context) {
  const RowWriter& writer = *output_.get_writer();
  std::optional<std::size_t> name_size;
  resolver_.for_each_hit(document, batches, [&](const PositionDelta& hit) {
    if (!name_size) {
      row_.clear();
      writer.append_cells(0, std::array<RowCell, 1>{resolver_.document_name()}, row_);
      name_size = row_.size();
      const std::vector<std::string_view> values = resolver_.get_kept_values();
      kept_cells_.clear();
      writer.append_cells(column_count_ - values.size(),
                          std::vector<RowCell>(values.begin(), values.end()), kept_cells_);
    }
    row_.resize(*name_size);
    const auto [line, column] = resolver_.position();
    writer.append_cells(1, std::array<RowCell, 2>{line, column}, row_);
    context.write(row_.append(hit.cells).append(kept_cells_), {});
  });
}

}  // namespace millrace::jobs
