// ICU's GBK and Big5-HKSCS tables predate the standard code points of about 120 characters, and
// decode those to the Private Use Area, where no term would match them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace millrace {

constexpr bool is_private_use(char32_t code_point) {
  return code_point >= 0xE000 && code_point <= 0xF8FF;
}

/// The standard form of a run of consecutive private-use code points.
struct PrivateUseRun {
  char32_t first;
  std::u16string_view characters;  ///< One per code point.
  char16_t combining_mark = 0;     ///< Follows the character, if non-zero.
};

/// Sorted by `first`.
using PrivateUseMap = std::span<const PrivateUseRun>;

extern const PrivateUseMap gbk_private_use;
extern const PrivateUseMap hkscs_private_use;

/// Replaces each code point in `map` with its standard form, in the UTF-8 `text` from `offset` on.
void replace_private_use(PrivateUseMap map, std::string& text, std::size_t offset);

/// Returns the private-use code point that `map` replaces with `character`, or 0.
char16_t find_private_use(PrivateUseMap map, char32_t character);

}  // namespace millrace
