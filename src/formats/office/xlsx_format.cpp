#include <optional>
#include <utility>

#include <millrace/utf8.h>

#include "base/messages.h"
#include "formats/office/sheet_documents.h"
#include "formats/xml/xml_text.h"

namespace millrace {
namespace {

/// Returns the cells of `row`. The position of all text in a cell is its row and column.
XmlText join_cells(const InputSource& source, const SheetRow& row) {
  XmlText text;
  for (const SheetCell& cell : row.cells) {
    text.content.separate();
    const std::size_t begin = text.content.text.size();
    if (source.needs_source_map()) {
      text.content.append(cell.text, {.source_offset = begin,
                                      .is_verbatim = false,
                                      .position = {row.number, cell.column + 1}});
    } else {
      text.content.text += cell.text;
    }
    text.mark_html(source, begin, false);
  }
  return text;
}

/// The rows of one block, all from one sheet.
struct SheetBlockParser final : BlockParser {
  BlockStats parse(Block& block, const DocumentCallback& on_document) override {
    BlockStats stats{.record_count = documents.size(), .document_count = documents.size()};
    const InputSource& source = block.source;
    std::vector<std::string_view> kept_values;
    for (auto& [row, id, values, lacks_fields] : documents) {
      stats.missing_field_count += lacks_fields ? 1 : 0;
      kept_values.assign(values.begin(), values.end());
      if (id.empty() && !sheet_path.empty()) id = str_format("{}:{}", sheet_path, row.number);
      join_cells(source, row)
          .emit(source,
                {source.path, source.file_index, preceding_row_count + row.number, id, kept_values},
                on_document);
    }
    return stats;
  }

  std::vector<RowDocument> documents;
  std::string sheet_path;  ///< Empty if it is the workbook's only sheet.
  std::uint64_t preceding_row_count = 0;
};

class WorkbookReader final : public BlockReader {
 public:
  WorkbookReader(const OpenRequest& request, std::unique_ptr<OfficePackage> package)
      : source_(request.source),
        block_size_(request.limits.size),
        package_(std::move(package)),
        workbook_(*package_) {}

  bool read_block(Block& block, const Cut& /*cut*/) override {
    const auto parser = std::make_shared<SheetBlockParser>();
    while (parser->documents.empty()) {
      if (!sheet_ && !open_next_sheet()) return false;
      if (workbook_.get_sheets().size() > 1) parser->sheet_path = sheet_path_;
      parser->preceding_row_count = preceding_row_count_;
      for (std::size_t size = 0; sheet_ && size < block_size_;) {
        if (std::optional<RowDocument> document = sheet_->read_document()) {
          last_row_number_ = document->row.number;
          size += parser->documents.emplace_back(std::move(*document)).get_memory_size();
        } else {
          sheet_.reset();
        }
      }
      if (!sheet_) preceding_row_count_ += std::exchange(last_row_number_, 0);
    }
    block.source = source_;
    block.parser = parser;
    block.body_offset = block.body_size = 0;
    return true;
  }

 private:
  bool open_next_sheet() {
    const std::vector<Sheet>& sheets = workbook_.get_sheets();
    if (next_sheet_index_ == sheets.size()) {
      if (!has_header_ && missing_column_error_) throw Error(*missing_column_error_);
      return false;
    }
    const Sheet& sheet = sheets[next_sheet_index_++];
    sheet_path_ = source_.path;
    if (sheets.size() > 1) sheet_path_ += "!/" + escape_control_characters(sheet.name);
    sheet_.emplace(*package_, workbook_, sheet, source_, sheet_path_);
    has_header_ |= sheet_->has_header();
    if (!missing_column_error_) missing_column_error_ = sheet_->get_missing_column_error();
    return true;
  }

  InputSource source_;
  std::size_t block_size_;
  std::unique_ptr<OfficePackage> package_;
  Workbook workbook_;

  std::size_t next_sheet_index_ = 0;
  std::string sheet_path_;
  std::optional<SheetDocumentReader> sheet_;
  std::uint64_t last_row_number_ = 0;
  std::uint64_t preceding_row_count_ = 0;  ///< In all earlier sheets.
  bool has_header_ = false;
  std::optional<Error> missing_column_error_;
};

std::unique_ptr<BlockReader> open_xlsx(const OpenRequest& request) {
  std::unique_ptr<OfficePackage> package = OfficePackage::open(request);
  if (!package) return nullptr;
  return std::make_unique<WorkbookReader>(request, std::move(package));
}

/// The shared strings, and the package if it is not a regular file.
std::size_t get_xlsx_reader_memory(std::size_t max_record_size) {
  return (Workbook::shared_string_limit_factor + 1) * max_record_size;
}

}  // namespace

constexpr InputFormat xlsx_format{.name = "xlsx",
                                  .option_value = InputOptions::Format::xlsx,
                                  .suffixes = {".xlsx", ".xlsm", ".xltx", ".xltm"},
                                  .fields = InputFormat::Fields::optional,
                                  .is_binary = true,
                                  .editing = InputFormat::Editing::unsupported,
                                  .get_reader_memory = get_xlsx_reader_memory,
                                  .open = open_xlsx};

}  // namespace millrace
