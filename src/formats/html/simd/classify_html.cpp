#include "formats/html/simd/classify_html.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/html/simd/classify_html.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

/// Returns the bits that follow a bit of `starts`, up to and including the next bit of `stops`.
/// They are the carries of an addition, and `carry` links consecutive words.
HWY_INLINE std::uint64_t fill_until(std::uint64_t starts, std::uint64_t stops,
                                    std::uint64_t& carry) {
  const std::uint64_t propagates = starts | ~stops;
  const std::uint64_t filled = (propagates + starts + carry) ^ propagates ^ starts;
  carry = (starts | (propagates & filled)) >> 63;
  return filled;
}

void classify_html(std::string_view window, HtmlBitmaps& bitmaps) {
  // The text before the window is unknown, so every carry starts with its conservative value.
  std::uint64_t follows_blank = 1;
  std::uint64_t follows_value_prefix = 1;
  std::uint64_t double_quote_carry = 1;
  std::uint64_t single_quote_carry = 1;
  std::array<char, 64> last_bytes{};
  std::size_t index = 0;
  for (std::size_t offset = 0; offset < window.size(); offset += 64, ++index) {
    const char* bytes = window.data() + offset;
    if (window.size() - offset < 64) {
      window.copy(last_bytes.data(), 64, offset);
      bytes = last_bytes.data();
    }
    const std::uint64_t blanks = bits_equal(bytes, ' ');
    const std::uint64_t controls = bits_within(bytes, '\t', '\r') & ~bits_equal(bytes, '\v');
    const std::uint64_t spaces = blanks | controls;
    const std::uint64_t tag_ends = bits_equal(bytes, '>');
    bitmaps.text_stops[index] = bits_equal(bytes, '<') | bits_equal(bytes, '&') |
                                bits_equal(bytes, '\0') | controls |
                                (blanks & (blanks << 1 | follows_blank));
    bitmaps.non_spaces[index] = ~spaces;
    bitmaps.name_ends[index] = spaces | tag_ends | bits_equal(bytes, '/');
    bitmaps.tag_ends[index] = tag_ends;
    follows_blank = blanks >> 63;

    const std::uint64_t value_prefixes = spaces | bits_equal(bytes, '=');
    const std::uint64_t may_open = value_prefixes << 1 | follows_value_prefix;
    const std::uint64_t double_quotes = bits_equal(bytes, '"');
    const std::uint64_t single_quotes = bits_equal(bytes, '\'');
    bitmaps.ambiguous_tag_ends[index] =
        fill_until(double_quotes & may_open, double_quotes | tag_ends, double_quote_carry) |
        fill_until(single_quotes & may_open, single_quotes | tag_ends, single_quote_carry);
    follows_value_prefix = value_prefixes >> 63;
  }
  bitmaps.text_stops[index] = bitmaps.non_spaces[index] = 0;
  bitmaps.name_ends[index] = bitmaps.tag_ends[index] = 0;
}

bool has_markup_byte(PaddedView text) {
  for (std::size_t offset = 0; offset < text.size(); offset += 64) {
    const char* const bytes = text.data() + offset;
    const std::uint64_t found = bits_equal(bytes, '<') | bits_equal(bytes, '&');
    if (found != 0) return offset + std::countr_zero(found) < text.size();
  }
  return false;
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(classify_html);
HWY_EXPORT(has_markup_byte);

void simd::classify_html(std::string_view window, HtmlBitmaps& bitmaps) {
  HWY_DYNAMIC_DISPATCH(classify_html)(window, bitmaps);
}

bool simd::has_markup_byte(PaddedView text) {
  return HWY_DYNAMIC_DISPATCH(has_markup_byte)(text);
}

}  // namespace millrace
#endif
