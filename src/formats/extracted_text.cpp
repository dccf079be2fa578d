#include "formats/extracted_text.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "base/workers.h"
#include "formats/plain_text/text_parser.h"
#include "formats/plain_text/text_reader.h"

namespace millrace {
namespace {

/// A piece that a block may still need for its SourceMap.
struct RetainedPiece {
  std::uint64_t text_end() const { return text_offset + piece.text.size(); }

  TextPiece piece;
  std::uint64_t text_offset = 0;
  SourceMap map;  ///< Used if `piece.get_source_map` is empty.
};

using RetainedPieces = std::vector<std::shared_ptr<const RetainedPiece>>;

/// Returns the segments of `pieces` that overlap the text `[begin, end)`, with their whole text.
MappedText::Content join_pieces(const RetainedPieces& pieces, std::uint64_t begin,
                                std::uint64_t end) {
  MappedText::Content content{.text = {}, .text_offset = begin, .map = {}};
  for (const auto& retained : pieces) {
    const auto& [piece, offset, stored_map] = *retained;
    const SourceMap computed_map = piece.get_source_map ? piece.get_source_map() : SourceMap();
    const SourceMap& map = piece.get_source_map ? computed_map : stored_map;
    for (auto segment = std::ranges::upper_bound(map, begin - std::min(begin, offset), {},
                                                 &SourceSegment::text_end);
         segment != map.end() && offset + segment->text_offset < end; ++segment) {
      content.map.emplace_back(*segment).text_offset += offset;
    }
  }
  if (!content.map.empty()) {
    content.text_offset = std::min(begin, content.map.front().text_offset);
    end = std::max(end, content.map.back().text_end());
  }
  for (const auto& retained : pieces) {
    const std::uint64_t first = std::max(content.text_offset, retained->text_offset);
    const std::uint64_t last = std::min(end, retained->text_end());
    if (first < last) {
      content.text.append(retained->piece.text, first - retained->text_offset, last - first);
    }
  }
  return content;
}

/// Parses one block.
class ExtractedTextParser final : public BlockParser {
 public:
  ExtractedTextParser(RetainedPieces pieces, std::uint64_t replacement_count)
      : pieces_(std::move(pieces)), replacement_count_(replacement_count) {}

  BlockStats parse(Block& block, const DocumentCallback& on_document) override {
    const MappedText mapped([&] {
      return join_pieces(pieces_, block.document_offset,
                         block.document_offset + block.body_size + block.margins.after);
    });
    BlockStats stats = emit_text_block(
        block, block.source.needs_source_map() ? &mapped : nullptr,
        [&](std::vector<Edit>& edits) { mapped.translate_edits(edits); }, on_document);
    stats.replacement_count = replacement_count_;
    return stats;
  }

 private:
  RetainedPieces pieces_;
  std::uint64_t replacement_count_;
};

/// The text of all pieces.
class PieceStream final : public ByteStream {
 public:
  PieceStream(const OpenRequest& request, std::unique_ptr<TextExtractor> extractor)
      : extractor_(std::move(extractor)),
        stop_(request.stop),
        retains_pieces_(request.source.needs_source_map()),
        max_lazy_size_(request.limits.size) {}

  std::size_t read(char* buffer, std::size_t size) override {
    while (unread_.empty() && has_more_) extract_piece();
    const std::size_t count = unread_.copy(buffer, size);
    unread_.remove_prefix(count);
    return count;
  }

  /// Sets what `block` needs beyond its text, and releases the pieces that end within it.
  void attach_pieces(Block& block) {
    const std::uint64_t end = block.document_offset + block.body_size;
    RetainedPieces overlapping;
    for (const auto& retained : retained_) {
      if (retained->text_offset < end + block.margins.after) overlapping.push_back(retained);
    }
    block.parser = std::make_shared<ExtractedTextParser>(std::move(overlapping),
                                                         std::exchange(replacement_count_, 0));
    for (; !retained_.empty() && retained_.front()->text_end() <= end; retained_.pop_front()) {
      source_end_ = retained_.front()->piece.source_end;
    }
    block.source_end = source_end_;
  }

 private:
  void extract_piece() {
    check_stop(stop_);
    current_ = std::make_shared<RetainedPiece>();
    TextPiece& piece = current_->piece;
    has_more_ = extractor_->extract_piece(piece);
    unread_ = piece.text;
    current_->text_offset = std::exchange(text_size_, text_size_ + piece.text.size());
    replacement_count_ += piece.replacement_count;
    if (!retains_pieces_ || piece.text.empty()) return;
    // The function may hold much more source than there is text, so only one is retained.
    if (has_more_ || piece.text.size() > max_lazy_size_) {
      current_->map = std::exchange(piece.get_source_map, {})();
    }
    retained_.push_back(current_);
  }

  std::unique_ptr<TextExtractor> extractor_;
  std::stop_token stop_;
  bool retains_pieces_;
  std::size_t max_lazy_size_;

  bool has_more_ = true;
  std::shared_ptr<RetainedPiece> current_;
  std::string_view unread_;
  std::deque<std::shared_ptr<const RetainedPiece>> retained_;
  std::uint64_t text_size_ = 0;
  std::uint64_t source_end_ = 0;
  std::uint64_t replacement_count_ = 0;
};

class ExtractedTextReader final : public BlockReader {
 public:
  ExtractedTextReader(const OpenRequest& request, std::unique_ptr<PieceStream> pieces)
      : pieces_(*pieces), text_reader_(make_text_reader(request, {std::move(pieces)})) {}

  bool read_block(Block& block, const Cut& cut) override {
    if (!text_reader_->read_block(block, cut)) return false;
    pieces_.attach_pieces(block);
    return true;
  }

 private:
  PieceStream& pieces_;
  std::unique_ptr<BlockReader> text_reader_;
};

}  // namespace

std::unique_ptr<BlockReader> open_extracted_text(const OpenRequest& request,
                                                 std::unique_ptr<TextExtractor> extractor) {
  return std::make_unique<ExtractedTextReader>(
      request, std::make_unique<PieceStream>(request, std::move(extractor)));
}

}  // namespace millrace
