#include "formats/output_format.h"

#include <utility>

#include "formats/csv/csv_row_writer.h"
#include "formats/csv/tsv_row_writer.h"
#include "formats/json/json_row_writer.h"

namespace millrace {
namespace {

struct OutputFormatEntry {
  std::string_view name;
  std::unique_ptr<RowWriter> (*make_writer)(const RowSchema&);
};

/// Indexed by OutputFormat.
constexpr std::array output_format_table{
    OutputFormatEntry{"tsv", make_tsv_row_writer},
    OutputFormatEntry{"csv", make_csv_row_writer},
    OutputFormatEntry{"json", make_json_row_writer},
};

}  // namespace

std::vector<std::string> get_output_format_names() {
  std::vector<std::string> names;
  names.reserve(output_format_table.size());
  for (const OutputFormatEntry& entry : output_format_table) names.emplace_back(entry.name);
  return names;
}

std::unique_ptr<RowWriter> make_row_writer(OutputFormat format, const RowSchema& schema) {
  return output_format_table.at(std::to_underlying(format)).make_writer(schema);
}

}  // namespace millrace
