#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <millrace/buffer.h>
#include <millrace/detail/pairs.h>

#include "engine/shuffle/run.h"
#include "engine/shuffle/run_store.h"

namespace millrace {

/// Writes sorted pairs as a Run.
class RunWriter {
 public:
  using GroupSize = std::size_t (*)(std::string_view key);

  /// `group_size` is null if each key is its own group. The index is thinned to stay within
  /// `max_index_entries`.
  RunWriter(RunStore& store, GroupSize group_size, std::size_t max_index_entries);

  /// Partitions must be started in ascending order.
  void start_partition(unsigned partition);

  /// Both views are padded. Throws if `key` is less than the previous key.
  void add(std::string_view key, std::string_view value);

  /// Adds the remaining `pairs`, or `max_count` of them, and returns how many it added.
  std::size_t add_all(detail::PairCursor& pairs, std::size_t max_count);

  Run finish();

 private:
  void add_pair(std::string_view key, std::string_view value);
  void add_first_pair(std::string_view key, std::string_view value);
  void copy_key();
  void add_record(std::size_t shared, std::string_view suffix, std::string_view value);
  void start_block(std::size_t restart_prefix_size);
  void end_block();
  void end_segment();

  RunStore& store_;
  GroupSize group_size_;
  std::size_t max_index_entries_;

  Run run_;
  std::string_view key_;  ///< The last key, without its partition prefix.
  Buffer key_copy_;       ///< The partition prefix, and `key_` after `copy_key`.
  bool starts_partition_ = true;

  Buffer segment_;
  std::size_t block_start_ = 0;
  std::size_t block_limit_ = 0;  ///< The segment's size at which the block ends; 0 between blocks.
  std::size_t max_block_size_ = 0;
  std::uint64_t block_count_ = 0;
  std::uint64_t blocks_per_entry_ = 1;
};

}  // namespace millrace
