#pragma once

#include <cstdint>

namespace millrace {

/// Bit i says whether an odd number of bits up to i are set.
inline std::uint64_t prefix_xor(std::uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

}  // namespace millrace
