#include "formats/json/simd/unescape.h"

#include <array>
#include <cstring>

#include "formats/json/json_tokens.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/json/simd/unescape.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint32_t not_a_digit = 1U << 31;

/// For each of an escape's four digits, the bits that it gives to three bytes of UTF-8.
constexpr auto utf8_bits = [] {
  std::array<std::array<std::uint32_t, 256>, 4> bits{};
  for (int index = 0; index < 4; ++index) {
    bits[index].fill(not_a_digit);
    for (std::uint32_t digit = 0; digit < 16; ++digit) {
      const std::uint32_t unit = digit << (12 - 4 * index);
      bits[index]["0123456789abcdef"[digit]] = bits[index]["0123456789ABCDEF"[digit]] =
          0x8080E0 | unit >> 12 | (unit >> 6 & 0x3F) << 8 | (unit & 0x3F) << 16;
    }
  }
  // Left to the parser, as they start short characters and surrogates.
  bits[0]['0'] = bits[0]['d'] = bits[0]['D'] = not_a_digit;
  return bits;
}();

/// Returns a bit for each `\u` in the next 64 bytes. At least one byte must lie before `end`.
HWY_INLINE std::uint64_t escape_bits(const char* in, const char* end) {
  return bits_equal(in, '\\') & bits_equal(in + 1, 'u') & first_bits(end - in);
}

/// Decodes a run of consecutive escapes.
HWY_INLINE void unescape_run(const char*& in, const char* end, char*& out) {
  const auto digit = [&](int index) {
    return utf8_bits[index][static_cast<unsigned char>(in[2 + index])];
  };
  while (end - in >= std::ptrdiff_t{unit_escape_size} && std::memcmp(in, "\\u", 2) == 0) {
    const std::uint32_t utf8 = digit(0) | digit(1) | digit(2) | digit(3);
    if (utf8 >= not_a_digit) return;
    std::memcpy(out, &utf8, sizeof utf8);
    in += unit_escape_size;
    out += 3;
  }
}

std::size_t unescape_wide_characters(const char* start, const char* end, char* out_start) {
  const char* in = start;
  while (in < end && escape_bits(in, end) == 0) in += 64;
  if (in >= end) return 0;

  char* out = out_start;
  for (in = start; in < end;) {
    const std::uint64_t escapes = escape_bits(in, end);
    const std::size_t literal_size = std::min<std::size_t>(std::countr_zero(escapes), end - in);
    std::memcpy(out, in, 64);
    in += literal_size;
    out += literal_size;
    if (escapes == 0) continue;
    // After another backslash, this one may be escaped itself. The parser decides that.
    const char* const run = in;
    if (in == start || in[-1] != '\\') unescape_run(in, end, out);
    if (in == run) *out++ = *in++;
  }
  return out - out_start;
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(unescape_wide_characters);

std::size_t simd::unescape_wide_characters(PaddedView json, char* out) {
  return HWY_DYNAMIC_DISPATCH(unescape_wide_characters)(json.data(), json.data() + json.size(),
                                                        out);
}

}  // namespace millrace
#endif
