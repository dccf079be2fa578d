#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <string_view>
#include <vector>

#include <millrace/buffer.h>

#include "base/memory_budget.h"
#include "engine/output/destination.h"

namespace millrace {

/// The output of one task: a whole part, or a contiguous range of one.
struct OutputSegment {
  std::size_t part = 0;
  bool starts_part = true;
  bool ends_part = true;
};

/// A reorder buffer. Threads produce segments concurrently, and the destination receives them in
/// order, from one thread at a time. Chunks of later segments are buffered up to the memory budget,
/// after which their producers block. Segments must be started in order.
class OrderedOutput {
 public:
  OrderedOutput(Destination& destination, const std::vector<OutputSegment>& segments,
                std::string_view separator, const MemoryBudget& budget, std::stop_token stop);

  /// Calls `produce` with a sink for the segment.
  void write_segment(std::size_t segment_index, const std::function<void(detail::Sink&)>& produce);

  /// For a thread with no segment left to start. The first caller writes the chunks of the other
  /// threads until they finish, which offloads the producer of a long last segment.
  void run_writer_loop();

  std::uint64_t bytes_written() const { return bytes_written_; }

 private:
  class SegmentSink;

  struct Slot {
    OutputSegment segment;
    bool is_ordered;  ///< False for a whole part with a file of its own.
    bool is_complete = false;
    std::list<Buffer> chunks = {};
  };

  /// Writes or buffers the contents of `chunk`, and leaves it empty.
  void submit(std::size_t segment_index, Buffer& chunk);
  void prepare(Buffer& chunk) const;
  void complete(std::size_t segment_index);
  void write(const Slot& slot, Buffer& chunk);
  /// Writes every chunk that is next in order, unless another thread is already writing.
  void flush_ready_segments(std::unique_lock<std::mutex>& lock);
  void flush_slot(Slot& slot, std::unique_lock<std::mutex>& lock);
  void skip_unordered_segments();
  Buffer acquire_chunk();
  void recycle(Buffer chunk);

  Destination& destination_;
  std::string_view separator_;
  const MemoryBudget& budget_;
  std::stop_token stop_;
  std::atomic<std::uint64_t> bytes_written_ = 0;

  std::mutex mutex_;
  std::condition_variable_any state_changed_;
  std::vector<Slot> slots_;
  std::size_t next_segment_index_ = 0;
  bool is_writing_ = false;
  bool has_writer_thread_ = false;
  std::size_t buffered_bytes_ = 0;
  std::vector<Buffer> free_chunks_;  ///< Reused, since new memory costs a page fault per 4 KiB.
};

}  // namespace millrace
