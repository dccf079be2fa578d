#pragma once

#include <string>
#include <string_view>

namespace millrace::unicode {

/// Appends the NFKC_Casefold of valid UTF-8. Calls ICU only if `text` has a combining character
/// that may compose or be reordered.
void append_folded(std::string_view text, std::string& out);

/// Returns the canonical decomposition (NFD) of one character, from ICU.
std::u32string decompose_character(char32_t character);

}  // namespace millrace::unicode
