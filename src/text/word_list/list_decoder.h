#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace millrace {

/// Returns the UTF-8 text of the list file `bytes`, or nullopt if `bytes` already is that text.
/// A byte order mark takes precedence over `encoding`, and so does content that is clearly UTF-8.
/// Throws Error(input) if `bytes` is invalid, or if it is plausible in both encodings.
std::optional<std::string> decode_list(std::string_view bytes, std::string_view path,
                                       std::string_view encoding);

/// Throws Error(input) if `text`, which starts on `first_line`, contains NUL or U+FFFD. Those
/// result from decoding with the wrong encoding, and no input matches them.
void validate_list_text(std::string_view text, std::string_view path, std::uint64_t first_line = 1);

}  // namespace millrace
