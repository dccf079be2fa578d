// Highway includes this file once per target, so it has a toggle instead of an include guard.
#if defined(MILLRACE_MATCHER_SIMD_BYTES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef MILLRACE_MATCHER_SIMD_BYTES_INL_H
#undef MILLRACE_MATCHER_SIMD_BYTES_INL_H
#else
#define MILLRACE_MATCHER_SIMD_BYTES_INL_H
#endif

#include <array>
#include <cstdint>

#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

using ByteMask = hn::Mask<ByteTag>;

/// `table` is aligned to 16 bytes, and each of `indexes` is below 16, or has its high bit set to
/// select 0.
HWY_INLINE ByteVector look_up(const std::array<std::uint8_t, 16>& table, ByteVector indexes) {
#if HWY_TARGET == HWY_SCALAR  // Its one-byte vectors cannot hold a table.
  const std::uint8_t index = hn::GetLane(indexes);
  return hn::Set(ByteTag(), index < table.size() ? table[index] : 0);
#else
  return hn::TableLookupBytesOr0(hn::LoadDup128(ByteTag(), table.data()), indexes);
#endif
}

/// Setting bit 5 converts a letter to lower case and leaves a digit unchanged.
HWY_INLINE ByteVector to_ascii_codes(ByteVector bytes) {
  return hn::Or(bytes, hn::Set(ByteTag(), 0x20));
}

HWY_INLINE ByteMask are_ascii_words(ByteVector bytes) {
  return hn::Or(within(to_ascii_codes(bytes), 'a', 'z'), within(bytes, '0', '9'));
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
