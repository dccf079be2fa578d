// Conversions between vectors and 64-bit masks with one bit per byte of text. Highway includes this
// file once per target, so it has a toggle instead of an include guard.
#if defined(MILLRACE_TEXT_SIMD_BITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef MILLRACE_TEXT_SIMD_BITS_INL_H
#undef MILLRACE_TEXT_SIMD_BITS_INL_H
#else
#define MILLRACE_TEXT_SIMD_BITS_INL_H
#endif

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using ByteTag = hn::CappedTag<std::uint8_t, 64>;
using ByteVector = hn::Vec<ByteTag>;

HWY_INLINE ByteVector load_bytes(const void* bytes) {
  return hn::LoadU(ByteTag(), static_cast<const std::uint8_t*>(bytes));
}

/// Returns a mask whose bit i is set if `test`, from a byte vector to a mask, is true for
/// `text[i]`.
template <class Test>
HWY_INLINE std::uint64_t bits_where(const char* text, const Test& test) {
  const ByteTag bytes;
  std::uint64_t bits = 0;
  for (std::size_t offset = 0; offset < 64; offset += hn::Lanes(bytes)) {
    std::uint64_t part = 0;
    hn::StoreMaskBits(bytes, test(load_bytes(text + offset)),
                      reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << offset;
  }
  return bits;
}

HWY_INLINE std::uint64_t bits_equal(const char* text, char byte) {
  const auto expected = hn::Set(ByteTag(), static_cast<std::uint8_t>(byte));
  return bits_where(text, [&](ByteVector vector) HWY_ATTR { return hn::Eq(vector, expected); });
}

HWY_INLINE auto within(ByteVector bytes, std::uint8_t first, std::uint8_t last) {
  const ByteTag tag;
  return hn::Lt(hn::Sub(bytes, hn::Set(tag, first)), hn::Set(tag, last - first + 1));
}

HWY_INLINE std::uint64_t bits_within(const char* text, std::uint8_t first, std::uint8_t last) {
  return bits_where(text, [&](ByteVector bytes) HWY_ATTR { return within(bytes, first, last); });
}

HWY_INLINE std::uint64_t letter_bits(const char* text) {
  return bits_where(text, [](ByteVector bytes) HWY_ATTR {
    return within(hn::Or(bytes, hn::Set(ByteTag(), 0x20)), 'a', 'z');
  });
}

/// Returns a mask of the lowest `min(count, 64)` bits.
HWY_INLINE std::uint64_t first_bits(std::size_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// Appends `base + i` for each set bit i, with no branch per bit, and returns the new end. May
/// overwrite 32 entries after it.
HWY_INLINE std::uint32_t* append_positions(std::uint64_t bits, std::size_t base,
                                           std::uint32_t* out) {
  const hn::CappedTag<std::uint32_t, 16> tag;
#if HWY_TARGET == HWY_AVX3_DL  // One instruction packs all the offsets, as bytes.
  if (const int count = std::popcount(bits); HWY_LIKELY(count <= 32)) {
    const auto offsets = hn::LowerHalf(
        hn::CompressBits(hn::Iota(ByteTag(), 0), reinterpret_cast<const std::uint8_t*>(&bits)));
    const auto bases = hn::Set(tag, static_cast<std::uint32_t>(base));
    const auto upper = hn::UpperHalf(hn::Full128<std::uint8_t>(), offsets);
    hn::StoreU(hn::Add(hn::PromoteTo(tag, hn::LowerHalf(offsets)), bases), tag, out);
    hn::StoreU(hn::Add(hn::PromoteTo(tag, upper), bases), tag, out + 16);
    return out + count;
  }
#elif HWY_TARGET == HWY_AVX2  // It has no compress instruction, so each byte indexes a table.
  alignas(32) static constexpr auto table = [] {
    std::array<std::uint32_t, 8 * 256> bit_indexes{};
    for (unsigned byte = 0; byte < 256; ++byte) {
      for (unsigned rest = byte, i = 0; rest != 0; rest &= rest - 1)
        bit_indexes[8 * byte + i++] = std::countr_zero(rest);
    }
    return bit_indexes;
  }();
  auto bases = hn::Set(tag, static_cast<std::uint32_t>(base));
  for (int shift = 0; shift < 64; shift += 8) {
    // Rotating scales the byte by the 32 bytes of a row in the same instruction.
    const std::uint64_t row_offset = std::rotr(bits, shift - 5) & 0xFF << 5;
    const std::uint32_t* const row = reinterpret_cast<const std::uint32_t*>(
        reinterpret_cast<const char*>(table.data()) + row_offset);
    hn::StoreU(hn::Add(hn::Load(tag, row), bases), tag, out);
    out += std::popcount(row_offset);
    bases = hn::Add(bases, hn::Set(tag, 8));
  }
  return out;
#endif
  const std::size_t lanes = hn::Lanes(tag);
  auto positions = hn::Add(hn::Iota(tag, 0), hn::Set(tag, static_cast<std::uint32_t>(base)));
  for (std::size_t offset = 0; offset < 64; offset += lanes) {
    const std::uint64_t part = (bits >> offset) & first_bits(lanes);
    hn::StoreU(hn::CompressBits(positions, reinterpret_cast<const std::uint8_t*>(&part)), tag, out);
    out += std::popcount(part);
    positions = hn::Add(positions, hn::Set(tag, static_cast<std::uint32_t>(lanes)));
  }
  return out;
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
