#pragma once

#include <functional>
#include <string_view>

#include "text/word_list/list_file.h"

namespace millrace {

/// Whether the list file `bytes` is an Excel workbook, or is named as one.
bool is_workbook_list(std::string_view bytes, std::string_view path);

/// Receives a sheet as CSV. `sheet_name` is empty if no other sheet has a value.
using SheetListCallback = std::function<void(const ListFile& list, std::string_view sheet_name)>;

/// Calls `on_sheet` with each sheet that has a value, hidden or not.
void read_workbook_sheets(std::string_view bytes, std::string_view path, const ListFormat& format,
                          const SheetListCallback& on_sheet);

}  // namespace millrace
