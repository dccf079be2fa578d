#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stop_token>
#include <string_view>
#include <utility>
#include <vector>

#include "base/workers.h"
#include "engine/shuffle/bytes.h"
#include "engine/shuffle/collector.h"
#include "engine/shuffle/radix_sort.h"

namespace millrace {

/// Sorts records by partition and key, and presents them as pairs.
///
/// A radix sort orders the entries without touching the records. Entries that tie are
/// reloaded with the next bytes of their keys and sorted again, so a long shared prefix is read
/// once, not at every comparison.
///
/// `Records` has `for_each(visit(reference))`, `key(reference)`, `value(reference)`,
/// `prefetch(reference)`, `prefetch_key(reference, offset)` and `has_unique_keys`.
template <class Records>
class KeySort final : PairCursor {
 public:
  /// `entries` must hold one element per record.
  KeySort(Records& records, std::span<SortEntry> entries, std::stop_token stop)
      : records_(records), entries_(entries), stop_(std::move(stop)) {
    has_stable_keys = true;
  }

  void visit_in_order(const Partitioning& partitioning, const Collector::Visit& visit) {
    const std::vector<std::size_t> sizes = load_entries(partitioning);
    sort(entries_, partitioning.count == 1 ? prefix_size : prefix_size - partition_bytes);
    end_ = entries_.data();
    for (unsigned partition = 0; partition < partitioning.count; ++partition) {
      first_ = next_ = end_;
      end_ += sizes[partition];
      if (first_ != end_) visit(partition, *this);
    }
  }

 private:
  static constexpr std::size_t prefix_size = SortEntry::prefix_size;
  static constexpr std::size_t partition_bytes = 3;
  static constexpr std::size_t prefetch_distance = 24;
  static constexpr std::size_t max_radix_depth = 4096;

  static std::uint32_t get_reference(const SortEntry& entry) {
    return static_cast<std::uint32_t>(entry.low);
  }

  static __uint128_t to_integer(const SortEntry& entry) {
    return std::bit_cast<__uint128_t>(entry);
  }

  static bool is_tied(const SortEntry& a, const SortEntry& b) {
    return ((a.high ^ b.high) | (a.low ^ b.low) >> 32) == 0;
  }

  static SortEntry make_entry(std::string_view suffix, std::uint32_t reference) {
    // A lookup table, because a branch on the key size would mispredict.
    static constexpr auto prefix_masks = [] {
      std::array<SortEntry, prefix_size + 2> masks{};
      for (std::size_t size = 1; size < masks.size(); ++size) {
        const __uint128_t mask = ~(~__uint128_t{0} >> 8 * std::min(size, prefix_size));
        masks[size] = {static_cast<std::uint64_t>(mask), static_cast<std::uint64_t>(mask >> 64)};
      }
      return masks;
    }();
    const std::size_t size = std::min(suffix.size(), prefix_size + 1);
    return {.low = (load_big_endian_prefix(suffix.data() + 8, 8) & prefix_masks[size].low) |
                   size << 32 | reference,
            .high = load_big_endian_prefix(suffix.data(), 8) & prefix_masks[size].high};
  }

  /// Prepends the partition, which displaces the last `partition_bytes` key bytes.
  static SortEntry make_entry(std::uint64_t partition, std::string_view key,
                              std::uint32_t reference) {
    const std::size_t size = std::min(key.size(), prefix_size - partition_bytes);
    const std::uint64_t bytes = load_big_endian_prefix(key.data(), size);
    return {.low = bytes << 40 | std::min(partition_bytes + key.size(), prefix_size + 1) << 32 |
                   reference,
            .high = partition << 40 | bytes >> 24};
  }

  /// Returns the record count of each partition.
  std::vector<std::size_t> load_entries(const Partitioning& partitioning) {
    std::vector<std::size_t> sizes(partitioning.count);
    SortEntry* entry = entries_.data();
    if (partitioning.count == 1) {
      records_.for_each([&](std::uint32_t reference) {
        *entry++ = make_entry(records_.key(reference), reference);
      });
      sizes[0] = entries_.size();
    } else {
      records_.for_each([&](std::uint32_t reference) {
        const unsigned partition = partitioning.get_partition(records_.key(reference));
        ++sizes[partition];
        *entry++ = make_entry(partition, records_.key(reference), reference);
      });
    }
    return sizes;
  }

  /// Sorts entries that hold their keys' bytes up to `depth`.
  void sort(std::span<SortEntry> entries, std::size_t depth) {
    if (entries.size() > 4096) check_stop(stop_);
    // Sorted input is common, and needs no sort.
    if (!std::ranges::is_sorted(entries, {}, [](const auto& entry) { return to_integer(entry); }))
      sorter_.sort(entries);
    for (std::size_t first = 0; first + 1 < entries.size();)
      first = break_ties(entries, first, depth);
  }

