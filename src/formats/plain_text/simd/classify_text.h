#pragma once

#include <string_view>

namespace millrace::simd {

struct TextTraits {
  bool is_ascii;
  bool has_unicode_escape;  ///< Whether a backslash is followed by `u`.
  bool has_nul;
};

/// Finds all traits in one pass.
TextTraits classify_text(std::string_view text);

}  // namespace millrace::simd
