#include "engine/shuffle/sort_buffer.h"

#include "base/numbers.h"
#include "engine/shuffle/key_sort.h"

namespace millrace {
namespace {

/// Cache misses in the sort grow with the buffer size, and merge cost with the run count, so each
/// run is 1 MiB larger than the previous one, up to 64 MiB.
std::size_t get_flush_threshold(std::size_t drain_count) {
  return std::min<std::size_t>(16 + drain_count, 64) * mib;
}

struct BufferedPairs {
  static constexpr bool has_unique_keys = false;

  template <class Visit>
  void for_each(const Visit& visit) const {
    detail::for_each_pair(pairs, [&](Pair pair) {
      __builtin_prefetch(pair.key.data() + 1024);
      visit(static_cast<std::uint32_t>(pair.key.data() - Pair::header - pairs.data()));
    });
  }

  std::string_view key(std::uint32_t offset) const { return Pair::at(pairs.data() + offset).key; }
  std::string_view value(std::uint32_t offset) const {
    return Pair::at(pairs.data() + offset).value;
  }

  [[gnu::always_inline]] void prefetch(std::uint32_t offset) const {
    prefetch_record(pairs.data() + offset, average_size);
  }

  [[gnu::always_inline]] void prefetch_key(std::uint32_t offset, std::size_t key_offset) const {
    const char* const pair = pairs.data() + offset;
    __builtin_prefetch(pair);
    __builtin_prefetch(pair + Pair::header + key_offset);
    __builtin_prefetch(pair + Pair::header + key_offset + 31);
  }

  std::string_view pairs;
  std::size_t average_size;
};

}  // namespace

SortBuffer::SortBuffer(std::size_t capacity)
    : memory_(capacity), capacity_(capacity / sizeof(SortEntry) * sizeof(SortEntry)) {}

bool SortBuffer::try_add(std::string_view pairs) {
  std::size_t count = pair_count_;
  detail::for_each_pair(pairs, [&](Pair /*pair*/) { ++count; });
  const std::size_t required_bytes =
      used_bytes_ + pairs.size() + PaddedView::padding + count * sizeof(SortEntry);
  if (required_bytes > capacity_ || used_bytes_ > get_flush_threshold(drain_count_)) return false;
  used_bytes_ += pairs.copy(memory_.data() + used_bytes_, pairs.size());
  pair_count_ = count;
  return true;
}

void SortBuffer::drain(const Partitioning& partitioning, const std::stop_token& stop,
                       const Visit& visit) {
  ++drain_count_;
  const std::size_t used_bytes = std::exchange(used_bytes_, 0);
  const std::size_t count = std::exchange(pair_count_, 0);
  BufferedPairs records{{memory_.data(), used_bytes}, used_bytes / (count + 1)};
  SortEntry* const end = memory_.as<SortEntry>() + capacity_ / sizeof(SortEntry);
  KeySort(records, {end - count, count}, stop).visit_in_order(partitioning, visit);
}

}  // namespace millrace
