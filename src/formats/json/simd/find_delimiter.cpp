#include "formats/json/simd/find_delimiter.h"

#include <array>
#include <bit>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/json/simd/find_delimiter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"
#include "formats/simd/prefix_xor.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

/// Matches `brace` and the square bracket that differs from it in one bit.
HWY_INLINE std::uint64_t bracket_bits(const char* text, std::uint8_t brace) {
  return bits_where(text, [&](ByteVector bytes) HWY_ATTR {
    return hn::Eq(hn::Or(bytes, hn::Set(ByteTag(), 0x20)), hn::Set(ByteTag(), brace));
  });
}

std::optional<std::size_t> try_find_json_delimiter(std::string_view json, std::size_t begin,
                                                   char delimiter, char alternative) {
  std::size_t depth = 0;
  std::uint64_t was_in_string = 0;  // All bits or none.
  std::uint64_t follows_backslash = 0;
  std::array<char, 64> last_bytes{};
  for (std::size_t offset = begin; offset < json.size(); offset += 64) {
    const char* bytes = json.data() + offset;
    if (json.size() - offset < 64) {
      json.copy(last_bytes.data(), 64, offset);
      bytes = last_bytes.data();
    }
    const std::uint64_t backslashes = bits_equal(bytes, '\\');
    std::uint64_t quotes = bits_equal(bytes, '"');
    for (std::uint64_t ambiguous = quotes & (backslashes << 1 | follows_backslash); ambiguous != 0;
         ambiguous &= ambiguous - 1) {
      const std::size_t quote = offset + std::countr_zero(ambiguous);
      const std::size_t backslash_count = quote - 1 - json.find_last_not_of('\\', quote - 1);
      if (backslash_count % 2 == 1) quotes ^= ambiguous & -ambiguous;
    }
    const std::uint64_t in_string = prefix_xor(quotes) ^ was_in_string;
    was_in_string = -(in_string >> 63);
    follows_backslash = backslashes >> 63;
    if (~in_string == 0) continue;

    const std::uint64_t openers = bracket_bits(bytes, '{');
    const std::uint64_t closers = bracket_bits(bytes, '}');
    const std::uint64_t delimiters = bits_equal(bytes, delimiter) | bits_equal(bytes, alternative);
    const std::uint64_t unsupported = backslashes | bits_equal(bytes, '/');
    for (std::uint64_t remaining = ~in_string;;) {
      const std::uint64_t events =
          remaining & (openers | closers | unsupported | (depth == 0 ? delimiters : 0));
      if (events == 0) break;
      const std::uint64_t event = events & -events;
      if ((event & unsupported) != 0) return std::nullopt;
      if ((event & openers) != 0) {
        ++depth;
      } else if (depth-- == 0) {
        return offset + std::countr_zero(event);
      }
      remaining &= -event ^ event;
    }
  }
  return json.size();
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(try_find_json_delimiter);

std::optional<std::size_t> simd::try_find_json_delimiter(std::string_view json, std::size_t begin,
                                                         char delimiter, char alternative) {
  return HWY_DYNAMIC_DISPATCH(try_find_json_delimiter)(json, begin, delimiter, alternative);
}

}  // namespace millrace
#endif
