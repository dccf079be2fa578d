#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "jobs/filter/record_copies.h"

namespace millrace {

/// A file of records whose copies are written while it is mapped. Workers divide its blocks in
/// parallel, and a reorder buffer writes the results. Thread-safe.
class StreamedFile {
 public:
  struct Position {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    bool is_first = false;
    bool is_last = false;
  };

  /// A worker that is ahead waits rather than exceed `max_buffered_bytes`.
  explicit StreamedFile(std::size_t max_buffered_bytes) : max_buffered_bytes_(max_buffered_bytes) {}

  /// Called by the worker that has the first block.
  void start(const FilterDirectories& directories, const PlannedCopy& plan, CopyFormat format);

  /// Waits for `start`. Returns null after `abort`.
  const RecordCopies* wait_for_copies();

  /// Writes or buffers one block's `chunks`, and leaves unspecified ones in their place. Returns
  /// true if this call completed the copies.
  bool write(const Position& position, RecordCopies::Chunks& chunks);

  /// Releases the waiting workers, because a block will never arrive. The job must then fail.
  void abort();

 private:
  struct BufferedBlock {
    Position position;
    RecordCopies::Chunks chunks;
  };

  std::size_t max_buffered_bytes_;
  std::optional<RecordCopies> copies_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<std::uint64_t> next_offset_;  ///< Empty before and during a write.
  std::map<std::uint64_t, BufferedBlock> buffered_blocks_;
  std::size_t buffered_bytes_ = 0;
  std::vector<RecordCopies::Chunks> free_chunks_;  ///< Reused, since new pages are slow to map.
  bool is_aborted_ = false;
};

}  // namespace millrace
