#include "formats/xml/embedded_html.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "base/unicode/ascii.h"
#include "formats/html/html_renderer.h"

namespace millrace {
namespace {

/// Returns an escaper that applies `inner` and then `outer`. Each must be static or null.
const Escaper* compose_escapers(const Escaper* outer, const Escaper* inner) {
  if (inner == nullptr || outer == nullptr) return inner == nullptr ? outer : inner;
  static std::mutex mutex;
  static std::map<std::pair<const Escaper*, const Escaper*>, Escaper> escapers;
  const std::lock_guard lock(mutex);
  const auto escape = [=](std::string_view text) { return (*outer)((*inner)(text)); };
  return &escapers.try_emplace({outer, inner}, escape).first->second;
}

/// Appends `text`, which `segment` maps to the text of `slicer`, mapped to that text's source.
void append_composed(std::string_view text, const SourceSegment& segment, SegmentSlicer& slicer,
                     bool is_edited, MappedString& out) {
  const std::uint64_t end = segment.source_offset + segment.source_size;
  const auto append = [&](std::string_view part, SourceSegment slice) {
    if (is_edited) slice.escaper = compose_escapers(slice.escaper, segment.escaper);
    out.append(part, slice);
  };
  SourceSegment slice = slicer.slice_first(segment.source_offset, end);
  if (slice.text_size == 0) {
    out.text += text;
  } else if (segment.is_verbatim) {
    for (; slice.text_size != 0; slice = slicer.slice_first(slice.text_end(), end)) {
      append(text.substr(slice.text_offset - segment.source_offset, slice.text_size), slice);
      if (slice.text_end() == end) break;
    }
  } else {
    // An edit must not remove a delimiter of CDATA, so the source ends before any.
    for (SourceSegment next = slice; next.text_end() < end; slice.source_size += next.source_size) {
      next = slicer.slice_first(next.text_end(), end);
      if (next.text_size == 0 || next.source_offset != slice.source_offset + slice.source_size)
        break;
    }
    slice.is_verbatim = false;
    append(text, slice);
  }
}

/// Appends each range of `[begin, end)` in `content` that no segment of `map` has as its source.
void append_omitted_ranges(const MappedString& content, std::size_t begin, std::size_t end,
                           SourceMap map, MappedString& out) {
  std::ranges::sort(map, {}, &SourceSegment::source_offset);
  map.push_back({.source_offset = end});
  SegmentSlicer slicer(content);
  for (const SourceSegment& segment : map) {
    const auto prefix = std::string_view(content.text).substr(0, segment.source_offset);
    if (prefix.find_first_not_of(xml_white_space, begin) != prefix.npos) {
      out.separate();
      slicer.copy_range(begin, segment.source_offset, out);
    }
    begin = std::max<std::size_t>(begin, segment.source_offset + segment.source_size);
  }
  out.separate();
}

}  // namespace

bool may_have_html(std::string_view text) {
  return std::ranges::adjacent_find(text, [](char first, char second) {
           return (first == '<' || first == '&') &&
                  (is_ascii_letter(second) || second == (first == '<' ? '/' : '#') ||
                   second == '!');
         }) != text.end();
}

void render_embedded_html(const InputSource& source, const MappedString& content,
                          const XmlText::HtmlRange& range, MappedString& out,
                          MappedString& deferred) {
  const std::string_view html =
      std::string_view(content.text).substr(range.begin, range.end - range.begin);
  // Rendering trims white space, which may separate the node from its siblings.
  if (xml_white_space.contains(html.front())) out.text += ' ';
  if (source.needs_source_map()) {
    std::string text;
    SourceMap map;
    render_html(html, source.is_exhaustive(), text, &map);
    SegmentSlicer slicer(content);
    std::size_t offset = 0;
    for (SourceSegment& segment : map) {
      segment.source_offset += range.begin;
      out.text.append(text, offset, segment.text_offset - offset);
      append_composed(std::string_view(text).substr(segment.text_offset, segment.text_size),
                      segment, slicer, source.mode == TextMode::aligned, out);
      offset = segment.text_end();
    }
    out.text.append(text, offset);
    if (!range.is_certain) {
      append_omitted_ranges(content, range.begin, range.end, std::move(map), deferred);
    }
  } else {
    render_html(html, false, out.text, nullptr);
  }
  if (xml_white_space.contains(html.back())) out.text += ' ';
}

}  // namespace millrace
