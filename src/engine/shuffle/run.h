// A run is a sorted sequence of pairs, which every collector produces and the merge reads. It never
// outlives its job, so its format is free to change.
//
//     run      segments, each kept in memory or in the spill file
//     segment  blocks
//     block    u32 payload size | u32 restart prefix size | u64 checksum | restart prefix | records
//     record   varint shared | varint suffix size | varint value size | suffix | value
//
// Keys in a run start with their partition, as a big-endian u32, and are compared in columns of
// four bytes. `shared` is one more than the number of whole columns that a key has in common with
// the previous key, or 0 if the two are equal; the suffix is the rest of the key. An indexed block
// stores the shared columns of its first key as its restart prefix, so reading can start there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.h"
#include "engine/shuffle/bytes.h"

namespace millrace {

inline constexpr std::size_t column_size = 4;
inline constexpr std::size_t default_block_size = 24 * kib;

struct BlockHeader {
  std::uint32_t size;
  std::uint32_t restart_prefix_size;
  std::uint64_t checksum;
};

struct Segment {
  const char* memory = nullptr;  ///< Null if it is in the spill file.
  std::uint64_t file_offset = 0;
  std::size_t size = 0;
};

/// A restart point: a block at which reading can start.
struct RunIndexEntry {
  static constexpr std::size_t max_key_size = 128;

  std::string key;             ///< A prefix of the block's first key, no longer than its group.
  std::uint64_t position = 0;  ///< The block's offset in the run.
};

struct Run {
  /// The buffer size that a RunReader of this run needs.
  std::size_t reader_bytes() const { return max_spilled_block_size + max_key_size + 1024; }

  std::vector<Segment> segments;
  std::vector<RunIndexEntry> index;
  std::uint64_t size = 0;
  std::size_t max_key_size = 0;
  std::size_t max_spilled_block_size = 0;
};

/// The keys from `first` up to but not including `end`, each an index key or a bare partition.
struct KeyRange {
  std::string first;
  std::string end;  ///< Empty if unbounded.
};

inline std::string partition_prefix(unsigned partition) {
  std::string prefix(column_size, '\0');
  store(prefix.data(), __builtin_bswap32(partition));
  return prefix;
}

inline unsigned partition_of(std::string_view run_key) {
  return __builtin_bswap32(load<std::uint32_t>(run_key.data()));
}

}  // namespace millrace
