#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/anonymous_mapping.h"

namespace millrace {

/// A record's normalized key prefix, compared as one 128-bit integer. From the high end:
///
///     11 bytes of key | their count, or 12 if more follow | u32 reference to the record
struct alignas(16) SortEntry {
  static constexpr std::size_t prefix_size = 11;

  bool has_more_bytes() const { return (low >> 32 & 0xFF) > prefix_size; }

  std::uint64_t low;
  std::uint64_t high;
};

/// An in-place, most-significant-digit radix sort. A byte of text splits few keys apart, so a digit
/// is two bytes, and each pass visits only the digit values that occur.
class RadixSorter {
 public:
  /// Entries that tie and have more key bytes may stay unordered, since the caller must sort them
  /// again by those bytes.
  void sort(std::span<SortEntry> entries);

 private:
  struct Tables;

  struct Bucket {
    std::uint32_t digit;
    std::uint32_t start;
    std::uint32_t end;
  };

  void sort_by_digit(std::span<SortEntry> entries, std::size_t digit_offset);
  void append_buckets(std::span<const SortEntry> entries, std::size_t digit_offset);
  void distribute(std::span<SortEntry> entries, std::size_t digit_offset,
                  std::span<const Bucket> buckets);

  AnonymousMapping tables_;
  std::vector<Bucket> buckets_;  ///< A stack, with the buckets of each recursion level.
};

}  // namespace millrace
