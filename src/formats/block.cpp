#include "formats/block.h"

#include <algorithm>
#include <string>

#include "base/messages.h"
#include "base/unicode/simd/scan.h"
#include "base/unicode/utf8.h"

namespace millrace {
namespace {

/// `offset` is relative to `block.bytes`.
[[noreturn]] void fail_on_invalid_utf8(const Block& block, std::size_t offset) {
  std::string line;
  if (block.first_line && offset >= block.body_offset) {
    const PaddedView prefix = block.body().slice(0, offset - block.body_offset);
    line = str_format("line {}, ", *block.first_line + simd::count_line_ends(prefix));
  }
  fail(Error::Kind::input, "{}: {}byte offset {}: invalid UTF-8 (0x{:02X}); {}", block.source.path,
       line, block.file_offset + offset - block.body_offset,
       static_cast<unsigned char>(block.bytes.data()[offset]), block.source.get_decoding_hint());
}

}  // namespace

bool Block::validate_utf8() const {
  const std::size_t begin = body_offset - margins.before;
  const std::size_t invalid_offset =
      find_invalid_utf8(bytes.view().substr(begin, margins.before + body_size + margins.after));
  if (invalid_offset == std::string_view::npos) return true;
  if (!source.replaces_bad_bytes()) fail_on_invalid_utf8(*this, begin + invalid_offset);
  return false;
}

void Block::overwrite_invalid_utf8(char filler) {
  char* const end = bytes.data() + body_offset + body_size + margins.after;
  for (char* cursor = bytes.data() + body_offset - margins.before; cursor != end;) {
    const auto [code_point, size] = decode_first_character({cursor, end});
    if (code_point < 0) std::fill_n(cursor, size, filler);
    cursor += size;
  }
}

}  // namespace millrace
