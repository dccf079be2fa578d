#include "formats/json/json_source_map.h"

#include <algorithm>
#include <string>

#include "formats/json/json_row_writer.h"
#include "formats/json/json_tokens.h"

namespace millrace {
namespace {

std::string quote_json_string(std::string_view text) {
  std::string quoted;
  append_json_string(text, quoted);
  return quoted;
}

std::string escape_json_string(std::string_view text) {
  const std::string quoted = quote_json_string(text);
  return quoted.substr(1, quoted.size() - 2);
}

/// Returns a segment with the sizes of the escape that starts `source`.
SourceSegment measure_json_escape(std::string_view source) {
  if (source[1] != 'u') return {.text_size = 1, .source_size = 2};
  if (starts_with_surrogate_pair(source)) {
    return {.text_size = 4, .source_size = 2 * unit_escape_size};
  }
  const unsigned unit = parse_unit_escape(source);
  return {.text_size = 1U + (unit >= 0x80 ? 1 : 0) + (unit >= 0x800 ? 1 : 0),
          .source_size = unit_escape_size};
}

}  // namespace

void append_json_segments(std::string_view token, std::uint64_t text_offset,
                          std::uint64_t source_offset, SourceMap& map) {
  static const Escaper literal_escaper = quote_json_string;
  static const Escaper string_escaper = escape_json_string;
  if (!token.starts_with('"')) {
    map.push_back(
        {text_offset, token.size(), source_offset, token.size(), false, &literal_escaper});
    return;
  }
  ++source_offset;
  for (std::string_view source = token.substr(1, token.size() - 2); !source.empty();) {
    const std::size_t size = std::min(source.find('\\'), source.size());
    const SourceSegment sizes = size != 0 ? SourceSegment{.text_size = size, .source_size = size}
                                          : measure_json_escape(source);
    map.push_back({text_offset, sizes.text_size, source_offset, sizes.source_size, size != 0,
                   &string_escaper});
    text_offset += sizes.text_size;
    source_offset += sizes.source_size;
    source.remove_prefix(sizes.source_size);
  }
}

}  // namespace millrace
