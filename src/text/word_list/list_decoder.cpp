#include "text/word_list/list_decoder.h"

#include <algorithm>

#include <millrace/utf8.h>

#include "base/messages.h"
#include "io/charset/decoding_stream.h"
#include "io/charset/utf8_detection.h"

namespace millrace {
namespace {

constexpr std::string_view encoding_hint =
    "name the list's encoding with `list_encoding` (such as GBK or UTF-16LE)";

}  // namespace

std::optional<std::string> decode_list(std::string_view bytes, std::string_view path,
                                       std::string_view encoding) {
  const Decoding decoding{.encoding = Encoding::from_name(encoding, "`list_encoding`"),
                          .hint = std::string(encoding_hint)};
  const Utf8Detection detection = detect_utf8(bytes, decoding.encoding);
  if (detection == Utf8Detection::not_utf8) return decode_text(bytes, std::string(path), decoding);
  if (detection == Utf8Detection::utf8) return std::nullopt;
  fail(Error::Kind::input,
       "{}: the list is valid both as UTF-8 and as {}, with different text; convert it to UTF-8 "
       "with a byte order mark or, if it is UTF-8 already, set `list_encoding` UTF-8 for it",
       escape_control_characters(path), escape_control_characters(encoding));
}

void validate_list_text(std::string_view text, std::string_view path, std::uint64_t first_line) {
  const std::size_t offset = std::min(text.find('\0'), text.find("\uFFFD"));
  if (offset == std::string_view::npos) return;
  const std::uint64_t line = first_line + std::ranges::count(text.substr(0, offset), '\n');
  if (text[offset] == '\0') {
    fail(Error::Kind::input, "{}:{}: the list contains a NUL; save it as text, or {}",
         escape_control_characters(path), line, encoding_hint);
  }
  fail(Error::Kind::input,
       "{}:{}: the list contains U+FFFD, written by a program that decoded it incorrectly; use "
       "the original file, and {}",
       escape_control_characters(path), line, encoding_hint);
}

}  // namespace millrace
