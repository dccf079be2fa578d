#include "engine/shuffle/aggregation_hash_table.h"

#include <array>
#include <cstring>
#include <type_traits>

#include "base/numbers.h"
#include "engine/shuffle/key_hash.h"
#include "engine/shuffle/key_sort.h"
#include "engine/shuffle/simd/hash_keys.h"

namespace millrace {
namespace {

constexpr std::size_t batch_size = AggregationRows::batch_size;
constexpr std::size_t max_value_size = 256;
constexpr std::size_t initial_slot_count = 16 * kib;
constexpr std::size_t max_sparse_slot_count = 4 * mib;
constexpr std::size_t max_sample_size = 32 * kib;

/// Up to this many keys, the occupied slots and rows stay in the cache and need no prefetch.
constexpr std::size_t max_cached_key_count = 8 * kib;

/// How many keys ahead of a probe its row is prefetched. Its slot is prefetched twice as far ahead.
constexpr std::size_t probe_lookahead = 32;

struct SumOfU64 {
  static constexpr std::size_t value_size = 8;

  static void combine(char* total, const char* next) {
    store(total, load<std::uint64_t>(total) + load<std::uint64_t>(next));
  }
};

struct GenericCombiner {
  void combine(char* total, const char* next) const { aggregator->combine(total, next); }

  std::size_t value_size;
  detail::Aggregator* aggregator;
};

/// Returns the index size for `keys` keys. From 2 Mi keys on, page faults and rehashing cost more
/// than a higher load factor does.
std::size_t choose_slot_count(std::size_t keys) {
  return std::bit_ceil(keys * (keys < 2 * mib ? 3 : 2));
}

}  // namespace

struct AggregationHashTable::ShortKeyBatch {
  ShortKeyBatch(std::span<const PackedKey> packed_keys, const char* first_value, std::size_t stride)
      : keys(packed_keys), values(first_value), value_stride(stride) {}

  std::span<const PackedKey> keys;
  const char* values;
  std::size_t value_stride;
  alignas(64) std::array<std::uint32_t, batch_size + 2 * probe_lookahead> home_slots;
};

AggregationHashTable::AggregationHashTable(std::size_t capacity, const detail::AggregatorSpec& spec,
                                           detail::Aggregator& aggregator)
    : memory_(capacity),
      capacity_(capacity / sizeof(SortEntry) * sizeof(SortEntry)),
      spec_(spec),
      aggregator_(aggregator),
      fixed_size_(sizeof(PackedKey) + AggregationRows::align_size(spec.value_size)),
      flush_threshold_bytes_(24 * mib) {
  store(memory_.data(), PackedKey{0, AggregationRows::sentinel_tag << 56});
  clear();
}

void AggregationHashTable::clear() {
  used_bytes_ = fixed_size_;
  // The next fill is likely to be as large, so keep the index size, up to half of `capacity_`.
  const std::size_t keys = std::exchange(row_count_, 0);
  const std::size_t max_slots = std::bit_floor(capacity_ / 2 / sizeof(std::uint32_t));
  rebuild_index(std::clamp(std::min(slot_count_, choose_slot_count(keys)),
                           std::min(initial_slot_count, max_slots), max_slots));
}

bool AggregationHashTable::ensure_capacity(std::size_t row_count, std::size_t bytes) {
  const std::size_t keys = row_count_ + row_count;
  const auto fits = [&](std::size_t slot_count) {
    const std::size_t tail_bytes =
        std::max(slot_count * sizeof(std::uint32_t), keys * sizeof(SortEntry));
    return keys <= slot_count / 2 &&
           used_bytes_ + bytes + PaddedView::padding + tail_bytes <= capacity_;
  };
  // Double `slot_count_` when `displaced_hit_count_` exceeds the estimated cost of a rehash. Empty
  // slots are not loaded, so a sparse index uses no more cache.
  const bool has_excess_collisions =
      displaced_hit_count_ > slot_count_ / 64 + row_count_ / 2 &&
      slot_count_ < std::min({32 * keys, max_sparse_slot_count, capacity_ / 32});
  for (std::size_t slot_count =
           std::max(choose_slot_count(keys), has_excess_collisions ? 2 * slot_count_ : 0);
       slot_count > slot_count_; slot_count /= 2) {
    if (fits(slot_count)) rebuild_index(slot_count);
  }
  return fits(slot_count_);
}

void AggregationHashTable::rebuild_index(std::size_t slot_count) {
  slot_count_ = slot_count;
  displaced_hit_count_ = 0;
  const auto index = get_tail<std::uint32_t>(slot_count);
  std::ranges::fill(index, 0);
  rows().for_each_batch([&](std::span<const std::uint32_t> references, const PackedKey* heads) {
    BatchIndexes home_slots;
    simd::hash_keys_to_slots(heads, references.size(), simd::HashFamily::slots, slot_count,
                             home_slots.data());
    for (std::size_t i = 0; i < references.size(); ++i) __builtin_prefetch(&index[home_slots[i]]);
    for (std::size_t i = 0; i < references.size(); ++i) {
      std::size_t slot = home_slots[i];
      while (index[slot] != 0) slot = (slot + 1) & (slot_count - 1);
      index[slot] = references[i];
    }
  });
}

template <class Function>
void AggregationHashTable::with_combiner(const Function& function) {
  spec_.sums_u64 ? function(SumOfU64())
                 : function(GenericCombiner{fixed_size_ - sizeof(PackedKey), &aggregator_});
}

/// Aggregates one key at a time. It holds a copy of the table's state until it is destroyed,
/// because the compiler would reload the table's members after every store to a row.
template <class Combiner>
class AggregationHashTable::Inserter {
 public:
  Inserter(AggregationHashTable& table, Combiner combiner)
      : table_(table),
        combiner_(combiner),
        index_(table.get_tail<std::uint32_t>(table.slot_count_).data()),
        last_slot_(table.slot_count_ - 1),
        base_(table.memory_.data()),
        used_bytes_(table.used_bytes_) {}

