#include "formats/plain_text/text_reader.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "base/memory_budget.h"
#include "base/messages.h"
#include "base/unicode/simd/scan.h"
#include "base/unicode/utf8.h"
#include "formats/plain_text/simd/classify_text.h"
#include "formats/plain_text/text_parser.h"
#include "formats/plain_text/unicode_escapes.h"
#include "formats/simd/find.h"

namespace millrace {
namespace {

constexpr std::size_t max_character_size = 4;

std::size_t find_first_line_end(std::string_view text) {
  const std::size_t lf = text.find('\n');
  return std::min(lf, text.substr(0, lf).find('\r'));
}

std::size_t find_last_line_end(std::string_view text) {
  const auto find_last = [&](char byte, std::size_t from) {
    const void* found = ::memrchr(text.data() + from, byte, text.size() - from);
    return found == nullptr ? std::string_view::npos
                            : static_cast<const char*>(found) - text.data();
  };
  const std::size_t lf = find_last('\n', 0);
  const std::size_t cr = find_last('\r', lf + 1);
  return cr != std::string_view::npos ? cr : lf;
}

/// Returns the offset of the character that contains the byte at `offset`.
std::size_t find_character_start(std::string_view text, std::size_t offset) {
  for (std::size_t distance = 0; distance < max_character_size && distance <= offset; ++distance) {
    const std::size_t start = offset - distance;
    if (start == text.size() || !is_continuation_byte(text[start])) return start;
  }
  return offset;
}

/// Cuts the lines that one range of a file owns into blocks.
class PlainTextReader final : public BlockReader {
 public:
  PlainTextReader(const OpenRequest& request, DecodedText text)
      : stream_(std::move(text.stream)),
        source_(request.source),
        limits_(request.limits),
        range_begin_(request.begin),
        range_end_(text.is_splittable ? request.end : end_of_file),
        bom_size_(text.bom_size),
        buffer_offset_(text.offset) {}

  bool read_block(Block& block, const Cut& cut) override;

 private:
  void seek_first_line(Buffer& bytes);
  std::size_t choose_size(Buffer& bytes, const Cut& cut);
  void set_body(Block& block, std::size_t size);

  /// Returns the next `window_size` bytes, having also read the lookahead that they need.
  std::string_view fill(Buffer& bytes, std::size_t window_size);
  std::size_t get_initial_window_size() const;

  /// Returns the size of the margin that starts with `adjacent`. It is wider if decoding shrinks
  /// it.
  std::size_t choose_margin(std::string_view adjacent) const;
  std::size_t choose_margin_before(std::string_view bytes) const;

  std::uint64_t get_offset() const { return buffer_offset_ + body_offset_; }

  /// Returns the number of leading buffer bytes that can be discarded before the next block.
  std::size_t get_consumed_size(std::string_view bytes) const;
  void discard_prefix(std::size_t size);

  std::unique_ptr<ByteStream> stream_;
  InputSource source_;
  BlockLimits limits_;
  std::uint64_t range_begin_;
  std::uint64_t range_end_;
  std::size_t bom_size_;

