#include "formats/record_reader.h"

#include <algorithm>
#include <atomic>
#include <string>
#include <utility>

#include "base/memory_budget.h"
#include "base/messages.h"
#include "base/unicode/simd/scan.h"
#include "base/unicode/utf8.h"

namespace millrace {
namespace {

/// Outlives its reader for as long as a worker holds one of its blocks.
class RecordParser final : public BlockParser {
 public:
  explicit RecordParser(std::unique_ptr<RecordSyntax> file_syntax)
      : syntax(std::move(file_syntax)) {}

  BlockStats parse(Block& block, const DocumentCallback& on_document) override {
    std::span<char> text(block.bytes.data() + block.body_offset, block.body_size);
    std::string repaired;
    std::uint64_t replacement_count = 0;
    const bool is_valid = block.validate_utf8();
    if (!is_valid && block.source.mode == TextMode::aligned) {
      block.overwrite_invalid_utf8('\x7F');  // JSON does not allow NUL.
    } else if (!is_valid) {
      replacement_count = append_repaired_utf8(block.body(), repaired);
      repaired.append(PaddedView::padding, '\0');
      text = {repaired.data(), repaired.size() - PaddedView::padding};
    }
    RecordBlock records(block, text, on_document);
    BlockStats stats = syntax->parse(records);
    block.record_layout.text.reset();  // It may hold a decompressor.
    stats.document_count = stats.record_count;
    stats.replacement_count += replacement_count;
    release();
    return stats;
  }

  /// The last `release` runs the checks of the whole file.
  void retain() { ++pending_count_; }
  void release() {
    if (--pending_count_ == 0) syntax->finish();
  }

  const std::unique_ptr<RecordSyntax> syntax;

 private:
  std::atomic<std::size_t> pending_count_ = 1;  ///< The reader, and each block not yet parsed.
};

class RecordReader final : public BlockReader {
 public:
  RecordReader(const OpenRequest& request, DecodedText text, std::unique_ptr<RecordSyntax> syntax)
      : stream_(std::move(text.stream)),
        source_(request.source),
        limits_(request.limits),
        parser_(std::make_shared<RecordParser>(std::move(syntax))),
        offset_(text.offset) {}

  bool read_block(Block& block, const Cut& /*cut*/) override {
    if (has_read_last_block_) {
      parser_->release();
      return false;
    }
    block.bytes.clear();
    block.bytes.append(remainder_);
    fill(block.bytes, limits_.size);
    const bool is_first_block = !std::exchange(has_started_, true);
    const std::size_t begin = is_first_block ? skip_header(block) : 0;
    const std::size_t size = choose_size(block.bytes, begin);
    has_read_last_block_ = has_stream_ended_;
    block.record_layout = {.range = {},
                           .is_verbatim = true,
                           .is_last_block = has_read_last_block_,
                           .text = is_first_block ? stream_ : nullptr};
    set_body(block, begin, size);
    advance_past(block.body());
    remainder_ = block.bytes.view().substr(begin + size);
    parser_->retain();
    block.parser = parser_;
    return true;
  }

 private:
  void fill(Buffer& bytes, std::size_t size) {
    has_stream_ended_ = has_stream_ended_ || !stream_->fill(bytes, size);
  }

  /// Doubles the text that follows `begin`, up to just over the record size limit.
  void grow(Buffer& bytes, std::size_t begin) {
    fill(bytes, begin + std::min(2 * (bytes.size() - begin) + kib, limits_.max_record_size + 2));
  }

  /// Returns the header's size.
  std::size_t skip_header(Block& block) {
    for (;; grow(block.bytes, 0)) {
      // A column name in the wrong encoding must not be reported as a missing column.
      const PaddedView prefix = block.bytes.view();
      set_body(block, 0, has_stream_ended_ ? prefix.size() : prefix.find_last_of("\r\n") + 1);
      block.validate_utf8();
      try {
        const auto size = parser_->syntax->read_header(prefix, has_stream_ended_);
        if (!size) continue;
        advance_past(prefix.slice(0, *size));
        return *size;
      } catch (const Error&) {
        if (has_stream_ended_ || prefix.size() > limits_.max_record_size) throw;
      }
    }
  }

  std::size_t choose_size(Buffer& bytes, std::size_t begin) {
    for (;; grow(bytes, begin)) {
      const PaddedView text = bytes.view().slice(begin, bytes.size() - begin);
      if (has_stream_ended_) return text.size();
      if (const std::size_t size = parser_->syntax->measure_complete_records(text, offset_))
        return size;
      if (text.size() > limits_.max_record_size) {
        fail(Error::Kind::limit,
             "{}:{}: unless a quote or bracket is unclosed, the record is longer than {}{}",
             source_.path, line_, describe_record_limit(limits_.max_record_size),
             parser_->syntax->get_long_record_hint());
      }
    }
  }

  void set_body(Block& block, std::size_t begin, std::size_t size) const {
    block.source = source_;
    block.body_offset = begin;
    block.body_size = size;
    block.margins = {};
    block.file_offset = offset_;
    block.source_end = offset_ + size;
    block.first_line = line_;
  }

  void advance_past(PaddedView text) {
    offset_ += text.size();
    line_ += simd::count_line_ends(text);
  }

  std::shared_ptr<ByteStream> stream_;
  InputSource source_;
  BlockLimits limits_;
  std::shared_ptr<RecordParser> parser_;

  std::string remainder_;  ///< The start of the next record.
  std::uint64_t offset_;
  std::uint64_t line_ = 1;
  bool has_started_ = false;
  bool has_stream_ended_ = false;
  bool has_read_last_block_ = false;  ///< It may be empty.
};

}  // namespace

void RecordBlock::set_record_range(RecordRange range) {
  if (text.data() != block_.body().data()) {
    range.begin = find_source_offset(range.begin);
    range.end = find_source_offset(range.end);
  }
  block_.record_layout.range = {block_.file_offset + range.begin, block_.file_offset + range.end,
                                range.separator_size};
}

/// A repair preserves every ASCII byte, and one of those borders each record.
std::size_t RecordBlock::find_source_offset(std::size_t offset) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  const std::string_view source = block_.body();
  for (; text_offset_ < offset; ++text_offset_) {
    if (is_ascii(text[text_offset_])) {
      ++source_offset_;
      continue;
    }
    while (source_offset_ < source.size() && !is_ascii(source[source_offset_])) ++source_offset_;
  }
  return source_offset_;
}

std::unique_ptr<BlockReader> open_records(const OpenRequest& request,
                                          std::unique_ptr<RecordSyntax> syntax) {
  return std::make_unique<RecordReader>(request, request.open_text(0), std::move(syntax));
}

}  // namespace millrace
