#pragma once

#include <cstddef>
#include <cstdint>

#include "text/matcher/teddy_masks.h"

namespace millrace::simd {

/// Writes each offset below `size` at which `masks` accepts `bytes` and `enabled` is nonzero.
/// Returns the end of `out`, and may overwrite 64 entries after it. Reads 64 bytes of `enabled` and
/// `64 + TeddyMasks::width` of `bytes` at a time.
std::uint32_t* find_teddy_candidates(const phrases::TeddyMasks& masks, const char* bytes,
                                     const std::uint8_t* enabled, std::size_t size,
                                     std::uint32_t* out);

}  // namespace millrace::simd