  std::string remainder_;        ///< Bytes read for the previous block that the next one needs.
  std::uint64_t buffer_offset_;  ///< The file offset of the buffered bytes.
  std::size_t body_offset_ = 0;  ///< The next block's offset in the buffered bytes.
  std::optional<std::uint64_t> line_;
  bool has_started_ = false;
  bool has_stream_ended_ = false;
  bool is_finished_ = false;
};

bool PlainTextReader::read_block(Block& block, const Cut& cut) {
  if (is_finished_) return false;
  Buffer& bytes = block.bytes;
  bytes.clear();
  bytes.append(remainder_);
  const bool is_first_block = !std::exchange(has_started_, true);
  if (is_first_block) seek_first_line(bytes);
  const std::size_t size = is_finished_ ? 0 : choose_size(bytes, cut);
  if (size == 0) {
    is_finished_ = true;
    if (!is_first_block || range_begin_ != 0) return false;
  }
  set_body(block, size);
  body_offset_ += size;
  if (is_finished_) return true;
  const std::size_t consumed_size = get_consumed_size(bytes.view());
  remainder_ = bytes.view().substr(consumed_size);
  discard_prefix(consumed_size);
  return true;
}

void PlainTextReader::seek_first_line(Buffer& bytes) {
  if (range_begin_ == 0) {
    line_ = 1;
    return;
  }
  body_offset_ = std::max(range_begin_, buffer_offset_) - buffer_offset_;
  while (true) {
    const std::string_view text = fill(bytes, get_initial_window_size());
    const std::size_t end = find_first_line_end(text);
    body_offset_ = end == std::string_view::npos ? body_offset_ + text.size()
                                                 : skip_line_end(bytes.view(), body_offset_ + end);
    is_finished_ = text.empty() || get_offset() > range_end_;
    if (is_finished_ || end != std::string_view::npos) return;
    const std::size_t consumed_size = get_consumed_size(bytes.view());
    std::memmove(bytes.data(), bytes.data() + consumed_size, bytes.size() - consumed_size);
    bytes.truncate(bytes.size() - consumed_size);
    discard_prefix(consumed_size);
  }
}

std::size_t PlainTextReader::choose_size(Buffer& bytes, const Cut& cut) {
  // A line end at or after this offset ends the range's last line.
  const std::uint64_t last_owned_offset = range_end_ - std::min(range_end_, get_offset());
  for (std::size_t window_size = get_initial_window_size();;
       window_size = std::min(2 * window_size, limits_.max_record_size + 1)) {
    const std::string_view text = fill(bytes, window_size);
    const std::string_view buffered = bytes.view().substr(body_offset_);
    if (last_owned_offset < text.size()) {
      if (const std::size_t end = find_first_line_end(text.substr(last_owned_offset));
          end != std::string_view::npos) {
        is_finished_ = true;
        return skip_line_end(buffered, last_owned_offset + end);
      }
    }
    if (has_stream_ended_ && text.size() == buffered.size() &&
        text.size() <= limits_.max_record_size) {
      is_finished_ = true;
      return text.size();
    }
    if (const std::size_t end = find_last_line_end(text); end != std::string_view::npos) {
      const std::size_t size = skip_line_end(buffered, end);
      is_finished_ = get_offset() + size > range_end_;
      return size;
    }
    const std::string_view characters = text.substr(0, find_character_start(buffered, text.size()));
    std::size_t cut_size = std::min(cut(characters), characters.size());
    if (decodes_unicode_escapes(source_)) cut_size = find_escape_start(buffered, cut_size);
    if (const std::size_t size = find_character_start(buffered, cut_size); size != 0) return size;
    if (window_size > limits_.max_record_size) {
      fail(Error::Kind::limit, "{}: the word or line at byte offset {} is longer than {}",
           source_.path, get_offset(), describe_record_limit(limits_.max_record_size));
    }
  }
}

void PlainTextReader::set_body(Block& block, std::size_t size) {
  const std::size_t end = body_offset_ + size;
  const std::size_t margin =
      choose_margin(block.bytes.view().substr(end, limits_.margin + 2 * max_character_size));
  if (margin > limits_.margin) fill(block.bytes, size + margin - limits_.margin);
  const std::string_view bytes = block.bytes.view();
  const std::size_t before = std::min(body_offset_, choose_margin_before(bytes));
  const std::size_t after = margin == 0 ? 0 : margin + max_character_size - 1;
  const std::size_t margin_begin =
      before == 0 ? body_offset_ : find_character_start(bytes, body_offset_ - before);
  const std::size_t margin_end =
      std::max(find_character_start(bytes, std::min(bytes.size(), end + after)), end);
  block.source = source_;
  block.parser = get_plain_text_parser();
  block.body_offset = body_offset_;
  block.body_size = size;
  block.margins = {.before = body_offset_ - margin_begin,
                   .after = margin_end - end,
                   .reach_end = has_stream_ended_ && margin_end == bytes.size()};
  block.file_offset = get_offset();
  block.source_end = get_offset() + size;
  block.document_offset = get_offset() - bom_size_;
  block.first_line = line_;
  block.line_count = simd::count_line_ends(block.body());
  if (line_) *line_ += block.line_count;
  const bool ends_file = has_stream_ended_ && end == bytes.size();
  if (ends_file && size != 0 && bytes.back() != '\n' && bytes.back() != '\r') ++block.line_count;
}

std::string_view PlainTextReader::fill(Buffer& bytes, std::size_t window_size) {
  const std::size_t size = body_offset_ + window_size + limits_.margin + 2 * max_character_size;
  has_stream_ended_ = has_stream_ended_ || !stream_->fill(bytes, size);
  body_offset_ = std::min(body_offset_, bytes.size());
  return bytes.view().substr(body_offset_, window_size);
}

/// A range that is smaller than a block reads little more than itself.
std::size_t PlainTextReader::get_initial_window_size() const {
  const std::uint64_t size = std::max(range_end_, get_offset()) - range_begin_;
  return size >= limits_.size ? limits_.size : std::min<std::size_t>(limits_.size, size + kib);
}

std::size_t PlainTextReader::choose_margin(std::string_view adjacent) const {
  const bool may_shrink =
      decodes_unicode_escapes(source_) && simd::classify_text(adjacent).has_unicode_escape;
  return limits_.margin * (may_shrink ? max_escape_shrink_factor : 1);
}

std::size_t PlainTextReader::choose_margin_before(std::string_view bytes) const {
  const std::size_t size = std::min(body_offset_, limits_.margin + max_character_size);
  return choose_margin(bytes.substr(body_offset_ - size, size));
}

std::size_t PlainTextReader::get_consumed_size(std::string_view bytes) const {
  const std::size_t margin = choose_margin_before(bytes);
  return body_offset_ - std::min(body_offset_, margin == 0 ? 0 : margin + max_character_size);
}

void PlainTextReader::discard_prefix(std::size_t size) {
  buffer_offset_ += size;
  body_offset_ -= size;
}

std::unique_ptr<BlockReader> open_plain_text(const OpenRequest& request) {
  const std::uint64_t lookbehind_size =
      max_escape_shrink_factor * request.limits.margin + 2 * max_character_size;
  DecodedText text = request.open_text(request.begin - std::min(request.begin, lookbehind_size));
  if (!text.stream) return nullptr;
  return make_text_reader(request, std::move(text));
}

}  // namespace

constexpr InputFormat plain_text_format{.name = "text",
                                        .option_value = InputOptions::Format::text,
                                        .is_splittable = true,
                                        .open = open_plain_text};

std::unique_ptr<BlockReader> make_text_reader(const OpenRequest& request, DecodedText text) {
  return std::make_unique<PlainTextReader>(request, std::move(text));
}

}  // namespace millrace
