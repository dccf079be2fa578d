// The reducer for `By::verdict`, and for `By::document` with a report or kept fields.
#pragma once

#include <string_view>
#include <vector>

#include <millrace/job.h>
#include <millrace/screen.h>

#include "jobs/row_output.h"
#include "jobs/screen/position_resolver.h"
#include "jobs/screen/schema.h"
#include "jobs/screen/settings.h"
#include "jobs/screen/totals.h"

template <>
struct millrace::Codec<millrace::VerdictRow>
    : Fields<&VerdictRow::document, &VerdictRow::status, &VerdictRow::hit_count, &VerdictRow::terms,
             &VerdictRow::categories, &VerdictRow::kept_values> {};

namespace millrace::jobs {

class DocumentReducer : public Reducer<DeltaKey, DeltaBatch, std::string_view, None> {
 public:
  static constexpr bool independent_keys = true;

  void setup(Context& context) {
    const Config& config = context.config();
    resolver_.setup(context);
    output_.setup(config, screen_settings::format, make_screen_schema(config, false));
    is_by_verdict_ = screen_settings::get_by(config) == ScreenOptions::By::verdict;
  }

  void reduce(const DocumentKey& document, Values& batches, Context& context) {
    const std::uint64_t hit_count =
        resolver_.for_each_hit(document, batches, [](const PositionDelta& /*hit*/) {});
    const auto write_row = [&](const auto& row, std::initializer_list<RowCell> first_cells) {
      cells_ = first_cells;
      cells_.insert(cells_.end(), row.kept_values.begin(), row.kept_values.end());
      output_.write(row, cells_, context);
    };
    if (is_by_verdict_) {
      const VerdictRow row = resolver_.make_verdict_row();
      write_row(row, {row.document, row.status, row.hit_count, row.terms, row.categories});
    } else if (hit_count != 0) {
      const HitTotalRow row{resolver_.document_name(), hit_count, resolver_.get_kept_values()};
      write_row(row, {row.name, row.hit_count});
    }
  }

  void cleanup(Context& /*context*/) { resolver_.cleanup(); }

 private:
  PositionResolver resolver_;
  RowOutput output_;
  bool is_by_verdict_ = false;
  std::vector<RowCell> cells_;
};

}  // namespace millrace::jobs
