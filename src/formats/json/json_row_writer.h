#pragma once

#include "formats/output_format.h"

namespace millrace {

std::unique_ptr<RowWriter> make_json_row_writer(const RowSchema& schema);

/// Appends `text` as a JSON string. The result is valid JSON even if `text` is not valid UTF-8, and
/// is safe inside an HTML script element.
void append_json_string(std::string_view text, std::string& out);

}  // namespace millrace
