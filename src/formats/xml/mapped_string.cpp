#include "formats/xml/mapped_string.h"

#include <algorithm>

namespace millrace {

void MappedString::append(std::string_view value, SourceSegment segment) {
  if (value.empty()) return;
  segment.text_offset = text.size();
  segment.text_size = value.size();
  text += value;
  if (!map.empty() && map.back().text_end() == segment.text_offset &&
      map.back().is_verbatim == segment.is_verbatim) {
    SourceSegment& last = map.back();
    // The parts of one entity's replacement text all have the reference as their source.
    const bool can_merge = segment.is_verbatim
                               ? last.source_offset + last.source_size == segment.source_offset &&
                                     last.escaper == segment.escaper
                               : last.source_offset == segment.source_offset;
    if (can_merge) {
      last.text_size += segment.text_size;
      if (segment.is_verbatim) last.source_size += segment.source_size;
      return;
    }
  }
  map.push_back(segment);
}

void MappedString::append(const MappedString& other, std::size_t begin, std::size_t end) {
  SegmentSlicer(other).copy_range(begin, std::min(end, other.text.size()), *this);
}

void MappedString::separate() {
  if (!text.empty() && !text.ends_with("\n\n")) text += "\n\n";
}

void MappedString::append_separately(const MappedString& other) {
  if (other.text.empty()) return;
  separate();
  append(other);
  separate();
}

SourceSegment SegmentSlicer::slice_first(std::size_t begin, std::size_t end) {
  const auto found = std::ranges::upper_bound(source_.map, begin, {}, &SourceSegment::text_end);
  if (found == source_.map.end() || found->text_offset >= end) return {};
  SourceSegment slice = *found;
  slice.text_offset = std::max<std::uint64_t>(begin, found->text_offset);
  slice.text_size = std::min<std::uint64_t>(end, found->text_end()) - slice.text_offset;
  if (!slice.is_verbatim) return slice;
  if (segment_ != &*found || offset_ > slice.text_offset) {
    segment_ = &*found;
    offset_ = found->text_offset;
    position_ = found->position;
  }
  slice.position = position_ = advance_position(
      position_, std::string_view(source_.text).substr(offset_, slice.text_offset - offset_));
  offset_ = slice.text_offset;
  slice.source_offset += slice.text_offset - found->text_offset;
  slice.source_size = slice.text_size;
  return slice;
}

void SegmentSlicer::copy_range(std::size_t begin, std::size_t end, MappedString& out) {
  const std::string_view text = source_.text;
  for (SourceSegment slice; begin < end && (slice = slice_first(begin, end)).text_size != 0;
       begin = slice.text_end()) {
    out.text += text.substr(begin, slice.text_offset - begin);
    out.append(text.substr(slice.text_offset, slice.text_size), slice);
  }
  out.text += text.substr(begin, end - begin);
}

}  // namespace millrace
