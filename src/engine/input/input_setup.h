#pragma once

#include <cstddef>
#include <span>

#include <millrace/input_options.h>

#include "base/memory_budget.h"
#include "engine/input/member_filter.h"
#include "engine/input/splits.h"
#include "engine/input/version_checker.h"
#include "io/charset/encoding.h"
#include "io/compression/compression.h"
#include "io/file_system.h"

namespace millrace {

/// Throws if `options` are invalid or contradict each other.
void check_input_options(const InputOptions& options);

/// The state that all the readers of one job share.
class InputSetup {
 public:
  InputSetup(FileSystem& file_system, const InputOptions& input_options);

  /// Reserves memory for the list of `splits`, and for the decoders, format readers and
  /// decompressors that they need. Call it before reading them.
  void reserve_memory(std::span<const Split> splits, MemoryBudget& budget);

  /// How many chunks of text each worker may decode before they are needed.
  std::size_t decode_ahead_chunk_count() const { return decode_ahead_chunk_count_; }

  /// How many splits that need a decompressor may be open at once, and the resources of each.
  unsigned decompressor_count() const { return decompressor_count_; }
  DecompressorLimits decompressor_limits() const { return decompressor_limits_; }

  /// The memory of each open archive for decompressing members, and the limit of a header in it.
  std::size_t get_member_memory() const { return member_memory_; }
  std::size_t get_max_archive_header_size() const { return member_memory_ / 8; }

  FileSystem& files;
  const InputOptions& options;
  const Encoding encoding;  ///< Of files without a byte order mark.
  const MemberFilter member_filter;
  mutable VersionChecker version_checker;

 private:
  void reserve_decoding(MemoryBudget& budget);
  void reserve_decompressors(std::span<const Split> splits, MemoryBudget& budget);
  void reserve_archives(MemoryBudget& budget);
  std::size_t get_decompressor_memory(const InputFile& file) const;

  std::size_t decode_ahead_chunk_count_ = 0;
  unsigned decompressor_count_ = 0;
  DecompressorLimits decompressor_limits_;
  std::size_t member_memory_ = 0;
};

/// Whether `split` has a compressed file or an archive.
bool needs_decompressor(const Split& split);

}  // namespace millrace
