#include "io/charset/utf8_detection.h"

#include <algorithm>
#include <string>

#include <millrace/error.h>

#include "base/unicode/utf8.h"
#include "io/charset/decoding_stream.h"

namespace millrace {
namespace {

std::size_t count_bytes_from(std::string_view bytes, unsigned char min_value) {
  return std::ranges::count_if(bytes, [&](unsigned char byte) { return byte >= min_value; });
}

std::size_t count_code_points(std::string_view utf8) {
  return utf8.size() - std::ranges::count_if(utf8, is_continuation_byte);
}

/// NUL indicates UTF-16 or UTF-32, and ESC indicates ISO 2022.
bool may_be_utf8(std::string_view bytes) {
  return !bytes.contains('\0') && !bytes.contains('\x1B') &&
         find_invalid_utf8(bytes) == std::string_view::npos;
}

/// About one common GBK character in seven is also a valid two-byte UTF-8 sequence. Eight in a row,
/// or a valid longer sequence, are too improbable to be accidental.
bool is_clearly_utf8(std::string_view valid_utf8) {
  return count_bytes_from(valid_utf8, 0xE0) > 0 || count_bytes_from(valid_utf8, 0xC0) >= 8;
}

}  // namespace

Utf8Detection detect_utf8(std::string_view bytes, const Encoding& encoding) {
  if (Encoding::from_bom(bytes) || !may_be_utf8(bytes)) return Utf8Detection::not_utf8;
  if (encoding.is_utf8() || is_clearly_utf8(bytes)) return Utf8Detection::utf8;

  std::string decoded;
  try {
    decoded = decode_text(bytes, "", {.encoding = encoding});
  } catch (const Error&) {
    return Utf8Detection::utf8;  // Only UTF-8 is valid.
  }
  // Text in a single-byte encoding is practically never valid UTF-8 unless it is ASCII.
  const bool is_single_byte = count_code_points(decoded) == bytes.size();
  const bool loses_line_ends = bytes.contains('\n') && !decoded.contains('\n');
  return is_single_byte || loses_line_ends ? Utf8Detection::utf8 : Utf8Detection::ambiguous;
}

}  // namespace millrace
