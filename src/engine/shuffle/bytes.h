// Word-at-a-time operations on keys. Each may read or write up to 64 bytes past the end of its
// operands.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <millrace/detail/encoding.h>

namespace millrace {

using detail::copy_padded;
using detail::load;
using detail::store;

/// Returns a mask whose bit i is set if `a[i] == b[i]`, for 16 bytes. It is too small for dynamic
/// dispatch.
inline std::uint32_t get_equal_byte_mask(const void* a, const void* b) {
#ifdef __SSE2__
  return _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(static_cast<const __m128i*>(a)),
                                          _mm_loadu_si128(static_cast<const __m128i*>(b))));
#else
  std::uint32_t bits = 0;
  for (int i = 0; i < 16; ++i) {
    bits |= std::uint32_t{static_cast<const char*>(a)[i] == static_cast<const char*>(b)[i]} << i;
  }
  return bits;
#endif
}

inline bool are_16_bytes_equal(const void* a, const void* b) {
#ifdef __SSE2__
  return get_equal_byte_mask(a, b) == 0xFFFF;
#else
  return std::memcmp(a, b, 16) == 0;
#endif
}

/// Returns the length of the common prefix of `a` and `b`, which is at least `known_size`.
inline std::size_t get_common_prefix_size(std::string_view a, std::string_view b,
                                          std::size_t known_size = 0) {
  const std::size_t size = std::min(a.size(), b.size());
  for (std::size_t offset = known_size;; offset += 32) {
    const std::uint64_t equal = get_equal_byte_mask(a.data() + offset, b.data() + offset) |
                                get_equal_byte_mask(a.data() + offset + 16, b.data() + offset + 16)
                                    << 16;
    const std::size_t common = std::min(size, offset + std::countr_one(equal));
    if (common < offset + 32) return common;
  }
}

inline constexpr std::size_t key_chunk_size = 16;
inline constexpr std::size_t max_chunked_key_size = 4 * key_chunk_size;

/// Calls `visit(offset)` for four chunks of 16 bytes that cover a key of 16 to 64 bytes.
template <class Visit>
[[gnu::always_inline]] inline void for_each_chunk(std::size_t key_size, const Visit& visit) {
  const std::size_t last_offset = key_size - key_chunk_size;
  const std::size_t step = std::min(last_offset, key_chunk_size);
  visit(0);
  visit(step);
  visit(last_offset - step);
  visit(last_offset);
}

/// Whether `key`, which has at least 16 bytes, equals the bytes at `other`.
[[gnu::always_inline]] inline bool is_long_key_equal(std::string_view key, const char* other) {
  if (key.size() > max_chunked_key_size) return std::memcmp(key.data(), other, key.size()) == 0;
  using Chunk = std::uint64_t __attribute__((vector_size(16)));
  Chunk difference{};
  for_each_chunk(key.size(), [&](std::size_t offset) {
    difference |= load<Chunk>(key.data() + offset) ^ load<Chunk>(other + offset);
  });
  return (difference[0] | difference[1]) == 0;
}

/// Whether `a` sorts before `b`, given the length of their common prefix.
inline bool precedes(std::string_view a, std::string_view b, std::size_t common) {
  if (common == b.size()) return false;
  return common == a.size() ||
         static_cast<unsigned char>(a[common]) < static_cast<unsigned char>(b[common]);
}

/// Loads `count` bytes, at most 8, into the high bytes of an integer, so that integer order is byte
/// order.
inline std::uint64_t load_big_endian_prefix(const char* bytes, std::size_t count) {
  // Two shifts, because a single shift by 64 bits is undefined.
  const std::uint64_t excess_mask = ~std::uint64_t{0} >> (4 * count) >> (4 * count);
  return __builtin_bswap64(load<std::uint64_t>(bytes)) & ~excess_mask;
}

/// As `copy_padded`, with half the stores, for bytes that seldom exceed 32.
[[gnu::always_inline]] inline char* copy_short_padded(char* to, std::string_view bytes) {
  constexpr std::size_t step = 32;
  std::memcpy(to, bytes.data(), step);
  if (bytes.size() > step) [[unlikely]] {
    copy_padded(to + step, {bytes.data() + step, bytes.size() - step});
  }
  return to + bytes.size();
}

inline std::size_t get_varint_size(std::uint64_t number) {
  if (number < 0x80) [[likely]] {
    return 1;
  }
  return (std::bit_width(number) + 6) / 7;
}

inline char* write_varint(char* out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) [[unlikely]]
    *out++ = static_cast<char>(number | 0x80);
  *out++ = static_cast<char>(number);
  return out;
}

inline std::uint64_t read_varint(const char*& in) {
  std::uint64_t result = static_cast<unsigned char>(*in++);
  if (result < 0x80) [[likely]] {
    return result;
  }
  result &= 0x7F;
  for (int shift = 7; (in[-1] & 0x80) != 0; shift += 7) {
    result |= static_cast<std::uint64_t>(*in++ & 0x7F) << shift;
  }
  return result;
}

/// Prefetches the cache lines, up to four, that a padded copy of a record of `average_size` reads.
/// This function and its wrappers must be inlined: GCC drops a call that only prefetches.
[[gnu::always_inline]] inline void prefetch_record(const char* record, std::size_t average_size) {
  __builtin_prefetch(record);
  __builtin_prefetch(record + 64);
  __builtin_prefetch(record + 64 + std::min<std::size_t>(average_size, 64));
  if (average_size > 64) __builtin_prefetch(record + 192);
}

}  // namespace millrace
