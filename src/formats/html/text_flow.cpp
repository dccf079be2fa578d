#include "formats/html/text_flow.h"

#include <utility>

#include "base/unicode/utf8.h"
#include "formats/html/html_tag.h"
#include "formats/html/word_boundaries.h"

namespace millrace {
namespace {

bool is_common_han(int code_point) {
  return code_point >= 0x4E00 && code_point <= 0x9FFF;
}

/// The wide characters other than Hangul, between which CSS removes a line end.
bool is_wide_cjk(int code_point) {
  const auto is_within = [&](int first, int last) {
    return code_point >= first && code_point <= last;
  };
  return is_within(0x2E80, 0x312F) || is_within(0x3190, 0xA4CF) || is_within(0xF900, 0xFAFF) ||
         is_within(0xFE30, 0xFE4F) || is_within(0xFF01, 0xFF9F) || is_within(0x20000, 0x3FFFF);
}

}  // namespace

void append_segment(SourceMap& map, std::uint64_t text_offset, std::uint64_t text_size,
                    const TextOrigin& origin) {
  if (!map.empty() && origin.is_verbatim) {
    SourceSegment& last = map.back();
    if (last.is_verbatim && last.escaper == origin.escaper && last.text_end() == text_offset &&
        last.source_offset + last.source_size == origin.offset) {
      last.text_size += text_size;
      last.source_size += origin.size;
      return;
    }
  }
  map.push_back(
      {text_offset, text_size, origin.offset, origin.size, origin.is_verbatim, origin.escaper});
}

SourceMap compose_source_maps(const SourceMap& outer, const SourceMap& inner) {
  SourceMap composed;
  composed.reserve(outer.size());
  for (const SourceSegment& segment : outer) {
    const std::uint64_t end = segment.source_offset + segment.source_size;
    const std::size_t previous_size = composed.size();
    for (auto part =
             std::ranges::upper_bound(inner, segment.source_offset, {}, &SourceSegment::text_end);
         part != inner.end() && part->text_offset < end; ++part) {
      const std::uint64_t begin = std::max(segment.source_offset, part->text_offset);
      const std::uint64_t size = std::min(end, part->text_end()) - begin;
      TextOrigin origin{part->source_offset, part->source_size, part->escaper, false};
      if (part->is_verbatim) {
        origin = {origin.offset + (begin - part->text_offset), size, part->escaper,
                  segment.is_verbatim};
      }
      if (segment.is_verbatim) {
        append_segment(composed, segment.text_offset + (begin - segment.source_offset), size,
                       origin);
      } else if (composed.size() == previous_size) {
        append_segment(composed, segment.text_offset, segment.text_size, origin);
      } else {
        composed.back().source_size = origin.offset + origin.size - composed.back().source_offset;
      }
    }
  }
  return composed;
}

void TextFlow::append_collapsed(std::string_view text, const TextOrigin& origin) {
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    const bool is_space = is_html_space(text[begin]);
    while (end < text.size() && is_html_space(text[end]) == is_space) ++end;
    const std::string_view run = text.substr(begin, end - begin);
    const TextOrigin run_origin =
        origin.is_verbatim ? TextOrigin{origin.offset + begin, run.size(), origin.escaper} : origin;
    if (is_space) {
      add_spaces(run, run_origin);
    } else {
      append_text(run, run_origin);
    }
  }
}

void TextFlow::append_paragraph(std::string_view text, const SourceMap& map) {
  if (text.empty()) return;
  add_separator(Separator::paragraph);
  write_separator(text);
  for (const SourceSegment& segment : map) map_.emplace_back(segment).text_offset += text_.size();
  text_ += text;
  pending_ = Separator::paragraph;
}

void TextFlow::move_paragraph_from(TextFlow& other) {
  append_paragraph(other.text_, other.map_);
  other.text_.clear();
  other.map_.clear();
  other.pending_ = Separator::start;
}