  [[gnu::always_inline]] ~Inserter() {
    table_.used_bytes_ = used_bytes_;
    table_.row_count_ += new_row_count_;
    table_.displaced_hit_count_ += displaced_hit_count_;
  }

  Inserter(const Inserter&) = delete;
  Inserter& operator=(const Inserter&) = delete;

  const std::uint32_t& get_slot(std::size_t slot) const { return index_[slot & last_slot_]; }
  char* get_row(std::uint32_t reference) const { return base_ + std::size_t{reference} * 8; }

  /// Prefetches the rows that a probe reads if the key is not in its home slot. Past an empty slot
  /// it prefetches the sentinel row, which avoids a branch.
  [[gnu::always_inline]] void prefetch_next_rows(std::size_t home_slot) const {
    std::uint32_t reference = index_[home_slot];
    for (std::size_t step = 1; step <= 2; ++step) {
      reference = get_slot(home_slot + step) & -static_cast<std::uint32_t>(reference != 0);
      __builtin_prefetch(get_row(reference));
    }
  }

  /// `long_key` is empty if `head` is a packed key.
  [[gnu::always_inline]] void aggregate(const PackedKey& head, std::string_view long_key,
                                        const char* value, std::size_t home_slot) {
    const std::size_t fixed_size = sizeof head + combiner_.value_size;
    std::size_t slot = home_slot;
    for (; index_[slot] != 0; slot = (slot + 1) & last_slot_) {
      char* const row = get_row(index_[slot]);
      if (are_16_bytes_equal(row, &head) &&
          (long_key.empty() || is_long_key_equal(long_key, row + fixed_size))) {
        displaced_hit_count_ += static_cast<std::size_t>(slot != home_slot);
        return combiner_.combine(row + sizeof head, value);
      }
    }
    index_[slot] = static_cast<std::uint32_t>(used_bytes_ / 8);
    char* const row = base_ + used_bytes_;
    __builtin_prefetch(row + 1024);
    store(row, head);
    std::memcpy(row + sizeof head, value, combiner_.value_size);
    if (!long_key.empty()) copy_padded(row + fixed_size, long_key);
    used_bytes_ += fixed_size + AggregationRows::align_size(long_key.size());
    ++new_row_count_;
  }

