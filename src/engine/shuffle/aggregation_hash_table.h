#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <millrace/detail/job_spec.h>

#include "base/anonymous_mapping.h"
#include "engine/shuffle/aggregation_rows.h"
#include "engine/shuffle/collector.h"

namespace millrace {

/// At most one batch of pairs whose keys are too long to pack, and whose values are raw bytes.
struct LongPairs {
  std::span<const Pair> get_filled() const { return std::span(pairs).first(count); }

  std::array<Pair, AggregationRows::batch_size> pairs;
  std::size_t count = 0;
};

/// A hash table that combines the values of each key as they arrive.
///
///     | AggregationRows -> ...free... | index: a u32 reference to a row, or 0, in each slot |
///
/// Rows are stored in insertion order, so frequent words share a few cache lines, and a slot is
/// only 4 bytes, so the index can stay sparse. The keys of a batch are hashed together, so that
/// each probe is prefetched. Keys are always compared. Hashes are seeded at random, so that no
/// input can be crafted to collide, and they never affect the output.
class AggregationHashTable final : public Collector {
 public:
  AggregationHashTable(std::size_t capacity, const detail::AggregatorSpec& spec,
                       detail::Aggregator& aggregator);

  /// Aggregates all of a PackedBatch, or returns false and aggregates none.
  bool try_aggregate(std::span<const PackedKey> keys, const char* values);

  /// Aggregates all the short tokens and replaces `long_pairs` with the others, or returns false
  /// and aggregates none.
  bool try_aggregate_short(const TokenBatch& tokens, LongPairs& long_pairs);

  /// Aggregates all of at most one batch of pairs with long keys and raw values, or returns false
  /// and aggregates none.
  bool try_aggregate_long(std::span<const Pair> pairs);

  /// The same for encoded pairs.
  bool try_add(std::string_view pairs) override;

  void drain(const Partitioning& partitioning, const std::stop_token& stop,
             const Visit& visit) override;

  /// Whether to drain before the table is full. A table larger than the cache slows every lookup,
  /// so it keeps growing only while most of its keys also occurred in earlier drains.
  bool should_flush_early();

  /// Sets the size of the rows below which `should_flush_early` is false.
  void set_flush_threshold(std::size_t bytes) { flush_threshold_bytes_ = bytes; }

  AggregationRows rows() const {
    return {{memory_.data(), used_bytes_}, row_count_, spec_, aggregator_};
  }
  std::size_t size() const { return row_count_; }

  /// Returns space for one u32 per row. It overwrites the index, so `clear` or `drain` must follow.
  std::span<std::uint32_t> get_scratch_space() { return get_tail<std::uint32_t>(row_count_); }
  void clear();

 private:
  using BatchIndexes = std::array<std::uint32_t, AggregationRows::batch_size>;
  struct ShortKeyBatch;
  template <class Combiner>
  class Inserter;

  template <class T>
  std::span<T> get_tail(std::size_t count) const {
    return {reinterpret_cast<T*>(memory_.data() + capacity_) - count, count};
  }

  bool ensure_capacity(std::size_t row_count, std::size_t bytes);
  void rebuild_index(std::size_t slot_count);
  std::vector<std::uint64_t> sample_keys() const;

  template <class Function>
  void with_combiner(const Function& function);
  template <class Combiner>
  std::size_t probe_home_slots(ShortKeyBatch& batch, BatchIndexes& misses, Combiner combiner);
  template <class Combiner>
  void aggregate_misses(const ShortKeyBatch& batch, std::span<const std::uint32_t> misses,
                        Combiner combiner);
  template <class Combiner>
  void aggregate_long_keys(std::span<const Pair> pairs, Combiner combiner);

  AnonymousMapping memory_;
  std::size_t capacity_;
  detail::AggregatorSpec spec_;
  detail::Aggregator& aggregator_;
  std::size_t fixed_size_;  ///< The size of a row's head and value.
  std::size_t used_bytes_ = 0;
  std::size_t row_count_ = 0;
  std::size_t slot_count_ = 0;
  std::size_t displaced_hit_count_ = 0;  ///< Hits outside the home slot since the last rehash.
  bool has_frequent_misses_ = false;     ///< In the home slots of the last batch.
  std::size_t flush_threshold_bytes_;
  LongPairs long_pairs_;                       ///< Scratch space for `try_add`.
  std::vector<std::uint64_t> drained_sample_;  ///< Sorted.
};

}  // namespace millrace
