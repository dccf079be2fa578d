#pragma once

#include "formats/output_format.h"

namespace millrace {

std::unique_ptr<RowWriter> make_csv_row_writer(const RowSchema& schema);

}  // namespace millrace
