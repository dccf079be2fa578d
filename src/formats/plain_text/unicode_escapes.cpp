#include "formats/plain_text/unicode_escapes.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <utility>

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include "formats/input_format.h"

namespace millrace {
namespace {

/// A surrogate pair with doubled backslashes.
constexpr std::size_t max_escape_size = 14;

struct UnicodeEscape {
  std::uint32_t value = 0;
  std::size_t size = 0;  ///< 0 if there is no escape.
};

/// The backslash is doubled in JSON that is itself in a JSON string.
UnicodeEscape parse_code_unit(std::string_view text) {
  const std::size_t prefix_size = text.starts_with("\\u") ? 2 : text.starts_with("\\\\u") ? 3 : 0;
  UnicodeEscape escape{.size = prefix_size + 4};
  if (prefix_size == 0 || text.size() < escape.size) return {};
  const char* const end = text.data() + escape.size;
  const bool is_hex = std::from_chars(text.data() + prefix_size, end, escape.value, 16).ptr == end;
  return is_hex ? escape : UnicodeEscape();
}

/// Parses the escape of a non-ASCII character at the start of `text`.
UnicodeEscape parse_unicode_escape(std::string_view text) {
  const UnicodeEscape first = parse_code_unit(text);
  if (first.value < 0x80) return {};
  if (!U16_IS_SURROGATE(first.value)) return first;
  const UnicodeEscape second = parse_code_unit(text.substr(first.size));
  if (!U16_IS_LEAD(first.value) || !U16_IS_TRAIL(second.value)) return {};
  return {static_cast<std::uint32_t>(U16_GET_SUPPLEMENTARY(first.value, second.value)),
          first.size + second.size};
}

/// Writes the decoded `text` at `out`, which may be `text.data()` or precede it, and returns its
/// size. Calls `on_segment(text_size, source_size)` for each escape and each run between two.
std::size_t decode_range(std::string_view text, char* out, const auto& on_segment) {
  std::size_t size = 0;
  const auto copy_verbatim = [&](std::size_t count) {
    std::memmove(out + size, text.data(), count);
    size += count;
    text.remove_prefix(count);
    if (count != 0) on_segment(count, count);
  };
  for (std::size_t offset = 0; (offset = text.find('\\', offset)) != std::string_view::npos;) {
    const UnicodeEscape escape = parse_unicode_escape(text.substr(offset));
    if (escape.size == 0) {
      ++offset;
      continue;
    }
    copy_verbatim(std::exchange(offset, 0));
    text.remove_prefix(escape.size);
    U8_APPEND_UNSAFE(out, size, escape.value);
    on_segment(U8_LENGTH(escape.value), escape.size);
  }
  copy_verbatim(text.size());
  return size;
}

}  // namespace

bool decodes_unicode_escapes(const InputSource& source) {
  return source.is_exhaustive() && source.mode != TextMode::raw &&
         is_format_implicit(*source.options);
}

std::size_t find_escape_start(std::string_view text, std::size_t offset) {
  for (std::size_t start = offset - std::min(offset, max_escape_size); start < offset; ++start) {
    if (start + parse_unicode_escape(text.substr(start)).size > offset) return start;
  }
  return offset;
}

SourceMap decode_unicode_escapes(Block& block) {
  SourceMap map;
  std::uint64_t text_offset = 0;
  std::uint64_t source_offset = block.file_offset;
  const auto add_segment = [&](std::size_t text_size, std::size_t source_size) {
    if (block.source.mode != TextMode::aligned) return;
    map.push_back({text_offset, text_size, source_offset, source_size, text_size == source_size});
    text_offset += text_size;
    source_offset += source_size;
  };
  const char* source = block.bytes.data() + block.body_offset - block.margins.before;
  char* out = block.bytes.data();
  const auto decode_next = [&](std::size_t& size, const auto& on_segment) {
    const std::string_view text(source, size);
    source += size;
    size = decode_range(text, out, on_segment);
    out += size;
  };
  // A margin may be short only at the start of a document, as its offset must then show.
  const bool has_whole_prefix = block.document_offset == block.margins.before;
  decode_next(block.margins.before, [](std::size_t, std::size_t) {});
  if (has_whole_prefix) block.document_offset = block.margins.before;
  text_offset = block.document_offset;
  block.body_offset = block.margins.before;
  decode_next(block.body_size, add_segment);
  decode_next(block.margins.after, add_segment);
  return map;
}

}  // namespace millrace
