#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string_view>

#include <xxhash.h>

#include "engine/shuffle/bytes.h"

namespace millrace {

inline constexpr std::uint32_t hash_multiplier = 0x9E3779B1;

/// Random for each process, so that colliding keys cannot be precomputed.
struct HashSecret {
  static const HashSecret& get() {
    static const HashSecret secret;
    return secret;
  }

  alignas(16) std::array<std::uint64_t, XXH3_SECRET_DEFAULT_SIZE / 8> words{};

 private:
  HashSecret() {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    std::ranges::generate(words, std::mt19937_64(seed));
  }
};

/// NH, the universal hash of UMAC, on four 32-bit words: (a + s)(b + t) + (c + u)(d + v). The high
/// bits of the result are the best mixed. simd/hash_keys.h computes the same for many keys.
inline std::uint32_t hash_packed_key(std::uint64_t low, std::uint64_t high,
                                     const std::uint64_t* seeds) {
  const auto multiply_halves = [](std::uint64_t word) {
    return (word >> 32) * (word & UINT32_MAX);
  };
  const std::uint64_t sum = multiply_halves(low + seeds[0]) + multiply_halves(high + seeds[1]);
  // The sum alone is linear in each word, so sequentially numbered keys would cluster.
  return static_cast<std::uint32_t>(sum ^ sum >> 32) * hash_multiplier;
}

[[gnu::noinline]] inline std::uint64_t hash_bytes(std::string_view key, const HashSecret& secret) {
  return XXH3_64bits_withSecret(key.data(), key.size(), secret.words.data(), sizeof secret.words);
}

/// Hashes a key of at least 16 bytes. Up to 64 bytes, it sums one folded product for each of four
/// overlapping chunks, because a branch on the size would mispredict.
[[gnu::always_inline]] inline std::uint64_t hash_long_key(std::string_view key,
                                                          const HashSecret& secret) {
  if (key.size() > max_chunked_key_size) return hash_bytes(key, secret);
  const std::uint64_t* seeds = secret.words.data() + 4;
  std::uint64_t hash = 0;
  for_each_chunk(key.size(), [&](std::size_t offset) {
    const __uint128_t product = __uint128_t{load<std::uint64_t>(key.data() + offset) ^ seeds[0]} *
                                (load<std::uint64_t>(key.data() + offset + 8) ^ seeds[1]);
    hash += static_cast<std::uint64_t>(product ^ product >> 64);
    seeds += 2;
  });
  return hash;
}

}  // namespace millrace
