#include <memory>
#include <string>
#include <utility>

#include "base/memory_budget.h"
#include "base/messages.h"
#include "formats/extracted_text.h"
#include "formats/html/validated_source.h"
#include "formats/input_format.h"
#include "formats/markdown/markdown_renderer.h"

namespace millrace {
namespace {

/// md4c needs the whole file, which may have this fraction of `max_record_size`.
constexpr std::size_t markdown_size_divisor = 4;

/// The file, md4c's blocks, the generated HTML, the text and three maps, per byte of the file.
constexpr std::size_t markdown_memory_factor = 12;

class MarkdownExtractor final : public TextExtractor {
 public:
  explicit MarkdownExtractor(const OpenRequest& request)
      : source_(request),
        max_record_size_(request.limits.max_record_size),
        needs_map_(request.source.needs_source_map()),
        settings_{.path = request.source.path,
                  .is_exhaustive = request.source.is_exhaustive(),
                  .stop = request.stop} {}

  bool extract_piece(TextPiece& piece) override {
    std::string markdown = read_file(piece);
    piece.text = render_markdown(markdown, settings_).text;
    piece.source_end = source_.get_start_offset() + markdown.size();
    if (!needs_map_) return false;
    settings_.has_map = true;
    piece.get_source_map = [markdown = std::move(markdown), settings = settings_,
                            start_offset = source_.get_start_offset()] {
      SourceMap map = render_markdown(markdown, settings).map;
      assign_positions(map, markdown, 0, {});
      for (SourceSegment& segment : map) segment.source_offset += start_offset;
      return map;
    };
    return false;
  }

 private:
  std::string read_file(TextPiece& piece) {
    std::string markdown;
    while (!source_.has_ended()) {
      markdown += source_.read_chunk(piece.replacement_count);
      if (markdown.size() <= max_record_size_ / markdown_size_divisor) continue;
      fail(Error::Kind::limit, "{}: the Markdown file is larger than the limit of {}; {}{}",
           settings_.path, format_size(max_record_size_ / markdown_size_divisor),
           max_record_size_ < MemoryBudget::max_record_size
               ? "more `memory` or fewer `threads` raise it, up to 16 MiB"
               : "split the file",
           settings_.is_exhaustive ? "" : "; `input_format` text reads it raw, at any size");
    }
    return markdown;
  }

  ValidatedSource source_;
  std::size_t max_record_size_;
  bool needs_map_;
  MarkdownSettings settings_;
};

std::size_t get_markdown_memory(std::size_t max_record_size) {
  return max_record_size / markdown_size_divisor * markdown_memory_factor;
}

std::unique_ptr<BlockReader> open_markdown(const OpenRequest& request) {
  return open_extracted_text(request, std::make_unique<MarkdownExtractor>(request));
}

}  // namespace

constexpr InputFormat markdown_format{.name = "markdown",
                                      .option_value = InputOptions::Format::markdown,
                                      .suffixes = {".md", ".markdown", ".mdown", ".mkd", ".mkdn"},
                                      .get_reader_memory = get_markdown_memory,
                                      .open = open_markdown};

}  // namespace millrace
