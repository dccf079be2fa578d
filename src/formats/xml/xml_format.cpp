#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "formats/extracted_text.h"
#include "formats/xml/feed_reader.h"
#include "formats/xml/xml_text.h"

namespace millrace {
namespace {

/// Reads a file that is not a feed as one document.
class XmlExtractor final : public TextExtractor, XmlTextParser {
 public:
  XmlExtractor(const OpenRequest& request, XmlSource xml)
      : XmlTextParser(xml.get_options(), request.source),
        xml_(std::move(xml)),
        max_node_size_(request.limits.max_record_size) {}

  bool extract_piece(TextPiece& piece) override {
    bool has_more = true;
    while (has_more && output_.text.empty()) has_more = xml_.feed(*this);
    if (!has_more) flush_text(true);
    piece.text = std::move(output_.text);
    if (source_.needs_source_map()) {
      piece.get_source_map = [map = std::move(output_.map)] { return map; };
    }
    output_.clear();
    piece.source_end = source_end_;
    piece.replacement_count = xml_.take_replacement_count();
    return has_more;
  }

 private:
  static constexpr std::size_t preferred_piece_size = 64 * kib;
  static constexpr std::size_t max_piece_size = 4 * preferred_piece_size;

  void start_element(std::string_view name, const XmlAttributes& attributes) override {
    open_element(name, attributes, false);
    check_size(get_text().get_memory_size(), 2 * max_node_size_, "an element");
  }

  void end_element(std::string_view /*name*/) override {
    const bool is_phrase_end = close_element();
    const std::size_t size = get_text().get_memory_size();
    if (is_phrase_end && size + deferred_.get_memory_size() >= preferred_piece_size) {
      flush_text(true);
    } else if (size >= max_piece_size) {
      flush_text(deferred_.get_memory_size() >= max_piece_size);
    }
  }

  void add_text(std::string_view text) override {
    XmlTextParser::add_text(text);
    if (get_text().get_memory_size() <= max_node_size_) return;
    if (has_open_html()) fail_as_too_large("the HTML in an element");
    flush_text(false);
  }

  /// `includes_deferred` interrupts the flow of the text, so that no phrase spans this point.
  void flush_text(bool includes_deferred) {
    take_text(false).render(source_, output_, deferred_);
    if (includes_deferred && !deferred_.text.empty()) {
      output_.text += "\n\n";
      output_.append_separately(std::exchange(deferred_, {}));
    }
    if (deferred_.text.empty()) source_end_ = get_event_begin();
    check_size(output_.get_memory_size(), 4 * max_node_size_, "the text of the entities");
  }

  XmlSource xml_;
  std::size_t max_node_size_;
  MappedString output_;
  MappedString deferred_;
  std::uint64_t source_end_ = 0;
};

std::unique_ptr<BlockReader> open_xml(const OpenRequest& request) {
  XmlSource xml(request);
  if (is_feed(xml)) return open_feed(request, std::move(xml));
  if (!request.source.options->field.empty()) {
    fail(Error::Kind::input,
         "`field` requires records, but {} is not an RSS or Atom feed; read it in a separate run "
         "without `field`{}",
         request.source.path, request.source.get_exclusion_hint());
  }
  return open_extracted_text(request, std::make_unique<XmlExtractor>(request, std::move(xml)));
}

}  // namespace

constexpr InputFormat xml_format{
    .name = "XML",
    .option_value = InputOptions::Format::xml,
    .suffixes = {".xml", ".rss", ".atom", ".wxr"},
    .fields = InputFormat::Fields::optional,
    .find_declared_encoding = find_xml_encoding,
    // Expat's buffers, and one item with its source map.
    .get_reader_memory = [](std::size_t max_record_size) { return 3 * max_record_size; },
    .open = open_xml};

}  // namespace millrace
