#include "formats/source_map.h"

#include <algorithm>
#include <utility>

#include <millrace/utf8.h>

namespace millrace {
namespace {

std::size_t count_code_points(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation_byte));
}

/// Returns the first segment that ends after `offset`.
SourceMap::const_iterator find_segment(const SourceMap& map, std::uint64_t offset) {
  return std::ranges::upper_bound(map, offset, {}, &SourceSegment::text_end);
}

/// Collects edits of the source from edits that each lie within one segment.
class SourceEditBuilder {
 public:
  SourceEditBuilder(std::string_view text, std::uint64_t text_offset)
      : text_(text), text_offset_(text_offset) {}

  std::string_view get_text(std::uint64_t begin, std::uint64_t end) const {
    return text_.substr(begin - text_offset_, end - begin);
  }

  void add(const SourceSegment& segment, std::uint64_t begin, std::uint64_t end,
           std::string_view replacement) {
    if (&segment != open_segment_) close_segment();
    if (segment.is_verbatim) {
      const std::uint64_t source_begin = segment.source_offset + (begin - segment.text_offset);
      return append(segment, source_begin, end - begin, replacement);
    }
    if (open_segment_ == nullptr) rewritten_end_ = segment.text_offset;
    open_segment_ = &segment;
    rewritten_.append(get_text(rewritten_end_, begin)).append(replacement);
    rewritten_end_ = end;
  }

  std::vector<Edit> finish() {
    close_segment();
    const auto precedes = [](const Edit& left, const Edit& right) {
      return left.begin != right.begin ? left.begin < right.begin : left.end > right.end;
    };
    if (!std::ranges::is_sorted(edits_, precedes)) std::ranges::stable_sort(edits_, precedes);
    // Source that has two readings may have been edited in both.
    std::size_t kept_count = 0;
    for (Edit& edit : edits_) {
      if (kept_count != 0 && edit.end <= edits_[kept_count - 1].end) continue;
      if (&edit != &edits_[kept_count]) edits_[kept_count] = std::move(edit);
      ++kept_count;
    }
    edits_.resize(kept_count);
    return std::move(edits_);
  }

 private:
  void append(const SourceSegment& segment, std::uint64_t begin, std::uint64_t size,
              std::string_view text) {
    edits_.push_back(
        {begin, begin + size, segment.escaper ? (*segment.escaper)(text) : std::string(text)});
  }

  void close_segment() {
    if (open_segment_ == nullptr) return;
    const SourceSegment& segment = *std::exchange(open_segment_, nullptr);
    rewritten_ += get_text(rewritten_end_, segment.text_end());
    append(segment, segment.source_offset, segment.source_size, rewritten_);
    rewritten_.clear();
  }

  std::string_view text_;
  std::uint64_t text_offset_;
  std::vector<Edit> edits_;

  const SourceSegment* open_segment_ = nullptr;  ///< Not verbatim, and edited so far as follows.
  std::string rewritten_;
  std::uint64_t rewritten_end_ = 0;
};

}  // namespace

void translate_edits(const SourceMap& map, std::string_view text, std::uint64_t text_offset,
                     std::vector<Edit>& edits) {
  SourceEditBuilder builder(text, text_offset);
  for (const Edit& edit : edits) {
    std::string_view remainder = edit.text;
    std::uint64_t remainder_offset = edit.begin;
    const auto take_until = [&](std::uint64_t end) {
      const std::string_view covered = builder.get_text(std::exchange(remainder_offset, end), end);
      const std::string_view share = remainder.substr(0, count_code_points(covered));
      remainder.remove_prefix(share.size());
      return share;
    };
    for (auto segment = find_segment(map, edit.begin);
         segment != map.end() && segment->text_offset < edit.end; ++segment) {
      const std::uint64_t begin = std::max(edit.begin, segment->text_offset);
      const std::uint64_t end = std::min(edit.end, segment->text_end());
      if (edit.is_mask) take_until(begin);
      builder.add(*segment, begin, end,
                  edit.is_mask ? take_until(end) : std::exchange(remainder, {}));
    }
  }
  edits = builder.finish();
}

SourcePosition advance_position(SourcePosition start, std::string_view text) {
  std::size_t line_start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\n' && text[i] != '\r') continue;
    if (text[i] == '\r' || i == 0 || text[i - 1] != '\r') start = {.line = start.line + 1};
    line_start = i + 1;
  }
  start.column += count_code_points(text.substr(line_start));
  return start;
}

void assign_positions(std::span<SourceSegment> segments, std::string_view source,
                      std::uint64_t source_offset, SourcePosition start) {
  std::vector<SourceSegment*> by_source;
  by_source.reserve(segments.size());
  for (SourceSegment& segment : segments) by_source.push_back(&segment);
  std::ranges::sort(by_source, {}, &SourceSegment::source_offset);
  std::size_t offset = 0;
  for (SourceSegment* segment : by_source) {
    std::size_t next = segment->source_offset - source_offset;
    if (next > offset && source.substr(next - 1).starts_with("\r\n")) --next;
    segment->position = start = advance_position(start, source.substr(offset, next - offset));
    offset = next;
  }
}

SourcePosition MappedText::locate(std::uint64_t offset) const {
  const auto& [text, text_offset, map] = get_content();
  if (map.empty()) return {};
  const SourceSegment& segment = *std::min(find_segment(map, offset), map.end() - 1);
  if (!segment.is_verbatim || offset <= segment.text_offset) return segment.position;
  if (cursor_.segment != &segment || cursor_.offset > offset) {
    cursor_ = {&segment, segment.text_offset, segment.position};
  }
  const std::string_view skipped =
      std::string_view(text).substr(cursor_.offset - text_offset, offset - cursor_.offset);
  cursor_ = {&segment, offset, advance_position(cursor_.position, skipped)};
  return cursor_.position;
}

void MappedText::translate_edits(std::vector<Edit>& edits) const {
  const auto& [text, text_offset, map] = get_content();
  millrace::translate_edits(map, text, text_offset, edits);
}

const MappedText::Content& MappedText::get_content() const {
  if (!content_) content_ = load_();
  return *content_;
}

}  // namespace millrace
