#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include <millrace/detail/job_spec.h>

#include "engine/shuffle/bytes.h"

namespace millrace {

using detail::PackedKey;
using detail::TokenBatch;

/// A view of the contiguous rows of an AggregationHashTable. A reference is an offset in 8-byte
/// words.
///
///     short key:  PackedKey                 | value
///     long key:   u64 hash | size and tag   | value | the key's bytes
///
/// The first 16 bytes are a row's head. Reference 0 is a sentinel row that no key matches.
class AggregationRows {
 public:
  static constexpr bool has_unique_keys = true;
  static constexpr std::size_t batch_size = detail::batch_keys;

  // Values of the last head byte that no short key has.
  static constexpr std::uint64_t long_key_tag = 0xFF;
  static constexpr std::uint64_t sentinel_tag = 0xFE;

  static constexpr std::size_t align_size(std::size_t size) { return (size + 7) / 8 * 8; }

  AggregationRows(std::string_view bytes, std::size_t count, const detail::AggregatorSpec& spec,
                  detail::Aggregator& aggregator)
      : bytes_(bytes),
        fixed_size_(sizeof(PackedKey) + align_size(spec.value_size)),
        average_size_(bytes.size() / (count + 1)),
        aggregator_(spec.sums_u64 ? nullptr : &aggregator) {}

  std::uint32_t first() const { return fixed_size_ / 8; }
  std::uint32_t end() const { return bytes_.size() / 8; }
  std::uint32_t get_next(std::uint32_t reference) const {
    return reference + row_size(reference) / 8;
  }
  std::size_t row_size(std::uint32_t reference) const {
    return fixed_size_ + align_size(long_key(reference).size());
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    const char* const bytes = bytes_.data();
    const std::size_t fixed_size = fixed_size_;
    for (std::size_t offset = fixed_size, last = bytes_.size(); offset < last;) {
      __builtin_prefetch(bytes + offset + 1024);
      const std::size_t next = offset + fixed_size + align_size(long_key_size(bytes + offset));
      visit(static_cast<std::uint32_t>(std::exchange(offset, next) / 8));
    }
  }

  /// Calls `visit(references, heads)` for one batch of rows at a time.
  template <class Visit>
  void for_each_batch(const Visit& visit) const {
    std::array<std::uint32_t, batch_size> references;
    std::array<PackedKey, batch_size> heads{};
    std::size_t count = 0;
    const auto flush = [&] {
      visit(std::span(references).first(std::exchange(count, 0)), heads.data());
    };
    for_each([&](std::uint32_t reference) {
      references[count] = reference;
      heads[count] = head(reference);
      if (++count == batch_size) flush();
    });
    flush();
  }

  PackedKey head(std::uint32_t reference) const { return load<PackedKey>(get_row(reference)); }
  const char* raw_value(std::uint32_t reference) const {
    return get_row(reference) + sizeof(PackedKey);
  }

  /// Empty if the key is short.
  std::string_view long_key(std::uint32_t reference) const {
    return {get_row(reference) + fixed_size_, long_key_size(get_row(reference))};
  }

  std::string_view key(std::uint32_t reference) const {
    const auto last_word = load<std::int64_t>(get_row(reference) + 8);
    const auto is_long = static_cast<std::size_t>(last_word >> 63);
    return {get_row(reference) + (fixed_size_ & is_long),
            static_cast<std::uint32_t>(last_word >> (56 & ~is_long))};
  }

  /// Returns the encoded value, which is valid until the next call.
  std::string_view value(std::uint32_t reference) {
    value_.clear();
    if (aggregator_ == nullptr) {
      Codec<std::uint64_t>::encode(load<std::uint64_t>(raw_value(reference)), value_, true);
    } else {
      aggregator_->encode(raw_value(reference), value_);
      value_.ensure_capacity(0);
    }
    return value_.view();
  }

  [[gnu::always_inline]] void prefetch(std::uint32_t reference) const {
    prefetch_record(get_row(reference), average_size_);
  }

  /// Prefetches the size of a key, and its 16 bytes from `offset`.
  [[gnu::always_inline]] void prefetch_key(std::uint32_t reference, std::size_t offset) const {
    __builtin_prefetch(get_row(reference) + 8);
    __builtin_prefetch(get_row(reference) + fixed_size_ + offset + 15);
  }

 private:
  /// Uses a mask, as `key` does, because a branch would mispredict on a mix of short and long keys.
  static std::size_t long_key_size(const char* row) {
    const auto last_word = load<std::int64_t>(row + 8);
    return static_cast<std::uint32_t>(last_word & last_word >> 63);
  }

  const char* get_row(std::uint32_t reference) const {
    return bytes_.data() + std::size_t{reference} * 8;
  }

  std::string_view bytes_;
  std::size_t fixed_size_;
  std::size_t average_size_;
  detail::Aggregator* aggregator_;  ///< Null for counts.
  Buffer value_;
};

}  // namespace millrace
