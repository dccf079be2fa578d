// Merges aggregation tables without a sort, for output whose order does not matter. Each drained
// table is radix-partitioned by hash into a compact run in memory. A table that fits the cache then
// aggregates one or a few buckets at a time from all the runs, and is read in storage order.
//
//     run     u32 start and end offset of each bucket | each bucket's records and padding
//     record  varint key size | key | a count as a varint, or the raw bytes of another value
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include <millrace/buffer.h>

#include "engine/shuffle/aggregation_hash_table.h"
#include "engine/shuffle/run_store.h"

namespace millrace {

/// The buckets from `first` up to but not including `end`.
struct BucketRange {
  std::size_t first = 0;
  std::size_t end = 0;
  std::size_t row_bytes = 0;  ///< The size of its records as rows of a table.
};

/// The hash-partitioned runs of one thread.
class HashRuns {
 public:
  static constexpr std::size_t bucket_count = 1024;

  HashRuns(RunStore& store, const detail::AggregatorSpec& spec) : store_(&store), spec_(spec) {}

  /// Moves the rows of `table` to a new run. Returns false if the run does not fit the memory of
  /// `store`, after which `table` can only be drained.
  bool try_add(AggregationHashTable& table);

  /// Calls `visit` with all the records, a batch at a time.
  void for_each_batch(const std::function<void(const TokenBatch&)>& visit) const;

  std::uint64_t record_count() const { return record_count_; }

  /// Splits the buckets into ranges of at most `max_row_bytes`, or of one larger bucket.
  static std::vector<BucketRange> split_into_ranges(std::span<const HashRuns* const> sources,
                                                    std::size_t max_row_bytes);

  /// Aggregates the records in `range` of all `sources`, using `scratch` for a copy of them.
  /// `table` is empty, and has a capacity of at least `get_table_capacity(range)`.
  static void merge_range(std::span<const HashRuns* const> sources, const BucketRange& range,
                          Buffer& scratch, AggregationHashTable& table);

  static std::size_t get_table_capacity(const BucketRange& range) {
    return 2 * range.row_bytes + mib;
  }

 private:
  RunStore* store_;
  detail::AggregatorSpec spec_;
  std::vector<const char*> runs_;
  std::vector<std::size_t> row_bytes_ = std::vector<std::size_t>(bucket_count);  ///< By bucket.
  std::uint64_t record_count_ = 0;
  bool is_store_full_ = false;
};

/// A table's pairs in storage order.
class UnsortedPairs final : public PairCursor {
 public:
  explicit UnsortedPairs(const AggregationHashTable& table) : rows_(table.rows()) {}

  bool next() override;

 private:
  AggregationRows rows_;
  std::uint32_t reference_ = rows_.first();
};

}  // namespace millrace
