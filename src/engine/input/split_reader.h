#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <millrace/report.h>

#include "engine/input/archive_reader.h"
#include "engine/input/input_setup.h"
#include "engine/input/small_file_readahead.h"
#include "engine/input/splits.h"
#include "engine/input/text_stream.h"
#include "formats/input_format.h"

namespace millrace {

/// Reads the ranges of a split in order. Workers may share one: while one reads, the others map.
/// A pipe, a compressed file or a job's last split thus still uses every core.
class SplitReader {
 public:
  SplitReader(const InputSetup& setup, const Split& split, std::stop_token stop);

  /// Refills `block`, or returns false at the end of the split. `mode` applies to plain text, and
  /// all callers must pass the same `limits` and `mode`. Thread-safe.
  bool read_block(Block& block, const BlockLimits& limits, const Cut& cut,
                  TextMode mode = TextMode::validated);

  /// Returns the counters of archive members since the last call. Thread-safe.
  Counters take_counters();

  /// Returns the warnings about archive members since the last call. Thread-safe.
  std::vector<std::string> take_warnings();

 private:
  /// The member of an archive that a worker's last block came from.
  using MemberSlot = std::shared_ptr<MemberReader>;

  enum class Step { block, detached_member, end };

  MemberSlot* find_member_slot(const Block& block);
  Step advance(Block& block, const BlockLimits& limits, const Cut& cut, TextMode mode,
               MemberSlot* member);

  /// Sets `reader_` or `archive_`, unless the range has nothing to read.
  void open_next_range(const BlockLimits& limits, TextMode mode);
  std::unique_ptr<ByteStream> count_stored_bytes(std::unique_ptr<ByteStream> stored);
  DecodedText open_file_start(const FileRange& range, TextMode mode,
                              std::optional<std::string_view> prefetched);
  DecodedText open_file_middle(const FileRange& range, TextMode mode, std::uint64_t offset);

  void close_range();
  void update_stored_size(bool is_range_finished);
  void set_stream_counts(Block& block);
  void decode_ahead();

  const InputSetup& setup_;
  const Split& split_;
  std::stop_token stop_;

  std::mutex mutex_;
  std::size_t next_range_index_ = 0;
  SmallFileReadahead readahead_;
  std::unique_ptr<BlockReader> reader_;
  std::unique_ptr<ArchiveReader> archive_;
  std::shared_ptr<MemberReader> streamed_member_;  ///< Shared by all workers, like `reader_`.
  Counters counters_;
  std::vector<std::string> warnings_;

  /// The open file, unless the sizes of its blocks are its stored size.
  const InputFile* converted_file_ = nullptr;
  std::atomic<std::uint64_t> stored_size_read_ = 0;
  std::uint64_t reported_stored_size_ = 0;
  std::atomic<std::uint64_t> pending_stored_size_ = 0;  ///< The next block reports it.
  std::uint64_t reported_replacement_count_ = 0;

  bool has_archive_;
  std::mutex member_slots_mutex_;
  std::map<const Block*, MemberSlot> member_slots_;  ///< A worker is known by its Block.

  std::atomic<std::size_t> waiting_worker_count_ = 0;
  std::mutex decoder_mutex_;
  std::shared_ptr<DecodingStream> decoder_;
};

}  // namespace millrace
