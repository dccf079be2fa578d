#include "text/matcher/simd/find_teddy_candidates.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/matcher/simd/find_teddy_candidates.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"
#include "text/matcher/simd/bytes-inl.h"
#include "text/matcher/simd/positions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

using phrases::TeddyMasks;

/// For each position from `bytes`, returns the buckets that accept the byte `distance` after it.
template <bool is_split>
HWY_INLINE ByteVector get_buckets(const TeddyMasks& masks, const char* bytes,
                                  std::size_t distance) {
  const ByteTag tag;
  const auto vector = load_bytes(bytes + distance);
#if HWY_TARGET == HWY_AVX3_DL
  const auto look_up_wide =
      [&](std::size_t table) HWY_ATTR {  // Highway 1.0.3 lacks this instruction.
        const auto entries = load_bytes(masks.six_bits[distance][table].data());
        return ByteVector{_mm512_permutexvar_epi8(vector.raw, entries.raw)};
      };
  const auto first_byte_selects = [&](std::uint8_t bits) HWY_ATTR {
    return hn::Eq(hn::And(load_bytes(bytes), hn::Set(tag, 3 << 3)), hn::Set(tag, bits << 3));
  };
  auto buckets = look_up_wide(0);
  if (distance != 0) {
    for (std::uint8_t i = 1; is_split && i < 4; ++i) {
      buckets = hn::IfThenElse(first_byte_selects(i), look_up_wide(i), buckets);
    }
    return buckets;  // The high nibble of the first byte identifies the script.
  }
#else
  const auto buckets = look_up(masks.low[distance], hn::And(vector, hn::Set(tag, 15)));
#endif
  return hn::And(buckets, look_up(masks.high[distance], hn::ShiftRight<4>(vector)));
}

template <bool is_split>
HWY_NOINLINE std::uint32_t* scan_candidates(const TeddyMasks& shared, const char* bytes,
                                            const std::uint8_t* enabled, std::size_t size,
                                            std::uint32_t* out) {
  const TeddyMasks masks = shared;  // A copy can stay in registers.
  const auto is_candidate = [&](std::size_t offset) HWY_ATTR {
    const ByteTag tag;
    auto buckets = hn::Set(tag, 0xFF);
    for (std::size_t i = 0; i < TeddyMasks::width; ++i) {
      buckets = hn::And(buckets, get_buckets<is_split>(masks, bytes + offset, i));
    }
    return hn::Ne(hn::Min(buckets, load_bytes(enabled + offset)), hn::Zero(tag));
  };
  return find_positions(size, is_candidate, nullptr, out);
}

std::uint32_t* find_teddy_candidates(const TeddyMasks& masks, const char* bytes,
                                     const std::uint8_t* enabled, std::size_t size,
                                     std::uint32_t* out) {
  return masks.is_split ? scan_candidates<true>(masks, bytes, enabled, size, out)
                        : scan_candidates<false>(masks, bytes, enabled, size, out);
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(find_teddy_candidates);

std::uint32_t* simd::find_teddy_candidates(const phrases::TeddyMasks& masks, const char* bytes,
                                           const std::uint8_t* enabled, std::size_t size,
                                           std::uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(find_teddy_candidates)(masks, bytes, enabled, size, out);
}

}  // namespace millrace
#endif
