#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "base/anonymous_mapping.h"
#include "base/memory_budget.h"
#include "engine/shuffle/run.h"
#include "io/file_system.h"

namespace millrace {

/// Stores the segments of a job's runs: in memory while the budget allows, then in one spill file,
/// so that any number of runs needs one descriptor. Thread-safe.
class RunStore {
 public:
  RunStore(FileSystem& files, std::string directory, const MemoryBudget& budget);

  /// Returns `size` padded bytes that stay valid until the job ends, or null if they would exceed
  /// the budget for in-memory runs.
  char* try_allocate(std::size_t size);

  /// Copies whole blocks, and fills in their checksums if they are spilled.
  Segment add_segment(char* blocks, std::size_t size);

  /// Reads the spilled block at `offset` of `segment` into `buffer` and verifies its checksum.
  const char* read_block(const Segment& segment, std::size_t offset, char* buffer,
                         std::size_t buffer_size);

  void discard(const Run& run);

  std::uint64_t spilled_bytes() const { return spilled_bytes_; }

 private:
  File& get_spill_file();

  FileSystem& files_;
  std::string directory_;
  const MemoryBudget& budget_;

  std::mutex mutex_;
  AnonymousMapping memory_;
  std::size_t in_memory_bytes_ = 0;
  std::unique_ptr<File> file_;
  std::atomic<std::uint64_t> spilled_bytes_ = 0;
};

}  // namespace millrace
