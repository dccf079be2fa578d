// Encodings of numbers and strings whose byte order is their natural order.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <millrace/buffer.h>
#include <millrace/detail/export.h>

namespace millrace::detail {

static_assert(std::endian::native == std::endian::little, "millrace needs a little-endian CPU");

template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void store(char* bytes, const T& value) {
  std::memcpy(bytes, &value, sizeof value);
}

/// Copies `bytes` and returns their new end. Both sides are padded, so that most keys take one
/// step, with no branch on their length.
[[gnu::always_inline]] inline char* copy_padded(char* to, std::string_view bytes) {
  constexpr std::size_t step = PaddedView::padding;
  std::memcpy(to, bytes.data(), step);
  if (bytes.size() > step) std::memcpy(to + step, bytes.data() + step, bytes.size() - step);
  return to + bytes.size();
}

// An integer is one byte, 0x80 + n, if n is below 120. Otherwise 0xF7 + its length in bytes leads
// those bytes, high first. A negative n is ~n written so, with every bit flipped.
inline constexpr std::uint64_t one_byte_integers = 120;

inline void encode_integer(std::uint64_t bits, bool negative, Buffer& out) {
  const std::uint64_t flip = negative ? ~std::uint64_t{0} : 0;
  const std::uint64_t magnitude = bits ^ flip;
  char* const cursor = out.ensure_capacity(9);
  if (magnitude < one_byte_integers) {
    *cursor = static_cast<char>((0x80 + magnitude) ^ flip);
    out.set_end(cursor + 1);
    return;
  }
  const int length = 8 - std::countl_zero(magnitude) / 8;
  *cursor = static_cast<char>((0xF7 + length) ^ flip);
  store(cursor + 1, __builtin_bswap64(bits << (64 - 8 * length)));
  out.set_end(cursor + 1 + length);
}

inline std::uint64_t decode_any_integer(std::string_view& bytes) {
  const std::uint64_t flip = static_cast<unsigned char>(bytes[0]) < 0x80 ? ~std::uint64_t{0} : 0;
  const auto lead = static_cast<unsigned char>(bytes[0] ^ flip);
  bytes.remove_prefix(1);
  if (lead <= 0xF7) return (lead - 0x80U) ^ flip;
  std::uint64_t bits = flip;
  for (const char byte : bytes.substr(0, lead - 0xF7)) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
  }
  bytes.remove_prefix(lead - 0xF7);
  return bits;
}

[[gnu::always_inline]] inline std::uint64_t decode_integer(std::string_view& bytes) {
  const std::uint64_t small = static_cast<unsigned char>(bytes[0]) - std::uint64_t{0x80};
  if (small >= one_byte_integers) return decode_any_integer(bytes);
  bytes.remove_prefix(1);
  return small;
}

/// Every NaN is one key, above infinity, and -0.0 sorts just below 0.0, as in Java.
MILLRACE_API void encode_double(double value, Buffer& out);
MILLRACE_API double decode_double(std::string_view& bytes);
MILLRACE_API void print_double(double value, Buffer& out);

/// Appends `text` and a 0 terminator, escaping byte 0 as 1 1 and byte 1 as 1 2.
MILLRACE_API void encode_terminated(std::string_view text, Buffer& out);

/// The result points into `bytes` or `scratch`, and never moves what `scratch` held before.
MILLRACE_API std::string_view decode_terminated(std::string_view& bytes, std::string& scratch);

}  // namespace millrace::detail
