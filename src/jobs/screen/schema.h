#pragma once

#include <cstddef>

#include <millrace/config.h>
#include <millrace/context.h>
#include <millrace/input_options.h>

#include "formats/output_format.h"

namespace millrace::jobs {

/// The columns of a hit's row that only a reducer knows: document, line and column.
inline constexpr std::size_t position_column_count = 3;

void set_kept_fields(Config& config, const FieldList& names);
std::size_t get_kept_field_count(const Config& config);

/// Returns the columns for the job's `by`. The kept fields come last.
RowSchema make_screen_schema(const Config& config, bool has_replacements);

/// Whether the rows of hits have a column of replacements.
bool shows_replacements(TaskContext& context);

}  // namespace millrace::jobs
