#include "engine/task/sorted_runs.h"

#include <algorithm>
#include <utility>

#include "base/workers.h"
#include "engine/shuffle/merger.h"
#include "engine/shuffle/run_writer.h"
#include "engine/task/counter_names.h"
#include "engine/task/task.h"
#include "engine/task/task_output.h"

namespace millrace {
namespace {

/// An index entry with a key too long to be stored inline.
constexpr std::size_t index_entry_bytes = 128;

class RunSink final : public detail::Sink {
 public:
  RunSink(RunWriter& writer, const std::stop_token& stop)
      : Sink(Form::pairs), writer_(writer), stop_(stop) {}

  void write_batch(std::string_view pairs) override {
    check_stop(stop_);
    detail::for_each_pair(pairs, [&](Pair pair) { writer_.add(pair.key, pair.value); });
  }

  void write_all(PairCursor& pairs) {
    constexpr std::size_t pairs_per_stop_check = 65536;
    for (std::size_t count = pairs_per_stop_check; count == pairs_per_stop_check;) {
      check_stop(stop_);
      count = writer_.add_all(pairs, pairs_per_stop_check);
      record_count += count;
    }
  }

 private:
  RunWriter& writer_;
  const std::stop_token& stop_;
};

}  // namespace

SortedRuns::SortedRuns(JobState& job, const detail::Stage& stage, std::stop_token stop)
    : job_(job),
      stage_(stage),
      stop_(std::move(stop)),
      max_fan_in_(std::max(256U, 4 * job.budget.threads())) {}

std::uint64_t SortedRuns::add(bool combine,
                              const std::function<void(const Collector::Visit&)>& produce) {
  const std::size_t index_entries =
      job_.budget.get_run_index_bytes() / max_fan_in_ / index_entry_bytes;
  RunWriter writer(job_.runs, stage_.group_size, std::max<std::size_t>(index_entries, 16));
  RunSink sink(writer, stop_);
  Task task(job_);
  produce([&](unsigned partition, PairCursor& pairs) {
    writer.start_partition(partition);
    if (!combine) return sink.write_all(pairs);
    try {
      TaskOutput output(sink);
      stage_.combiner->reduce(task, pairs, output);
      output.check();
    } catch (...) {
      const auto key_description = task.describe_failed_key();
      rethrow_with_context(key_description ? "the combiner failed " + *key_description
                                           : "the combiner failed");
    }
  });
  Run run = writer.finish();
  if (run.max_spilled_block_size != 0) task.counter(counters::spilled_records) += sink.record_count;
  task.commit();
  const std::lock_guard lock(mutex_);
  if (run.size != 0) runs_.push_back(std::move(run));
  return sink.record_count;
}

bool SortedRuns::exceeds_max_fan_in() {
  const std::lock_guard lock(mutex_);
  return runs_.size() > max_fan_in_;
}

std::vector<Run> SortedRuns::pop_merge_group() {
  const std::lock_guard lock(mutex_);
  const std::size_t memory = job_.budget.get_merge_bytes();
  std::size_t needed = 0;
  for (const Run& run : runs_) needed += run.reader_bytes();
  if (runs_.size() < 2 || (runs_.size() <= max_fan_in_ && needed <= memory)) return {};

  // Merging only a quarter lets new runs accumulate before the larger ones are rewritten.
  std::ranges::sort(runs_, std::greater(), &Run::size);
  std::vector<Run> group;
  for (std::size_t group_bytes = 0; !runs_.empty() && group.size() < max_fan_in_ / 4;
       runs_.pop_back()) {
    group_bytes += runs_.back().reader_bytes();
    if (group_bytes > memory && group.size() >= 2) break;
    group.push_back(std::move(runs_.back()));
  }
  return group;
}

bool SortedRuns::merge_smallest_runs() {
  const std::vector<Run> group = pop_merge_group();
  if (group.empty()) return false;
  AnonymousMapping memory;
  Merger merger(job_.runs, group, {partition_prefix(0), {}}, stop_, memory);
  add(stage_.combiner.has_value(), [&](const Collector::Visit& visit) {
    while (const auto partition = merger.next_partition()) {
      merger.select_partition(*partition);
      visit(*partition, merger);
    }
  });
  for (const Run& run : group) job_.runs.discard(run);
  return true;
}

}  // namespace millrace