void TextFlow::append_suffix(const TextFlow& other, std::size_t size) {
  const std::string_view text = other.text_;
  const std::size_t begin = text.size() - size;
  if (pending_ != Separator::none) write_separator(text.substr(begin));
  for (auto found = std::ranges::upper_bound(other.map_, begin, {}, &SourceSegment::text_end);
       found != other.map_.end(); ++found) {
    SourceSegment& segment = map_.emplace_back(*found);
    const std::size_t skipped_size = begin - std::min<std::size_t>(begin, segment.text_offset);
    if (segment.is_verbatim) {
      segment.position =
          advance_position(segment.position, text.substr(segment.text_offset, skipped_size));
      segment.source_offset += skipped_size;
      segment.source_size -= skipped_size;
    }
    segment.text_offset = text_.size() + (segment.text_offset + skipped_size - begin);
    segment.text_size -= skipped_size;
  }
  text_ += text.substr(begin);
}

std::size_t TextFlow::measure_open_word() const {
  if (pending_ > Separator::before_digit) return 0;
  std::size_t begin = text_.size() - std::min(text_.size(), max_word_size);
  while (begin < text_.size() && is_continuation_byte(text_[begin])) ++begin;
  const std::string_view suffix = std::string_view(text_).substr(begin);
  return suffix.size() - find_word_begin(suffix, suffix.size());
}

void TextFlow::take_output(std::string& text, SourceMap& map, std::size_t kept_size) {
  last_taken_code_point_ = get_last_code_point();
  TextFlow kept(is_exhaustive_, has_map_);
  if (kept_size != 0) kept.append_suffix(*this, kept_size);
  text = std::exchange(text_, std::move(kept.text_));
  map = std::exchange(map_, std::move(kept.map_));
  text.resize(text.size() - kept_size);
  while (!map.empty() && map.back().text_offset >= text.size()) map.pop_back();
  if (!map.empty() && map.back().text_end() > text.size()) {
    SourceSegment& last = map.back();
    last.text_size = text.size() - last.text_offset;
    if (last.is_verbatim) last.source_size = last.text_size;
  }
}

void TextFlow::collect_segments(std::uint64_t source_offset,
                                std::vector<SourceSegment*>& segments) {
  for (SourceSegment& segment : map_) {
    if (segment.source_offset >= source_offset) segments.push_back(&segment);
  }
  if (has_editable_space() && pending_space_.source_offset >= source_offset) {
    segments.push_back(&pending_space_);
  }
}

std::uint64_t TextFlow::get_min_source_offset() const {
  std::uint64_t offset = has_editable_space() ? pending_space_.source_offset : UINT64_MAX;
  for (const SourceSegment& segment : map_) offset = std::min(offset, segment.source_offset);
  return offset;
}

void TextFlow::write_separator(std::string_view next_text) {
  switch (pending_) {
    case Separator::before_digit:
      if (next_text.front() >= '0' && next_text.front() <= '9') text_ += ' ';
      break;
    case Separator::space:
      if (has_editable_space()) {
        const std::size_t segment_count = map_.size();
        append_segment(map_, text_.size(), 1,
                       {pending_space_.source_offset, 1, pending_space_.escaper});
        if (map_.size() != segment_count) map_.back().position = pending_space_.position;
      }
      text_ += ' ';
      break;
    case Separator::soft_wrap:
      write_soft_wrap(next_text);
      break;
    case Separator::paragraph:
      text_ += '\n';
      [[fallthrough]];
    case Separator::line:
      text_ += '\n';
      break;
    case Separator::none:
    case Separator::start:
      break;
  }
  pending_ = Separator::none;
}

void TextFlow::write_soft_wrap(std::string_view next_text) {
  const bool is_ascii = static_cast<unsigned char>(next_text.front()) < 0x80;
  const int next = is_ascii ? 0 : decode_first_character(next_text).code_point;
  const int previous = is_wide_cjk(next) ? get_last_code_point() : 0;
  if (!is_wide_cjk(previous)) {
    text_ += ' ';
  } else if (is_exhaustive_ && is_common_han(previous) && is_common_han(next)) {
    // Some browsers show a space here. A line end matches a phrase with or without one.
    text_ += '\n';
  }
}

int TextFlow::get_last_code_point() const {
  if (text_.empty()) return last_taken_code_point_;
  std::size_t offset = text_.size() - 1;
  while (offset > 0 && is_continuation_byte(text_[offset])) --offset;
  return decode_first_character(std::string_view(text_).substr(offset)).code_point;
}

}  // namespace millrace
