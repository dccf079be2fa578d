#pragma once

#include <cstddef>
#include <cstdint>

#include <millrace/detail/pairs.h>

namespace millrace::simd {

/// Each family is an independent hash function.
enum class HashFamily { slots, buckets };

/// Hashes each key to an index below `slot_count`, a power of two from 2 to 2^32. Both arrays must
/// hold `count` elements rounded up to a multiple of 16.
void hash_keys_to_slots(const detail::PackedKey* keys, std::size_t count, HashFamily family,
                        std::size_t slot_count, std::uint32_t* slots);

/// The last byte of a token that is too long to pack. No row of a table has it.
inline constexpr std::uint8_t long_token_tag = 0xFD;

/// Packs each token into `keys`, and hashes it as `hash_keys_to_slots` does for HashFamily::slots.
/// All long tokens become zeros and `long_token_tag`, so that probing for them misses no cache.
void pack_and_hash_tokens(const detail::TokenBatch& tokens, std::size_t slot_count,
                          detail::PackedKey* keys, std::uint32_t* slots);

}  // namespace millrace::simd
