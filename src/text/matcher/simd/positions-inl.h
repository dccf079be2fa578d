// Highway includes this file once per target, so it has a toggle instead of an include guard.
#if defined(MILLRACE_MATCHER_SIMD_POSITIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef MILLRACE_MATCHER_SIMD_POSITIONS_INL_H
#undef MILLRACE_MATCHER_SIMD_POSITIONS_INL_H
#else
#define MILLRACE_MATCHER_SIMD_POSITIONS_INL_H
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

/// Like `bits_where`, for a `test` that takes an offset and performs its own loads.
template <class Test>
HWY_INLINE std::uint64_t compute_bits(std::size_t start, const Test& test) {
  const ByteTag tag;
  std::uint64_t bits = 0;
  for (std::size_t offset = 0; offset < 64; offset += hn::Lanes(tag)) {
    std::uint64_t part = 0;
    hn::StoreMaskBits(tag, test(start + offset), reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << offset;
  }
  return bits;
}

/// Writes the positions below `size` at which `test` is true and `exclude` is false, and returns
/// their end. Both are predicates as for `compute_bits`, but `exclude` runs only on the 64-byte
/// rows in which `test` matched. A branch on that condition would be mispredicted, and a store
/// whose address depends on it would delay the next loads, so each step is a separate loop over the
/// remaining rows.
template <class Test, class Exclude>
HWY_INLINE std::uint32_t* find_positions(std::size_t size, const Test& test, const Exclude& exclude,
                                         std::uint32_t* out) {
  std::array<std::uint64_t, 64> masks;
  for (std::size_t base = 0; base < size; base += 64 * masks.size()) {
    const std::size_t count = std::min(masks.size(), (size - base + 63) / 64);
    std::uint64_t rows = 0;
    for (std::size_t row = 0; row < count; ++row) {
      masks[row] = compute_bits(base + 64 * row, test);
      rows |= static_cast<std::uint64_t>(masks[row] != 0) << row;
    }
    masks[count - 1] &= first_bits(size - base - 64 * (count - 1));
    if constexpr (!std::is_null_pointer_v<Exclude>) {
      for (std::uint64_t remaining_rows = std::exchange(rows, 0); remaining_rows != 0;
           remaining_rows &= remaining_rows - 1) {
        const std::size_t row = std::countr_zero(remaining_rows);
        masks[row] &= ~compute_bits(base + 64 * row, exclude);
        rows |= static_cast<std::uint64_t>(masks[row] != 0) << row;
      }
    }
    for (; rows != 0; rows &= rows - 1) {
      const std::size_t row = std::countr_zero(rows);
      out = append_positions(masks[row], base + 64 * row, out);
    }
  }
  return out;
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
