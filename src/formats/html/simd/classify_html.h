#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <millrace/document.h>

namespace millrace {

/// One bit for each byte of a window of HTML.
struct HtmlBitmaps {
  static constexpr std::size_t window_size = 8192;

  /// The word after the window's last is zero, so that a load may start at any byte before it.
  using Bitmap = std::array<std::uint64_t, window_size / 64 + 1>;

  Bitmap text_stops;  ///< `<`, `&`, NUL, and all white space but a single space.
  Bitmap non_spaces;
  Bitmap name_ends;  ///< White space, `/` and `>`.
  Bitmap tag_ends;   ///< `>`.

  /// Each `>` that may be the first in a quoted attribute value, because the last quote of either
  /// kind since the previous `>` follows `=` or white space.
  Bitmap ambiguous_tag_ends;
};

namespace simd {

/// `window` has at most `HtmlBitmaps::window_size` bytes, and needs no padding.
void classify_html(std::string_view window, HtmlBitmaps& bitmaps);

/// Whether `text` contains `<` or `&`.
bool has_markup_byte(PaddedView text);

}  // namespace simd
}  // namespace millrace
