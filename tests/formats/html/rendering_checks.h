// Properties of rendered markup, for the unit tests and the fuzz target.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/unicode/utf8.h"
#include "formats/html/html_renderer.h"

namespace millrace::test {

/// Renders `html` in chunks of about `chunk_size` new bytes, as the HTML reader does.
inline MappedText::Content render_in_chunks(std::string_view html, std::size_t chunk_size,
                                            bool is_exhaustive) {
  HtmlRenderer renderer({.is_exhaustive = is_exhaustive, .has_map = true});
  MappedText::Content content;
  std::size_t begin = 0;
  std::size_t end = 0;
  do {
    end = std::min(end + chunk_size, html.size());
    while (end < html.size() && (is_continuation_byte(html[end]) || html[end - 1] == '\r')) ++end;
    const std::string chunk(html.substr(begin, end - begin));  // A sanitizer checks its bounds.
    const std::size_t consumed_size = renderer.render_chunk(chunk, end == html.size());
    renderer.assign_positions(std::string_view(chunk).substr(0, consumed_size));
    begin += consumed_size;
    std::string text;
    SourceMap map;
    renderer.take_output(text, map);
    for (const SourceSegment& segment : map) {
      content.map.emplace_back(segment).text_offset += content.text.size();
    }
    content.text += text;
  } while (end < html.size());
  return content;
}

/// Returns the text offset, source offset and position of each mapped character but line ends.
inline auto list_character_origins(const MappedText::Content& content) {
  std::vector<std::tuple<std::uint64_t, std::uint64_t, SourcePosition>> origins;
  const MappedText mapped([&] { return content; });
  for (const SourceSegment& segment : content.map) {
    for (std::uint64_t i = 0; i < segment.text_size; ++i) {
      const char byte = content.text[segment.text_offset + i];
      if (is_continuation_byte(byte) || byte == '\n' || byte == '\r') continue;
      origins.emplace_back(segment.text_offset + i,
                           segment.source_offset + (segment.is_verbatim ? i : 0),
                           mapped.locate(segment.text_offset + i));
    }
  }
  return origins;
}

/// Whether the text is valid UTF-8, and its map is ordered, in bounds, and right where verbatim.
inline bool is_consistent(const MappedText::Content& content, std::string_view source) {
  std::uint64_t text_end = 0;
  for (const SourceSegment& segment : content.map) {
    if (segment.text_offset < text_end || segment.text_end() > content.text.size() ||
        segment.source_offset + segment.source_size > source.size()) {
      return false;
    }
    if (segment.is_verbatim && content.text.substr(segment.text_offset, segment.text_size) !=
                                   source.substr(segment.source_offset, segment.source_size)) {
      return false;
    }
    text_end = segment.text_end();
  }
  return find_invalid_utf8(content.text) == std::string_view::npos;
}

}  // namespace millrace::test
