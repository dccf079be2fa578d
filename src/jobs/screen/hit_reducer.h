// The reducer for `ScreenOptions::By::hit`.
#pragma once

#include <string>
#include <string_view>

#include <millrace/job.h>
#include <millrace/screen.h>

#include "jobs/row_output.h"
#include "jobs/screen/position_resolver.h"

template <>
struct millrace::Codec<millrace::HitRow>
    : Fields<&HitRow::document, &HitRow::file_index, &HitRow::record, &HitRow::line,
             &HitRow::column, &HitRow::term, &HitRow::category, &HitRow::match_begin,
             &HitRow::match_end, &HitRow::is_loose, &HitRow::replacement, &HitRow::kept_values,
             &HitRow::context> {};

namespace millrace::jobs {

class HitReducer : public Reducer<DeltaKey, DeltaBatch, std::string_view, None> {
 public:
  static constexpr bool independent_keys = true;

  void setup(Context& context);
  void reduce(const DocumentKey& document, Values& batches, Context& context);
  void cleanup(Context& /*context*/) { resolver_.cleanup(); }

 private:
  void write_text_rows(const DocumentKey& document, Values& batches, Context& context);

  PositionResolver resolver_;
  RowOutput output_;
  std::size_t column_count_ = 0;
  std::string row_;
  std::string kept_cells_;
};

}  // namespace millrace::jobs
