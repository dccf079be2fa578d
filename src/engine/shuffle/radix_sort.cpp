#include "engine/shuffle/radix_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace millrace {
namespace {

constexpr std::size_t max_rank_sort_size = 16;
constexpr std::size_t digit_value_count = 1 << 16;

std::size_t get_digit(const SortEntry& entry, std::size_t digit_offset) {
  std::uint16_t digit;
  std::memcpy(&digit, reinterpret_cast<const char*>(&entry) + digit_offset, sizeof digit);
  return digit;
}

/// A branchless sort: an entry's index is the number of smaller entries. The references make the
/// entries distinct.
void rank_sort(std::span<SortEntry> entries) {
  std::array<__uint128_t, max_rank_sort_size + 3> numbers;
  for (std::size_t i = 0; i < entries.size(); ++i)
    numbers[i] = std::bit_cast<__uint128_t>(entries[i]);
  // Padding with the greatest number lets the inner loop take four at a time.
  std::fill_n(numbers.begin() + entries.size(), 3, ~__uint128_t{0});
  for (const __uint128_t number : std::span(numbers).first(entries.size())) {
    std::size_t rank = 0;
    for (std::size_t i = 0; i < entries.size(); i += 4) {
      for (std::size_t j = i; j < i + 4; ++j) rank += static_cast<std::size_t>(numbers[j] < number);
    }
    entries[rank] = std::bit_cast<SortEntry>(number);
  }
}

/// Returns the index of the most significant byte in which the entries are not all equal.
std::size_t find_differing_byte(std::span<const SortEntry> entries) {
  using Words = std::uint64_t __attribute__((vector_size(16)));
  const auto first = std::bit_cast<Words>(entries[0]);
  Words difference{};
#pragma GCC unroll 4
  for (const SortEntry& entry : entries) difference |= std::bit_cast<Words>(entry) ^ first;
  return (std::bit_width(std::bit_cast<__uint128_t>(difference) | 1) - 1) / 8;
}

}  // namespace

/// `offsets` and the bitmaps are all zero between passes.
struct RadixSorter::Tables {
  std::array<std::uint64_t, digit_value_count / 64 / 64> used_words;
  std::array<std::uint64_t, digit_value_count / 64> used_digits;
  std::array<SortEntry, 2048> scratch;
  std::array<std::uint16_t, digit_value_count + 1> digits;
  std::array<std::uint32_t, digit_value_count> offsets;
};

/// Pushes the non-empty buckets in order, and sets the `offsets` of their digits to their starts.
void RadixSorter::append_buckets(std::span<const SortEntry> entries, std::size_t digit_offset) {
  Tables& tables = *tables_.as<Tables>();
  std::size_t digit_count = 0;
#pragma GCC unroll 4
  for (const SortEntry& entry : entries) {
    __builtin_prefetch(&entry + 64);
    const std::size_t digit = get_digit(entry, digit_offset);
    tables.digits[digit_count] = digit;
    digit_count += static_cast<std::size_t>(tables.offsets[digit]++ == 0);
  }
  // A two-level bitmap sorts the digits.
  std::uint32_t used_groups = 0;
  for (const std::size_t digit : std::span(tables.digits).first(digit_count)) {
    tables.used_digits[digit / 64] |= std::uint64_t{1} << digit % 64;
    tables.used_words[digit / 64 / 64] |= std::uint64_t{1} << digit / 64 % 64;
    used_groups |= 1U << digit / 64 / 64;
  }
  const auto for_each_bit = [](std::uint64_t bits, std::size_t index, const auto& visit) {
    for (; bits != 0; bits &= bits - 1) visit(64 * index + std::countr_zero(bits));
  };
  buckets_.resize(buckets_.size() + digit_count);
  Bucket* bucket = &*(buckets_.end() - digit_count);
  std::uint32_t end = 0;
  for_each_bit(used_groups, 0, [&](std::size_t group) {
    for_each_bit(std::exchange(tables.used_words[group], 0), group, [&](std::size_t word) {
      for_each_bit(std::exchange(tables.used_digits[word], 0), word, [&](std::uint32_t digit) {
        const std::uint32_t start = end;
        end += std::exchange(tables.offsets[digit], start);
        *bucket++ = {digit, start, end};
      });
    });
  });
}

/// Moves each entry to `offsets[its digit]++`.
void RadixSorter::distribute(std::span<SortEntry> entries, std::size_t digit_offset,
                             std::span<const Bucket> buckets) {
  Tables& tables = *tables_.as<Tables>();
  if (entries.size() <= tables.scratch.size()) {
    std::ranges::copy(entries, tables.scratch.begin());
#pragma GCC unroll 4
    for (const SortEntry& entry : std::span(tables.scratch).first(entries.size()))
      entries[tables.offsets[get_digit(entry, digit_offset)]++] = entry;
    return;
  }
  // Each swap moves one entry to its bucket. The entry that it displaces waits for the next round,
  // so that consecutive swaps do not depend on each other.
  std::vector<Bucket> unfinished(buckets.begin(), buckets.end());
  while (!unfinished.empty()) {
    std::erase_if(unfinished, [&](const Bucket& bucket) {
      const std::size_t start = tables.offsets[bucket.digit];
      for (SortEntry& entry : entries.subspan(start, bucket.end - start)) {
        SortEntry& destination = entries[tables.offsets[get_digit(entry, digit_offset)]++];
        __builtin_prefetch(&destination + 4);
        std::swap(entry, destination);
      }
      return tables.offsets[bucket.digit] == bucket.end;
    });
  }
}

/// The entries are equal in the bytes above the digit at `digit_offset`.
void RadixSorter::sort_by_digit(std::span<SortEntry> entries, std::size_t digit_offset) {
  // If three samples have the same digit, the entries may have a longer common prefix to skip.
  const auto get_sample = [&](std::size_t i) { return get_digit(entries[i], digit_offset); };
  if (get_sample(0) == get_sample(entries.size() / 2) &&
      get_sample(0) == get_sample(entries.size() - 1))
    digit_offset = std::max<std::size_t>(find_differing_byte(entries), 1) - 1;
  if (digit_offset + 1 < sizeof(std::uint32_t) && entries[0].has_more_bytes()) return;

  const std::size_t first_bucket = buckets_.size();
  append_buckets(entries, digit_offset);
  distribute(entries, digit_offset, std::span(buckets_).subspan(first_bucket));
  // Dropping the buckets of one entry first avoids a mispredicted branch for each.
  std::size_t end_bucket = first_bucket;
  for (const Bucket bucket : std::span(buckets_).subspan(first_bucket)) {
    tables_.as<Tables>()->offsets[bucket.digit] = 0;
    buckets_[end_bucket] = bucket;
    end_bucket += static_cast<std::size_t>(bucket.end - bucket.start > 1);
  }
  buckets_.resize(end_bucket);
  for (std::size_t i = first_bucket; i < end_bucket; ++i) {
    const auto bucket = entries.subspan(buckets_[i].start, buckets_[i].end - buckets_[i].start);
    bucket.size() <= max_rank_sort_size
        ? rank_sort(bucket)
        : sort_by_digit(bucket, std::max<std::size_t>(digit_offset, 2) - 2);
  }
  buckets_.resize(first_bucket);
}

void RadixSorter::sort(std::span<SortEntry> entries) {
  if (entries.size() <= max_rank_sort_size) return rank_sort(entries);
  tables_.reserve(sizeof(Tables));
  sort_by_digit(entries, sizeof(SortEntry) - 2);
}

}  // namespace millrace
