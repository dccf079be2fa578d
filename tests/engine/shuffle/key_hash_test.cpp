#define XXH_INLINE_ALL
#include "engine/shuffle/key_hash.h"

#include <algorithm>
#include <array>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "engine/shuffle/bytes.h"
#include "engine/shuffle/simd/hash_keys.h"
#include "support/simd_targets.h"

namespace millrace::test {
namespace {

constexpr std::size_t key_count = 1 << 14;

/// Returns the largest number of keys in one of `key_count` slots. A random function gives about 7.
std::size_t get_max_slot_load(const std::function<std::string(std::size_t)>& make_key) {
  std::vector<detail::PackedKey> heads;
  for (std::size_t i = 0; i < key_count; ++i) {
    const std::string key = make_key(i);
    heads.push_back(key.size() > 16
                        ? detail::PackedKey{hash_long_key(key, HashSecret::get()), key.size()}
                        : load<detail::PackedKey>(key.data()));
  }
  std::vector<std::uint32_t> slots(key_count);
  simd::hash_keys_to_slots(heads.data(), key_count, simd::HashFamily::slots, key_count,
                           slots.data());
  std::vector<std::size_t> sizes(key_count);
  for (const std::uint32_t slot : slots) ++sizes.at(slot);
  return std::ranges::max(sizes);
}

void check_kernels_against_scalar_functions() {
  std::mt19937 rng(1);
  std::string text(2000, '\0');
  std::ranges::generate(text, rng);
  for (std::size_t count = 0; count <= 40; ++count) {
    std::vector<std::uint32_t> offsets;
    for (std::size_t i = 0; i < count; ++i) {
      offsets.push_back(rng() % 1000);
      offsets.push_back(offsets.back() + (i % 8 == 7 ? 256 : 0) + rng() % 20);
    }
    const detail::TokenBatch tokens{text.data(), offsets, nullptr, 0};
    std::array<detail::PackedKey, 48> keys{};
    std::array<std::uint32_t, 48> slots{};
    std::array<std::uint32_t, 48> rehashed_slots{};
    simd::pack_and_hash_tokens(tokens, 1 << 20, keys.data(), slots.data());
    simd::hash_keys_to_slots(keys.data(), count, simd::HashFamily::slots, 1 << 20,
                             rehashed_slots.data());
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view key = tokens.get_key(i);
      EXPECT_EQ(keys[i][1] >> 56, key.size() < 16 ? key.size() : simd::long_token_tag);
      if (key.size() > detail::max_packed_key_size) continue;
      const detail::PackedKey expected = detail::pack_key({key.data(), key.size()});
      EXPECT_TRUE(are_16_bytes_equal(&keys[i], &expected));
      EXPECT_EQ(slots[i],
                hash_packed_key(expected[0], expected[1], HashSecret::get().words.data()) >> 12);
      EXPECT_EQ(slots[i], rehashed_slots[i]);
    }
  }
}

TEST(KeyHash, VectorKernelsAgreeWithTheScalarFunctions) {
  for_each_simd_target(check_kernels_against_scalar_functions);
}

TEST(KeyHash, EveryByteOfALongKeyAffectsItsHashAndEquality) {
  for (std::size_t size = 16; size <= 70; ++size) {
    const std::string key(size, 'a');
    for (std::size_t i = 0; i < size; ++i) {
      std::string other = key;
      EXPECT_TRUE(is_long_key_equal(key, other.data()));
      other[i] = 'b';
      EXPECT_FALSE(is_long_key_equal(key, other.data()));
      EXPECT_NE(hash_long_key(key, HashSecret::get()), hash_long_key(other, HashSecret::get()));
    }
  }
}

TEST(KeyHash, KeysThatDefeatCommonHashesStillSpread) {
  // Every one of these has the same hash in Java and Hadoop.
  EXPECT_LT(get_max_slot_load([](std::size_t i) {
              std::string key;
              for (int bit = 0; bit < 14; ++bit) key += (i >> bit & 1) != 0 ? "Aa" : "BB";
              return key;
            }),
            20U);
  // Sums of shifts of the CRC-32C polynomial have the same CRC under every seed.
  EXPECT_LT(get_max_slot_load([](std::size_t i) {
              std::uint64_t low = 0;
              for (int bit = 0; bit < 14; ++bit) low ^= (i >> bit & 1) * (0x105EC76F1 << bit);
              std::string key(16, '\0');
              store(key.data(), low);
              return key;
            }),
            20U);
  // Equal halves cancel under xor, a zero half under multiplication.
  for (const std::uint64_t factor : {0, 1}) {
    for (const int shift : {0, 24, 48}) {
      EXPECT_LT(get_max_slot_load([&](std::size_t i) {
                  std::string key(16, '\0');
                  store(key.data(), std::array{factor * i << shift, i << shift});
                  return key;
                }),
                20U);
    }
  }
}

}  // namespace
}  // namespace millrace::test
