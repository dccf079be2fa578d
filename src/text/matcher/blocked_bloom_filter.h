#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "text/matcher/memory_account.h"
#include "text/matcher/phrase_table.h"

namespace millrace::phrases {

/// A Bloom filter of 64-bit keys, each of which sets two bits of one word. Its false-positive rate
/// is at most 0.6%. A lower one would cost more in cache misses than it saves.
class BlockedBloomFilter {
 public:
  BlockedBloomFilter(std::size_t key_count, MemoryAccount& memory) {
    const std::size_t word_count = std::bit_ceil(std::max<std::size_t>(key_count / 2, 2048));
    memory.ensure_capacity(words_, word_count);
    words_.resize(word_count);
    shift_ = 64 - std::countr_zero(word_count);
  }

  void insert(std::uint64_t key) {
    const std::uint64_t hash = key * hash_multiplier;
    words_[hash >> shift_] |= 1ULL << (hash >> 32) % 64 | 1ULL << (hash >> 38) % 64;
  }

  /// Returns a predicate on keys. It captures by value, so its state stays in registers.
  auto make_tester() const {
    return [words = words_.data(), shift = shift_](std::uint64_t key) {
      const std::uint64_t hash = key * hash_multiplier;
      const std::uint64_t word = words[hash >> shift];
      return (word >> std::rotr(hash, 32) % 64 & word >> std::rotr(hash, 38) % 64 & 1) != 0;
    };
  }

 private:
  int shift_;
  std::vector<std::uint64_t> words_;
};

}  // namespace millrace::phrases
