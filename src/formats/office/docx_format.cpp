#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <millrace/utf8.h>

#include "base/messages.h"
#include "formats/extracted_text.h"
#include "formats/office/paragraph_parser.h"
#include "formats/office/workbook.h"

namespace millrace {
namespace {

/// A source offset holds the index of a TextPart above this many bits of an offset within it.
constexpr int part_offset_bits = 44;

TextScope choose_text_scope(const InputSource& source) {
  if (source.mode == TextMode::aligned) return TextScope::editable;
  return source.is_exhaustive() ? TextScope::exhaustive : TextScope::visible;
}

std::vector<TextPart> find_document_parts(OfficePackage& package, TextScope scope) {
  const std::string main_part = package.find_main_part();
  std::vector<TextPart> parts{{main_part}};
  find_text_parts(package, main_part, scope, parts);
  if (scope != TextScope::visible) find_text_parts(package, "", scope, parts);
  return parts;
}

class DocxExtractor final : public TextExtractor {
 public:
  DocxExtractor(const OpenRequest& request, std::unique_ptr<OfficePackage> package)
      : package_(std::move(package)),
        scope_(choose_text_scope(request.source)),
        parts_(find_document_parts(*package_, scope_)),
        piece_size_(request.limits.size) {
    output_.maps_source = request.source.needs_source_map();
  }

  bool extract_piece(TextPiece& piece) override {
    while (part_index_ < parts_.size() && output_.content.get_memory_size() <= piece_size_) {
      if (!read_part_chunk()) ++part_index_;
    }
    piece.text = std::move(output_.content.text);
    if (output_.maps_source) {
      piece.get_source_map = [map = std::move(output_.content.map)] { return map; };
    }
    output_.content.clear();
    return part_index_ < parts_.size();
  }

 private:
  /// Returns false at the end of the part.
  bool read_part_chunk() {
    const TextPart& part = parts_[part_index_];
    const std::uint64_t start_offset = std::uint64_t{part_index_} << part_offset_bits;
    if (part.kind == TextPart::Kind::workbook) {
      MappedString text;
      text.append(read_embedded_workbook(*package_, part.name),
                  {.source_offset = start_offset, .source_size = 1, .is_verbatim = false});
      output_.move_from(text);
      output_.start_next_paragraph();
      return false;
    }
    if (!parser_) {
      XmlOptions options = package_->make_xml_options(part.name);
      options.maps_source = output_.maps_source;
      options.start_offset = start_offset;
      parser_.emplace(std::move(options), part.kind, scope_, output_);
      stream_ = package_->open_part(part.name);
    }
    const bool has_more = parser_->parse_chunk(*stream_);
    const std::string& root_name = parser_->get_root_name();
    if (part_index_ == 0 && !root_name.empty() && root_name != "document") {
      fail(Error::Kind::input, "{} is not a Word document; give it the suffix of its format{}",
           package_->get_options().path, package_->get_options().exclusion_hint);
    }
    if (!has_more) parser_.reset();
    return has_more;
  }

  std::unique_ptr<OfficePackage> package_;
  TextScope scope_;
  std::vector<TextPart> parts_;
  std::size_t piece_size_;

  std::size_t part_index_ = 0;
  ParagraphText output_;
  std::unique_ptr<ByteStream> stream_;
  std::optional<ParagraphParser> parser_;
};

std::unique_ptr<BlockReader> open_docx(const OpenRequest& request) {
  std::unique_ptr<OfficePackage> package = OfficePackage::open(request);
  if (!package) return nullptr;
  return open_extracted_text(request, std::make_unique<DocxExtractor>(request, std::move(package)));
}

void write_edited_docx(const OpenRequest& request, std::span<const Edit> edits, File& copy) {
  const std::unique_ptr<OfficePackage> package = OfficePackage::open(request);
  if (!package) return;
  const std::vector<TextPart> parts = find_document_parts(*package, TextScope::editable);
  std::map<std::string, std::vector<Edit>> part_edits;
  for (const Edit& edit : edits) {
    const std::uint64_t part_index = edit.begin >> part_offset_bits;
    const TextPart& part = parts.at(part_index);
    if (part.kind == TextPart::Kind::workbook) {
      fail(Error::Kind::input,
           "cannot mask {}: a hit is in the embedded workbook {}; edit the data of that chart or "
           "object in Word",
           request.source.path, escape_control_characters(part.name));
    }
    const std::uint64_t start_offset = part_index << part_offset_bits;
    part_edits[part.name].push_back(
        {edit.begin - start_offset, edit.end - start_offset, edit.text});
  }
  for (auto& [part, edits_of_part] : part_edits) {
    std::ranges::stable_sort(edits_of_part, {}, &Edit::begin);
  }
  package->write_copy(part_edits, copy);
}

}  // namespace

constexpr InputFormat docx_format{
    .name = "docx",
    .option_value = InputOptions::Format::docx,
    .suffixes = {".docx", ".docm", ".dotx", ".dotm"},
    .is_binary = true,
    .editing = InputFormat::Editing::container,
    // The package if it is not a regular file, Expat's buffers, and the deferred text.
    .get_reader_memory = [](std::size_t max_record_size) { return 3 * max_record_size; },
    .open = open_docx,
    .write_edited_copy = write_edited_docx};

}  // namespace millrace
