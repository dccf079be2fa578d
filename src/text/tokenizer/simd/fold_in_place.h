#pragma once

#include <cstddef>

#include <millrace/document.h>

namespace millrace {

/// Tests for the characters that are typed for an apostrophe, which `fold_case` maps to ASCII.
constexpr bool is_typographic_apostrophe(char32_t character) {
  return character == U'’' || character == U'‘' || character == 0x02BC;
}

namespace simd {

/// Case-folds `text` from offset `start` into the same offsets of padded `folded`. Stops at a
/// character whose folded form has another size or depends on context. Returns that character's
/// offset, or `text.size()`.
std::size_t fold_in_place(PaddedView text, std::size_t start, char* folded);

}  // namespace simd
}  // namespace millrace
