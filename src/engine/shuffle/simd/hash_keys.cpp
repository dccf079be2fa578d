#include "engine/shuffle/simd/hash_keys.h"

#include <algorithm>
#include <array>
#include <bit>

#include "engine/shuffle/key_hash.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/shuffle/simd/hash_keys.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using detail::PackedKey;

#if HWY_TARGET == HWY_SCALAR  // Its vectors cannot hold a key.

void hash_keys_to_slots(const PackedKey* keys, std::size_t count, const std::uint64_t* seeds,
                        int shift, std::uint32_t* slots) {
  for (std::size_t i = 0; i < count; ++i)
    slots[i] = hash_packed_key(keys[i][0], keys[i][1], seeds) >> shift;
}

void pack_and_hash_tokens(const char* text, const std::uint32_t* offsets, std::size_t count,
                          const std::uint64_t* seeds, int shift, PackedKey* keys,
                          std::uint32_t* slots) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t size = offsets[2 * i + 1] - offsets[2 * i];
    keys[i] = size <= detail::max_packed_key_size
                  ? detail::pack_key({text + offsets[2 * i], size})
                  : PackedKey{0, std::uint64_t{simd::long_token_tag} << 56};
  }
  hash_keys_to_slots(keys, count, seeds, shift, slots);
}

#else

// A vector holds one or two keys, and the keys of four vectors yield one vector of slots.
using SlotTag = hn::CappedTag<std::uint32_t, 8>;
using WordTag = hn::Repartition<std::uint64_t, SlotTag>;
using KeyByteTag = hn::Repartition<std::int8_t, SlotTag>;
using KeyVector = hn::Vec<WordTag>;

constexpr std::size_t group_size = hn::MaxLanes(SlotTag());
constexpr std::size_t keys_per_vector = group_size / 4;

/// Returns `hash_packed_key(key) >> shift` for the keys in `get_keys(0)` to `get_keys(3)`.
template <class GetKeys>
HWY_INLINE hn::Vec<SlotTag> hash_group(const GetKeys& get_keys, KeyVector seeds, int shift) {
  const SlotTag tag;
  const auto multiply_halves = [&](KeyVector keys) HWY_ATTR {
    const auto words = hn::Add(keys, seeds);
    return hn::MulEven(hn::BitCast(tag, words), hn::BitCast(tag, hn::ShiftRight<32>(words)));
  };
  const auto sum_products = [&](std::size_t index) HWY_ATTR {
    const auto first = multiply_halves(get_keys(index));
    const auto second = multiply_halves(get_keys(index + 1));
    return hn::BitCast(tag, hn::Add(hn::ConcatEven(WordTag(), second, first),
                                    hn::ConcatOdd(WordTag(), second, first)));
  };
  const auto first = sum_products(0);
  const auto second = sum_products(2);
  const auto xor_halves =
      hn::Xor(hn::ConcatEven(tag, second, first), hn::ConcatOdd(tag, second, first));
  return hn::ShiftRightSame(hn::Mul(xor_halves, hn::Set(tag, hash_multiplier)), shift);
}

void hash_keys_to_slots(const PackedKey* keys, std::size_t count, const std::uint64_t* seeds,
                        int shift, std::uint32_t* slots) {
  const KeyVector seed_vector = hn::LoadDup128(WordTag(), seeds);
  for (std::size_t i = 0; i < count; i += group_size) {
    const auto load_keys = [&](std::size_t index) HWY_ATTR {
      return hn::LoadU(WordTag(),
                       reinterpret_cast<const std::uint64_t*>(keys + i + index * keys_per_vector));
    };
    hn::StoreU(hash_group(load_keys, seed_vector, shift), SlotTag(), slots + i);
  }
}

/// Loads 16 bytes from the start of each token that a vector of `tag` has room for.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_tokens(Tag tag, const char* text, const std::uint32_t* offsets) {
  if constexpr (hn::MaxLanes(Tag()) == sizeof(PackedKey)) {
    return hn::LoadU(tag, reinterpret_cast<const std::int8_t*>(text + offsets[0]));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_tokens(half, text, offsets + 2), load_tokens(half, text, offsets));
  }
}