 private:
  AggregationHashTable& table_;
  Combiner combiner_;
  std::uint32_t* index_;
  std::size_t last_slot_;
  char* base_;
  std::size_t used_bytes_;
  std::size_t new_row_count_ = 0;
  std::size_t displaced_hit_count_ = 0;
};

/// Combines each key that is in its home slot, lists the others in `misses`, and returns their
/// count.
template <class Combiner>
std::size_t AggregationHashTable::probe_home_slots(ShortKeyBatch& batch, BatchIndexes& misses,
                                                   Combiner combiner) {
  const std::uint32_t* const index = get_tail<std::uint32_t>(slot_count_).data();
  char* const base = memory_.data();
  const std::size_t count = batch.keys.size();
  const PackedKey* const keys = batch.keys.data();
  std::uint32_t* const home_slots = batch.home_slots.data();
  const auto get_row = [=](std::size_t i) { return base + std::size_t{index[home_slots[i]]} * 8; };
  std::uint32_t* next_miss = misses.data();

  const auto for_each_key = [&] [[gnu::always_inline]] (const auto& probe) {
    const char* value = batch.values;
    const std::size_t stride = batch.value_stride;
    if (row_count_ <= max_cached_key_count) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < count; ++i, value += stride) probe(i, value, get_row(i));
      return;
    }
    std::fill_n(home_slots + count, 2 * probe_lookahead, 0);
    for (std::size_t i = 0; i < 2 * probe_lookahead; ++i) __builtin_prefetch(index + home_slots[i]);
    for (std::size_t i = 0; i < probe_lookahead; ++i) __builtin_prefetch(get_row(i));
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i, value += stride) {
      __builtin_prefetch(index + home_slots[i + 2 * probe_lookahead]);
      const char* const row = get_row(i + probe_lookahead);
      __builtin_prefetch(row);
      __builtin_prefetch(row + sizeof(PackedKey));
      probe(i, value, get_row(i));
    }
  };
  if (std::is_same_v<Combiner, SumOfU64> && has_frequent_misses_) {
    // A branch would mispredict, so a miss adds 0 to the row that it found.
    for_each_key([&](std::size_t i, const char* value, char* row) {
      const auto is_miss = static_cast<std::uint64_t>(!are_16_bytes_equal(row, &keys[i]));
      char* const total = row + sizeof(PackedKey);
      store(total, load<std::uint64_t>(total) + (load<std::uint64_t>(value) & (is_miss - 1)));
      *next_miss = i;
      next_miss += is_miss;
    });
  } else {
    for_each_key([&](std::size_t i, const char* value, char* row) {
      if (are_16_bytes_equal(row, &keys[i])) [[likely]] {
        combiner.combine(row + sizeof(PackedKey), value);
      } else {
        *next_miss++ = i;
      }
    });
  }
  const std::size_t miss_count = next_miss - misses.data();
  has_frequent_misses_ = miss_count > count / 12;
  return miss_count;
}

template <class Combiner>
void AggregationHashTable::aggregate_misses(const ShortKeyBatch& batch,
                                            std::span<const std::uint32_t> misses,
                                            Combiner combiner) {
  Inserter inserter(*this, combiner);
  for (const std::size_t i : misses) inserter.prefetch_next_rows(batch.home_slots[i]);
  for (const std::size_t i : misses) {
    inserter.aggregate(batch.keys[i], {}, batch.values + i * batch.value_stride,
                       batch.home_slots[i]);
  }
}

template <class Combiner>
void AggregationHashTable::aggregate_long_keys(std::span<const Pair> pairs, Combiner combiner) {
  const HashSecret& secret = HashSecret::get();
  const int shift = 32 - std::countr_zero(slot_count_);
  Inserter inserter(*this, combiner);
  std::array<PackedKey, batch_size> heads;
  BatchIndexes home_slots;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const std::uint64_t hash = hash_long_key(pairs[i].key, secret);
    const std::uint64_t tagged_size = pairs[i].key.size() | AggregationRows::long_key_tag << 56;
    heads[i] = PackedKey{hash, tagged_size};
    home_slots[i] = hash_packed_key(hash, tagged_size, secret.words.data()) >> shift;
    __builtin_prefetch(&inserter.get_slot(home_slots[i]));
    __builtin_prefetch(&inserter.get_slot(home_slots[i] + 2));
  }

  const auto prefetch_rows = [&] [[gnu::always_inline]] (std::size_t i) {
    const char* const row = inserter.get_row(inserter.get_slot(home_slots[i]));
    __builtin_prefetch(row);
    __builtin_prefetch(row + 64);
    inserter.prefetch_next_rows(home_slots[i]);
  };
  constexpr std::size_t lookahead = 8;
  for (std::size_t i = 0; i < std::min(lookahead, pairs.size()); ++i) prefetch_rows(i);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    prefetch_rows(std::min(i + lookahead, pairs.size() - 1));
    alignas(8) std::array<char, max_value_size> value;
    std::memcpy(value.data(), pairs[i].value.data(), combiner.value_size);
    inserter.aggregate(heads[i], pairs[i].key, value.data(), home_slots[i]);
  }
}

