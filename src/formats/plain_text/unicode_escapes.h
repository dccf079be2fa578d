// JSON's \uXXXX escapes in plain text, as in a log whose lines end in JSON. Only the escapes of
// non-ASCII characters are decoded, so lines stay as they are.
#pragma once

#include <cstddef>
#include <string_view>

#include "formats/block.h"

namespace millrace {

/// Decoding divides the size of a text by less than this.
inline constexpr std::size_t max_escape_shrink_factor = 4;

/// Whether the escapes in a plain text file are decoded.
bool decodes_unicode_escapes(const InputSource& source);

/// Returns the start of the escape that `offset` lies inside, or else `offset`.
std::size_t find_escape_start(std::string_view text, std::size_t offset);

/// Decodes the body and the margins of `block` in place. In `TextMode::aligned`, returns the map
/// from the document offsets of the body and the margin after it to file offsets.
SourceMap decode_unicode_escapes(Block& block);

}  // namespace millrace