  /// Breaks the ties in a window of the sorted `entries` from `first`, and returns where it ended.
  std::size_t break_ties(std::span<SortEntry> entries, std::size_t first, std::size_t depth) {
    for (std::size_t i = first + 64; i < std::min(first + 128, entries.size()); i += 4)
      __builtin_prefetch(&entries[i]);
    // Bit i is set if entry `first + i` ties with the next. A branch on that would mispredict.
    const std::size_t window_size = std::min<std::size_t>(entries.size() - 1 - first, 63);
    std::uint64_t ties = 0;
    for (std::size_t i = first + window_size; i-- > first;) {
      ties = 2 * ties + (static_cast<unsigned>(is_tied(entries[i], entries[i + 1])) &
                         static_cast<unsigned>(entries[i].has_more_bytes()));
    }
    for (std::uint64_t members = ties | ties << 1; members != 0; members &= members - 1)
      records_.prefetch_key(get_reference(entries[first + std::countr_zero(members)]), depth);
    std::size_t end = first;
    while (ties != 0) {
      const std::size_t start = first + std::countr_zero(ties);
      end = start + 1 + std::countr_one(ties >> (start - first));
      if (end > first + window_size) {
        while (end < entries.size() && is_tied(entries[start], entries[end])) ++end;
      }
      break_tie(entries.subspan(start, end - start), depth);
      ties &= ties + (ties & -ties);  // Clears the lowest run of set bits.
    }
    return std::max(end, first + window_size);
  }

  /// Sorts entries whose keys share their first `depth` bytes and are longer than that.
  void break_tie(std::span<SortEntry> entries, std::size_t depth) {
    const auto get_key = [&](std::size_t i) { return records_.key(get_reference(entries[i])); };
    const auto compare_suffixes = [&](const SortEntry& a, const SortEntry& b) {
      const std::string_view first = records_.key(get_reference(a));
      const std::string_view second = records_.key(get_reference(b));
      return precedes(first, second, get_common_prefix_size(first, second, depth));
    };
    if (entries.size() == 2) {
      if (compare_suffixes(entries[1], entries[0])) std::swap(entries[0], entries[1]);
      return;
    }
    // Keys that are each a prefix of the next would otherwise recurse once for every key.
    if (depth > max_radix_depth) return std::sort(entries.begin(), entries.end(), compare_suffixes);
    reload_entries(entries, depth);
    if (std::ranges::all_of(entries,
                            [&](const auto& entry) { return is_tied(entry, entries[0]); })) {
      if (!entries[0].has_more_bytes()) return;
      // Skip the whole common prefix.
      std::string_view shared = get_key(0);
      for (std::size_t i = 1; i < entries.size(); ++i) {
        prefetch_ahead(entries, i);
        shared = shared.substr(0, get_common_prefix_size(shared, get_key(i), depth));
      }
      depth = shared.size();
      reload_entries(entries, depth);
    }
    sort(entries, depth + prefix_size);
  }

  void reload_entries(std::span<SortEntry> entries, std::size_t depth) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i + prefetch_distance < entries.size())
        records_.prefetch_key(get_reference(entries[i + prefetch_distance]), depth);
      std::string_view suffix = records_.key(get_reference(entries[i]));
      suffix.remove_prefix(depth);
      entries[i] = make_entry(suffix, get_reference(entries[i]));
    }
  }

  [[gnu::always_inline]] void prefetch_ahead(std::span<const SortEntry> entries,
                                             std::size_t i) const {
    if (i + prefetch_distance < entries.size())
      records_.prefetch(get_reference(entries[i + prefetch_distance]));
  }

  bool next() override {
    if (next_ == end_) return false;
    __builtin_prefetch(next_ + 4 * prefetch_distance);
    prefetch_ahead(entries_, next_ - entries_.data());
    const std::string_view previous = std::exchange(key, records_.key(get_reference(*next_)));
    if constexpr (!Records::has_unique_keys) {
      repeats = next_ != first_ && key.size() == previous.size() &&
                get_common_prefix_size(key, previous) == key.size();
    }
    value = records_.value(get_reference(*next_++));
    return true;
  }

  Records& records_;
  std::span<SortEntry> entries_;
  std::stop_token stop_;
  RadixSorter sorter_;
  const SortEntry* first_ = nullptr;
  const SortEntry* next_ = nullptr;
  const SortEntry* end_ = nullptr;
};

}  // namespace millrace