bool AggregationHashTable::try_aggregate(std::span<const PackedKey> keys, const char* values) {
  if (!ensure_capacity(keys.size(), keys.size() * fixed_size_)) return false;
  ShortKeyBatch batch(keys, values, fixed_size_ - sizeof(PackedKey));
  simd::hash_keys_to_slots(keys.data(), keys.size(), simd::HashFamily::slots, slot_count_,
                           batch.home_slots.data());
  with_combiner([&](auto combiner) {
    BatchIndexes misses;
    const std::size_t miss_count = probe_home_slots(batch, misses, combiner);
    aggregate_misses(batch, std::span(misses).first(miss_count), combiner);
  });
  return true;
}

bool AggregationHashTable::try_aggregate_short(const TokenBatch& tokens, LongPairs& long_pairs) {
  if (!ensure_capacity(tokens.size(), tokens.size() * fixed_size_)) return false;
  alignas(64) std::array<PackedKey, batch_size> keys;
  ShortKeyBatch batch({keys.data(), tokens.size()}, tokens.values, tokens.value_stride);
  simd::pack_and_hash_tokens(tokens, slot_count_, keys.data(), batch.home_slots.data());
  with_combiner([&](auto combiner) {
    BatchIndexes misses;
    const std::size_t miss_count = probe_home_slots(batch, misses, combiner);
    // Every long token is a miss. This loop separates them without a branch.
    std::size_t short_count = 0;
    for (std::size_t miss = 0; miss < miss_count; ++miss) {
      const std::uint32_t i = misses[miss];
      const std::string_view key = tokens.get_key(i);
      long_pairs.pairs[miss - short_count] = {
          key, {tokens.values + i * tokens.value_stride, combiner.value_size}};
      misses[short_count] = i;
      short_count += static_cast<std::size_t>(key.size() <= detail::max_packed_key_size);
    }
    long_pairs.count = miss_count - short_count;
    aggregate_misses(batch, std::span(misses).first(short_count), combiner);
  });
  return true;
}

bool AggregationHashTable::try_aggregate_long(std::span<const Pair> pairs) {
  std::size_t bytes = 0;
  for (const Pair& pair : pairs)
    bytes += fixed_size_ + AggregationRows::align_size(pair.key.size());
  if (!ensure_capacity(pairs.size(), bytes)) return false;
  with_combiner([&](auto combiner) { aggregate_long_keys(pairs, combiner); });
  return true;
}

bool AggregationHashTable::try_add(std::string_view pairs) {
  // Only the last pair can end past the size of a batch.
  const std::size_t max_pair_count =
      std::min(pairs.size(), detail::Sink::batch_bytes) / (Pair::header + sizeof(PackedKey)) + 1;
  // A row exceeds its pair by at most 24 bytes: half a head, and the alignment of key and value.
  if (!ensure_capacity(max_pair_count, pairs.size() + max_pair_count * 24)) return false;
  for (const char* cursor = pairs.begin(); cursor != pairs.end();) {
    for (long_pairs_.count = 0; long_pairs_.count < batch_size && cursor != pairs.end();)
      cursor = (long_pairs_.pairs[long_pairs_.count++] = Pair::at(cursor)).end();
    with_combiner([&](auto combiner) { aggregate_long_keys(long_pairs_.get_filled(), combiner); });
  }
  return true;
}

/// Returns the hashes of about one key in 1024. The same keys are sampled after every drain.
std::vector<std::uint64_t> AggregationHashTable::sample_keys() const {
  std::vector<std::uint64_t> sample;
  for (const std::uint32_t reference :
       get_tail<std::uint32_t>(slot_count_).first(slot_count_ / 1024)) {
    if (reference != 0) sample.push_back(hash_bytes(rows().key(reference), HashSecret::get()));
  }
  return sample;
}

bool AggregationHashTable::should_flush_early() {
  if (used_bytes_ < flush_threshold_bytes_) return false;
  std::vector<std::uint64_t> new_keys = sample_keys();
  const std::size_t repeat_count = std::erase_if(new_keys, [&](std::uint64_t key) {
    return std::ranges::binary_search(drained_sample_, key);
  });
  if (repeat_count > new_keys.size()) {
    flush_threshold_bytes_ *= 2;
    return false;
  }
  if (drained_sample_.size() > max_sample_size) drained_sample_.clear();
  drained_sample_.insert(drained_sample_.end(), new_keys.begin(), new_keys.end());
  std::ranges::sort(drained_sample_);
  return true;
}

void AggregationHashTable::drain(const Partitioning& partitioning, const std::stop_token& stop,
                                 const Visit& visit) {
  AggregationRows all_rows = rows();
  KeySort(all_rows, get_tail<SortEntry>(row_count_), stop).visit_in_order(partitioning, visit);
  clear();
}

}  // namespace millrace
