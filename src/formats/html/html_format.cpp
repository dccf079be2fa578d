#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/memory_budget.h"
#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "formats/extracted_text.h"
#include "formats/html/html_encoding.h"
#include "formats/html/html_renderer.h"
#include "formats/html/validated_source.h"
#include "formats/input_format.h"

namespace millrace {
namespace {

/// Returns the map of a document that is a single chunk.
SourceMap compute_html_map(std::string_view html, const HtmlRenderer::Settings& settings) {
  HtmlRenderer renderer(settings);
  renderer.render_chunk(html, true);
  renderer.assign_positions(html);
  std::string text;
  SourceMap map;
  renderer.take_output(text, map);
  return map;
}

class HtmlExtractor final : public TextExtractor {
 public:
  explicit HtmlExtractor(const OpenRequest& request)
      : source_(request),
        path_(request.source.path),
        max_size_(request.limits.max_record_size),
        settings_{
            .is_exhaustive = request.source.is_exhaustive(),
            .has_map = request.source.needs_source_map(),
            .is_xml = ends_with_ignoring_case(request.source.get_uncompressed_path(), ".xhtml") ||
                      ends_with_ignoring_case(request.source.get_uncompressed_path(), ".xht"),
            .source_offset = source_.get_start_offset()},
        offset_(settings_.source_offset) {}

  bool extract_piece(TextPiece& piece) override {
    const std::string_view chunk = read_chunk(piece);
    const bool is_last = source_.has_ended();
    // Most pages are one chunk and have no hit, so their maps are never computed.
    const bool has_lazy_map = settings_.has_map && !renderer_ && is_last;
    const bool has_eager_map = settings_.has_map && !has_lazy_map;
    if (!renderer_) {
      HtmlRenderer::Settings settings = settings_;
      settings.has_map = has_eager_map;
      renderer_.emplace(settings);
    }
    const std::size_t consumed_size = renderer_->render_chunk(chunk, is_last);
    if (has_eager_map) renderer_->assign_positions(chunk.substr(0, consumed_size));
    SourceMap map;
    renderer_->take_output(piece.text, map);
    piece.source_end = renderer_->get_source_end();
    if (has_lazy_map) {
      piece.get_source_map = [html = std::string(chunk), settings = settings_] {
        return compute_html_map(html, settings);
      };
    } else if (has_eager_map) {
      piece.get_source_map = [map = std::move(map)] { return map; };
    }
    remainder_ = std::string(chunk.substr(consumed_size));
    offset_ += consumed_size;
    check_limits();
    return !is_last;
  }

 private:
  /// Returns `remainder_` and more. An incomplete token is scanned again from its start, so its
  /// size must double each time for the total to stay linear.
  std::string_view read_chunk(TextPiece& piece) {
    if (remainder_.empty()) return source_.read_chunk(piece.replacement_count);
    const std::size_t min_size = std::min(2 * remainder_.size(), max_size_ + 1);
    while (remainder_.size() < min_size && !source_.has_ended()) {
      remainder_ += source_.read_chunk(piece.replacement_count);
    }
    return remainder_;
  }

  void check_limits() const {
    if (remainder_.size() > max_size_) {
      fail(Error::Kind::limit,
           "{}: the tag or fallback content at byte offset {} is longer than {}", path_, offset_,
           describe_record_limit(max_size_));
    }
    if (renderer_->get_deferred_size() > max_size_) {
      fail(Error::Kind::limit,
           "{}: the attributes and annotations of the paragraph at byte offset {} exceed {}", path_,
           offset_, describe_record_limit(max_size_));
    }
  }

  ValidatedSource source_;
  std::string_view path_;
  std::size_t max_size_;
  HtmlRenderer::Settings settings_;
  std::optional<HtmlRenderer> renderer_;
  std::string remainder_;
  std::uint64_t offset_;  ///< Of `remainder_`.
};

std::unique_ptr<BlockReader> open_html(const OpenRequest& request) {
  return open_extracted_text(request, std::make_unique<HtmlExtractor>(request));
}

}  // namespace

constexpr InputFormat html_format{
    .name = "html",
    .option_value = InputOptions::Format::html,
    .suffixes = {".html", ".htm", ".xhtml", ".xht", ".shtml", ".shtm"},
    .find_declared_encoding = find_html_encoding,
    .open = open_html};

}  // namespace millrace
