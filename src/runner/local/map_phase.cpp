#include "runner/local/map_phase.h"

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "engine/task/map_task.h"

namespace millrace {
namespace {

/// Assigns splits to workers in order. When none is left, or the next one waits for a decompressor,
/// an idle worker shares a split that is still open.
class SplitQueue {
 public:
  struct Assignment {
    std::size_t split_index;
    std::shared_ptr<SplitReader> reader;
  };

  SplitQueue(JobState& job, std::span<const Split> splits, bool may_share, std::stop_token stop)
      : job_(job), splits_(splits), may_share_(may_share), stop_(std::move(stop)) {}

  std::optional<Assignment> acquire() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop_, [&] {
      return next_split_index_ == splits_.size() || !shareable_readers_.empty() || can_start_next();
    });
    check_stop(stop_);
    if (can_start_next()) {
      const Split& split = splits_[next_split_index_];
      if (needs_decompressor(split)) decompressing_.insert(next_split_index_);
      auto reader = std::make_shared<SplitReader>(job_.input, split, stop_);
      if (may_share_ && mapper_for(job_, split).shares_splits)
        shareable_readers_[next_split_index_] = reader;
      changed_.notify_all();
      return Assignment{next_split_index_++, reader};
    }
    if (shareable_readers_.empty()) return std::nullopt;
    // Round-robin, so that the idle workers spread over the open splits.
    const auto open = std::next(shareable_readers_.begin(),
                                static_cast<long>(join_count_++ % shareable_readers_.size()));
    return Assignment{open->first, open->second};
  }

  void mark_finished(std::size_t split_index) {
    const std::lock_guard lock(mutex_);
    shareable_readers_.erase(split_index);
    decompressing_.erase(split_index);
    changed_.notify_all();
  }

 private:
  bool can_start_next() const {
    return next_split_index_ < splits_.size() &&
           (decompressing_.size() < job_.input.decompressor_count() ||
            !needs_decompressor(splits_[next_split_index_]));
  }

  JobState& job_;
  std::span<const Split> splits_;
  bool may_share_;
  std::stop_token stop_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::set<std::size_t> decompressing_;
  std::size_t next_split_index_ = 0;
  std::size_t join_count_ = 0;
  std::map<std::size_t, std::shared_ptr<SplitReader>> shareable_readers_;
};

}  // namespace

void run_map_phase(JobState& job, std::span<const Split> splits, Workers& workers,
                   Consumer& output) {
  if (output.is_ordered()) {
    std::vector<OutputSegment> segments;
    for (std::size_t part = 0; part < splits.size(); ++part) segments.push_back({part});
    output.set_segments(segments);
  }
  job.input.reserve_memory(splits, job.budget);
  SplitQueue queue(job, splits, !output.is_ordered(), workers.stop_token());
  workers.run([&](unsigned worker) {
    Block block;
    while (const auto assignment = queue.acquire()) {
      const detail::MapperSpec& mapper = mapper_for(job, splits[assignment->split_index]);
      output.accept(
          assignment->split_index, assignment->split_index, worker, [&](detail::Sink& sink) {
            run_map_task(job, mapper, assignment->split_index, *assignment->reader, block, sink);
          });
      queue.mark_finished(assignment->split_index);
    }
    output.run_writer_loop();
  });
}

}  // namespace millrace
