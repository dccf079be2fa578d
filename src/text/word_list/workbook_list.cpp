#include "text/word_list/workbook_list.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <millrace/utf8.h>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "formats/office/workbook.h"

namespace millrace {
namespace {

/// The text of a sheet may be this many times as large as the file, plus `sheet_size_slack`.
constexpr std::size_t max_sheet_expansion_ratio = 16;
constexpr std::size_t sheet_size_slack = 4 * mib;

/// Each row is on the line with its number, unless an earlier cell has a line break.
std::string convert_sheet_to_csv(const Workbook& workbook, const Sheet& sheet,
                                 std::string_view path, std::size_t max_size) {
  std::string csv;
  std::uint64_t line = 1;
  for (SheetReader reader(workbook, sheet); const auto row = reader.read_row();) {
    if (std::ranges::contains(row->cells, true, &SheetCell::is_formula)) {
      fail(Error::Kind::input,
           "{}:{}: a formula has no stored value; open the file in a spreadsheet and save it", path,
           row->number);
    }
    const std::string text = row->format_csv();
    const std::uint64_t line_end_count = std::max(row->number, line + (csv.empty() ? 0 : 1)) - line;
    if (csv.size() + line_end_count + text.size() > max_size) {
      fail(Error::Kind::limit,
           "{}: the text is more than {} times as large as the file; save it as CSV", path,
           max_sheet_expansion_ratio);
    }
    csv.append(line_end_count, '\n').append(text);
    line += line_end_count + std::ranges::count(text, '\n');
  }
  return csv;
}

}  // namespace

bool is_workbook_list(std::string_view bytes, std::string_view path) {
  return bytes.starts_with("PK\x03\x04") || ends_with_ignoring_case(path, ".xlsx");
}

void read_workbook_sheets(std::string_view bytes, std::string_view path, const ListFormat& format,
                          const SheetListCallback& on_sheet) {
  const std::size_t max_size = sheet_size_slack + max_sheet_expansion_ratio * bytes.size();
  OfficePackage package(
      bytes, {escape_control_characters(path), max_size / Workbook::shared_string_limit_factor});
  const Workbook workbook(package);
  std::vector<const Sheet*> sheets;
  for (const Sheet& sheet : workbook.get_sheets()) {
    if (SheetReader(workbook, sheet).read_row()) sheets.push_back(&sheet);
  }
  for (const Sheet* sheet : sheets) {
    // The suffix selects the layout.
    const std::string sheet_path = str_format("{}!/{}.csv", path, sheet->name);
    const std::string csv =
        convert_sheet_to_csv(workbook, *sheet, escape_control_characters(sheet_path), max_size);
    on_sheet({csv, sheet_path, format}, sheets.size() > 1 ? sheet->name : "");
  }
}

}  // namespace millrace
