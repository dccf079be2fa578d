#include "formats/simd/find.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/simd/find.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"
#include "formats/simd/prefix_xor.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

std::size_t find_byte_or_line_end(std::string_view text, std::size_t offset, char byte) {
  for (; offset + 64 <= text.size(); offset += 64) {
    const char* const bytes = text.data() + offset;
    const std::uint64_t found =
        bits_equal(bytes, byte) | bits_equal(bytes, '\n') | bits_equal(bytes, '\r');
    if (found != 0) return offset + std::countr_zero(found);
  }
  while (offset < text.size() && text[offset] != byte && text[offset] != '\n' &&
         text[offset] != '\r')
    ++offset;
  return offset;
}

/// Whether the quote at `offset`, which is outside any quoted cell, opens one. Spaces may precede
/// it.
HWY_INLINE bool opens_cell(std::string_view text, std::size_t offset, char separator) {
  while (offset > 0 && text[offset - 1] == ' ') --offset;
  return offset == 0 || text[offset - 1] == separator || text[offset - 1] == '\n' ||
         text[offset - 1] == '\r';
}

std::size_t find_last_row_end(std::string_view text, char separator) {
  std::size_t end = 0;
  std::uint64_t was_inside = 0;  // All bits or none.
  std::uint64_t may_open = 1;
  std::array<char, 64> last_bytes{};
  for (std::size_t offset = 0; offset < text.size(); offset += 64) {
    const char* bytes = text.data() + offset;
    if (text.size() - offset < 64) {
      text.copy(last_bytes.data(), 64, offset);
      bytes = last_bytes.data();
    }
    const std::uint64_t line_ends = bits_equal(bytes, '\n') | bits_equal(bytes, '\r');
    const std::uint64_t cell_ends = line_ends | bits_equal(bytes, separator);
    std::uint64_t quotes = bits_equal(bytes, '"');
    std::uint64_t inside = prefix_xor(quotes) ^ was_inside;
    // Quotes alternately open and close, except that one inside an unquoted cell is ordinary text.
    // One that follows a closing quote is the second of a doubled pair.
    for (std::uint64_t unchecked = ~std::uint64_t{0};;) {
      const std::uint64_t ambiguous =
          quotes & inside & ~((cell_ends | quotes) << 1 | may_open) & unchecked;
      if (ambiguous == 0) break;
      const int bit = std::countr_zero(ambiguous);
      unchecked = ~first_bits(bit + 1);
      if (opens_cell(text, offset + bit, separator)) continue;
      quotes ^= std::uint64_t{1} << bit;
      inside ^= ~first_bits(bit);
    }
    const std::uint64_t row_ends = line_ends & ~inside;
    end = row_ends != 0 ? offset + std::bit_width(row_ends) : end;
    was_inside = -(inside >> 63);
    may_open = (cell_ends | quotes) >> 63;
  }
  return end;
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(find_byte_or_line_end);
HWY_EXPORT(find_last_row_end);

std::size_t simd::find_byte_or_line_end(std::string_view text, std::size_t from, char byte) {
  return HWY_DYNAMIC_DISPATCH(find_byte_or_line_end)(text, from, byte);
}

std::size_t simd::find_last_row_end(std::string_view text, char separator) {
  return HWY_DYNAMIC_DISPATCH(find_last_row_end)(text, separator);
}

}  // namespace millrace
#endif
