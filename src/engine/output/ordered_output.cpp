#include "engine/output/ordered_output.h"

#include <algorithm>
#include <utility>

#include "base/workers.h"

namespace millrace {
namespace {

constexpr std::size_t chunk_size = 192 * kib;

/// A chunk exceeds `chunk_size` by up to two batches, and keeps that memory when it is reused.
constexpr std::size_t chunk_memory = chunk_size + 2 * detail::Sink::batch_bytes;

/// More queued chunks would be evicted from the cache before they are written.
constexpr std::size_t max_queued_chunks = 4;

std::size_t get_chunk_memory(const Buffer& chunk) {
  return std::max(chunk.size(), chunk_memory);
}

}  // namespace

class OrderedOutput::SegmentSink final : public detail::Sink {
 public:
  SegmentSink(OrderedOutput& output, std::size_t segment_index)
      : Sink(output.destination_.form()), output_(output), segment_index_(segment_index) {
    separator = output.separator_;
    const std::lock_guard lock(output.mutex_);
    chunk_ = output.acquire_chunk();
  }

  void write_batch(std::string_view bytes) override {
    chunk_.append(bytes);
    if (chunk_.size() >= chunk_size) output_.submit(segment_index_, chunk_);
  }

  void finish() {
    if (chunk_.size() != 0) output_.submit(segment_index_, chunk_);
    const std::lock_guard lock(output_.mutex_);
    output_.recycle(std::move(chunk_));
  }

 private:
  OrderedOutput& output_;
  std::size_t segment_index_;
  Buffer chunk_;
};

OrderedOutput::OrderedOutput(Destination& destination, const std::vector<OutputSegment>& segments,
                             std::string_view separator, const MemoryBudget& budget,
                             std::stop_token stop)
    : destination_(destination), separator_(separator), budget_(budget), stop_(std::move(stop)) {
  for (const OutputSegment& segment : segments) {
    slots_.push_back(
        {segment, !(destination.has_separate_parts() && segment.starts_part && segment.ends_part)});
  }
  skip_unordered_segments();
}

void OrderedOutput::write_segment(std::size_t segment_index,
                                  const std::function<void(detail::Sink&)>& produce) {
  SegmentSink sink(*this, segment_index);
  produce(sink);
  sink.finish();
  complete(segment_index);
}

void OrderedOutput::prepare(Buffer& chunk) const {
  const std::size_t memory = get_chunk_memory(chunk);
  destination_.prepare(chunk);
  if (get_chunk_memory(chunk) >= memory) return;
  // A long record was compressed. Copy it, or the chunk would retain pages that are not counted.
  Buffer smaller;
  smaller.append(chunk.view());
  chunk = std::move(smaller);
}

void OrderedOutput::submit(std::size_t segment_index, Buffer& chunk) {
  bytes_written_ += chunk.size();
  prepare(chunk);
  Slot& slot = slots_[segment_index];
  if (!slot.is_ordered) return write(slot, chunk);
  std::unique_lock lock(mutex_);
  state_changed_.wait(lock, stop_, [&] {
    const bool fits_budget =
        buffered_bytes_ + get_chunk_memory(chunk) <= budget_.buffered_output_bytes();
    if (next_segment_index_ != segment_index) return fits_budget;
    return !is_writing_ || (fits_budget && slot.chunks.size() < max_queued_chunks);
  });
  check_stop(stop_);
  buffered_bytes_ += get_chunk_memory(chunk);
  slot.chunks.push_back(std::exchange(chunk, acquire_chunk()));
  if (next_segment_index_ != segment_index) return;
  const bool can_defer =
      slot.chunks.size() <= max_queued_chunks && buffered_bytes_ <= budget_.buffered_output_bytes();
  if (has_writer_thread_ && can_defer) return state_changed_.notify_all();
  flush_ready_segments(lock);
}

void OrderedOutput::complete(std::size_t segment_index) {
  if (!slots_[segment_index].is_ordered)
    return destination_.end_part(slots_[segment_index].segment.part);
  std::unique_lock lock(mutex_);
  slots_[segment_index].is_complete = true;
  if (next_segment_index_ == segment_index) flush_ready_segments(lock);
}

void OrderedOutput::run_writer_loop() {
  std::unique_lock lock(mutex_);
  if (std::exchange(has_writer_thread_, true)) return;
  const auto has_work = [&] {
    return next_segment_index_ == slots_.size() ||
           (!is_writing_ && !slots_[next_segment_index_].chunks.empty());
  };
  while (state_changed_.wait(lock, stop_, has_work) && next_segment_index_ != slots_.size())
    flush_ready_segments(lock);
}

void OrderedOutput::write(const Slot& slot, Buffer& chunk) {
  check_stop(stop_);
  destination_.write(slot.segment.part, chunk.view());
  if (chunk.size() > chunk_memory) chunk = Buffer();
  chunk.clear();
}

void OrderedOutput::flush_ready_segments(std::unique_lock<std::mutex>& lock) {
  if (std::exchange(is_writing_, true)) return;
  for (; next_segment_index_ < slots_.size(); ++next_segment_index_, skip_unordered_segments()) {
    Slot& slot = slots_[next_segment_index_];
    flush_slot(slot, lock);
    if (!slot.is_complete) break;
    if (slot.segment.ends_part) {
      lock.unlock();
      destination_.end_part(slot.segment.part);
      lock.lock();
    }
  }
  is_writing_ = false;
  state_changed_.notify_all();
}

void OrderedOutput::flush_slot(Slot& slot, std::unique_lock<std::mutex>& lock) {
  while (!slot.chunks.empty()) {
    Buffer chunk = std::move(slot.chunks.front());
    slot.chunks.pop_front();
    const std::size_t memory = get_chunk_memory(chunk);
    lock.unlock();
    write(slot, chunk);
    lock.lock();
    buffered_bytes_ -= memory;
    recycle(std::move(chunk));
    state_changed_.notify_all();
  }
}

void OrderedOutput::skip_unordered_segments() {
  while (next_segment_index_ < slots_.size() && !slots_[next_segment_index_].is_ordered)
    ++next_segment_index_;
}

Buffer OrderedOutput::acquire_chunk() {
  if (free_chunks_.empty()) return {};
  Buffer chunk = std::move(free_chunks_.back());
  free_chunks_.pop_back();
  return chunk;
}

void OrderedOutput::recycle(Buffer chunk) {
  if (chunk.data() != nullptr) free_chunks_.push_back(std::move(chunk));
}

}  // namespace millrace
