#include "jobs/filter/streamed_file.h"

#include <utility>

namespace millrace {

void StreamedFile::start(const FilterDirectories& directories, const PlannedCopy& plan,
                         CopyFormat format) {
  const std::scoped_lock lock(mutex_);
  copies_.emplace(directories, plan, std::move(format));
  changed_.notify_all();
}

const RecordCopies* StreamedFile::wait_for_copies() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return copies_ || is_aborted_; });
  return is_aborted_ ? nullptr : &*copies_;
}

bool StreamedFile::write(const Position& position, RecordCopies::Chunks& chunks) {
  const auto is_next = [&] { return position.is_first || next_offset_ == position.begin; };
  const auto get_size = [](const Position& block) { return 2 * (block.end - block.begin); };
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    return is_next() || is_aborted_ || buffered_bytes_ + get_size(position) <= max_buffered_bytes_;
  });
  if (is_aborted_) return false;
  if (!is_next()) {
    buffered_bytes_ += get_size(position);
    buffered_blocks_.emplace(position.begin, BufferedBlock{position, std::exchange(chunks, {})});
    if (!free_chunks_.empty()) {
      chunks = std::move(free_chunks_.back());
      free_chunks_.pop_back();
    }
    return false;
  }
  next_offset_.reset();
  for (Position current = position;;) {
    lock.unlock();
    copies_->write(chunks);
    if (current.is_last) {
      copies_->finish();
      return true;
    }
    lock.lock();
    changed_.notify_all();
    auto next = buffered_blocks_.extract(current.end);
    if (!next) {
      next_offset_ = current.end;
      return false;
    }
    current = next.mapped().position;
    buffered_bytes_ -= get_size(current);
    free_chunks_.push_back(std::exchange(chunks, std::move(next.mapped().chunks)));
  }
}

void StreamedFile::abort() {
  const std::scoped_lock lock(mutex_);
  is_aborted_ = true;
  changed_.notify_all();
}

}  // namespace millrace
