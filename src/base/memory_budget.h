#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/numbers.h"

namespace millrace {

/// Divides a job's memory. After the run indexes and the reservations, each thread gets an equal
/// share, allocated in sixteenths:
///
///                        collector  merge  reordering   runs       copies of one long record
///     mapping                9        -         -           2              5
///     reducing               -        5         5           2              4
///     feeding another job    5        5         -           2              4
///
/// A sixteenth is capped at 64 MiB, and in-memory runs get the remainder. Every large allocation
/// takes its size from this class. Thread-safe.
class MemoryBudget {
 public:
  static constexpr std::uint64_t min_total_bytes = 32 * mib;
  static constexpr std::size_t max_record_size = 64 * mib;

  /// Uses fewer than `threads` threads if their shares would be too small.
  MemoryBudget(std::uint64_t total, unsigned threads);

  unsigned threads() const { return threads_; }

  /// Reserves `bytes` for the rest of the job, or fails if too little would remain. `what` names
  /// the use in that error.
  void reserve(std::uint64_t bytes, std::string_view what);

  /// Returns the largest amount that `reserve` would accept now.
  std::uint64_t available_bytes() const;

  std::size_t record_limit() const;
  std::size_t get_collector_bytes(bool fed_by_reducer) const;
  std::size_t get_merge_bytes() const { return 5 * record_limit(); }

  /// These three are for all threads together.
  std::size_t buffered_output_bytes() const { return 5 * record_limit() * threads_; }
  std::size_t get_run_index_bytes() const { return run_indexes_; }
  std::size_t in_memory_run_bytes() const;

 private:
  std::size_t get_bytes_per_thread() const {
    return (total_ - run_indexes_ - reserved_bytes_) / threads_;
  }

  std::uint64_t total_;
  std::size_t run_indexes_;
  unsigned threads_;
  std::atomic<std::uint64_t> reserved_bytes_ = 0;
};

/// Returns text such as "the limit of 4 MiB", followed by the remedy.
std::string describe_record_limit(std::size_t limit);

}  // namespace millrace