HWY_INLINE void pack_and_hash_group(const char* text, const std::uint32_t* offsets, KeyVector seeds,
                                    int shift, PackedKey* keys, std::uint32_t* slots) {
  alignas(16) static constexpr std::array<std::int8_t, 16> byte_indexes{
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, INT8_MAX};
  alignas(16) static constexpr std::array<std::uint64_t, 2> last_byte{0, std::uint64_t{0xFF} << 56};
  const SlotTag tag;
  const KeyByteTag byte_tag;
  const auto first = hn::LoadU(tag, offsets);
  const auto second = hn::LoadU(tag, offsets + group_size);
  const auto sizes = hn::Sub(hn::ConcatOdd(tag, second, first), hn::ConcatEven(tag, second, first));
  // As a signed byte, `long_token_tag` is less than every byte index, so it masks the whole key.
  const auto tags = hn::IfThenElse(hn::Eq(hn::ShiftRight<4>(sizes), hn::Zero(tag)), sizes,
                                   hn::Set(tag, simd::long_token_tag));
  const auto size_bytes = hn::Mul(tags, hn::Set(tag, 0x01010101));
  const auto pack_keys = [&](std::size_t index) HWY_ATTR {
    const std::size_t token = index * keys_per_vector;
    const auto lane_tokens = hn::ShiftRight<2>(hn::Iota(tag, 4 * token));
    const auto size = hn::BitCast(
        byte_tag, hn::TableLookupLanes(size_bytes, hn::IndicesFromVec(tag, lane_tokens)));
    const auto bytes =
        hn::IfThenElseZero(hn::Gt(size, hn::LoadDup128(byte_tag, byte_indexes.data())),
                           load_tokens(byte_tag, text, offsets + 2 * token));
    const auto packed = hn::OrAnd(hn::BitCast(WordTag(), bytes), hn::BitCast(WordTag(), size),
                                  hn::LoadDup128(WordTag(), last_byte.data()));
    hn::StoreU(packed, WordTag(), reinterpret_cast<std::uint64_t*>(keys + token));
    return packed;
  };
  hn::StoreU(hash_group(pack_keys, seeds, shift), tag, slots);
}

[[gnu::flatten]] void pack_and_hash_tokens(const char* text, const std::uint32_t* offsets,
                                           std::size_t count, const std::uint64_t* seeds, int shift,
                                           PackedKey* keys, std::uint32_t* slots) {
  const KeyVector seed_vector = hn::LoadDup128(WordTag(), seeds);
  std::size_t i = 0;
  for (; i + group_size <= count; i += group_size)
    pack_and_hash_group(text, offsets + 2 * i, seed_vector, shift, keys + i, slots + i);
  if (i == count) return;
  std::array<std::uint32_t, 2 * group_size> last_offsets{};
  std::copy(offsets + 2 * i, offsets + 2 * count, last_offsets.begin());
  pack_and_hash_group(text, last_offsets.data(), seed_vector, shift, keys + i, slots + i);
}

#endif

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {
namespace {

const std::uint64_t* get_seeds(simd::HashFamily family) {
  return &HashSecret::get().words[2 * static_cast<std::size_t>(family)];
}

int get_shift(std::size_t slot_count) {
  return 32 - std::countr_zero(slot_count);
}

}  // namespace

HWY_EXPORT(hash_keys_to_slots);
HWY_EXPORT(pack_and_hash_tokens);

void simd::hash_keys_to_slots(const detail::PackedKey* keys, std::size_t count, HashFamily family,
                              std::size_t slot_count, std::uint32_t* slots) {
  HWY_DYNAMIC_DISPATCH(hash_keys_to_slots)
  (keys, count, get_seeds(family), get_shift(slot_count), slots);
}

void simd::pack_and_hash_tokens(const detail::TokenBatch& tokens, std::size_t slot_count,
                                detail::PackedKey* keys, std::uint32_t* slots) {
  HWY_DYNAMIC_DISPATCH(pack_and_hash_tokens)
  (tokens.text, tokens.offsets.data(), tokens.size(), get_seeds(HashFamily::slots),
   get_shift(slot_count), keys, slots);
}

}  // namespace millrace
#endif
