#include "runner/local/reduce_phase.h"

#include <algorithm>
#include <optional>

#include "engine/shuffle/hash_merge.h"
#include "engine/shuffle/key_ranges.h"
#include "engine/shuffle/merger.h"
#include "engine/task/reduce_task.h"

namespace millrace {
namespace {

/// Few enough rows for their table to stay in the L2 cache.
constexpr std::size_t bucket_range_bytes = 640 * kib;

/// Appends the output segments of `range`: one for each partition that it overlaps.
void append_segments(const KeyRange& range, unsigned partitions,
                     std::vector<OutputSegment>& segments) {
  const auto is_inside_partition = [](const std::string& key) { return key.size() > column_size; };
  const unsigned first = partition_of(range.first);
  const unsigned end = range.end.empty()
                           ? partitions
                           : partition_of(range.end) + (is_inside_partition(range.end) ? 1 : 0);
  for (unsigned partition = first; partition < end; ++partition) {
    segments.push_back({.part = partition,
                        .starts_part = partition > first || !is_inside_partition(range.first),
                        .ends_part = partition + 1 < end || !is_inside_partition(range.end)});
  }
}

}  // namespace

LocalShuffle::LocalShuffle(JobState& job, const detail::Stage& stage, unsigned partition_count,
                           Workers& workers, Consumer& output)
    : job_(job),
      stage_(stage),
      workers_(workers),
      output_(output),
      partitions_(partition_count),
      runs_(job, stage, workers.stop_token()),
      map_outputs_(workers.count()) {}

MapOutput& LocalShuffle::get_map_output(unsigned worker) {
  auto& output = map_outputs_[worker];
  if (!output) {
    output = std::make_unique<MapOutput>(job_, stage_, partitions_, runs_, workers_.stop_token());
    if (is_order_unused()) output->avoid_sorting();
  }
  return *output;
}

void LocalShuffle::accept(std::size_t /*segment_index*/, std::size_t /*task_id*/, unsigned worker,
                          const Producer& produce) {
  produce(get_map_output(worker));
}

Progress LocalShuffle::progress() const {
  const std::uint64_t total = bytes_to_reduce_;
  return {total == 0 ? Progress::Phase::sort : Progress::Phase::reduce, bytes_reduced_, total};
}

void LocalShuffle::reduce() {
  if (is_order_unused() && try_reduce_unsorted()) return;
  sort();
  reduce_sorted();
}

/// True when the next stage only shuffles the keys again, as `top` does.
bool LocalShuffle::is_order_unused() const {
  return !output_.is_ordered() && stage_.aggregator && stage_.reducer->independent_keys &&
         stage_.group_size == nullptr && partitions_ == 1;
}

/// Returns false, having reduced nothing, if the map output is empty or does not fit in memory.
bool LocalShuffle::try_reduce_unsorted() {
  workers_.run([&](unsigned worker) {
    if (map_outputs_[worker]) map_outputs_[worker]->drain();
  });
  if (!runs_.all().empty()) return false;
  std::vector<const HashRuns*> sources;
  for (const auto& map_output : map_outputs_) {
    if (map_output) sources.push_back(&map_output->get_hash_runs());
  }
  const auto ranges = HashRuns::split_into_ranges(sources, bucket_range_bytes);
  if (ranges.empty()) return false;
  const BucketRange largest = std::ranges::max(ranges, {}, &BucketRange::row_bytes);
  const std::size_t capacity = HashRuns::get_table_capacity(largest);
  if (capacity + largest.row_bytes > job_.budget.get_merge_bytes()) return false;
  for (const BucketRange& range : ranges) bytes_to_reduce_ += range.row_bytes;

  std::vector<std::optional<AggregationHashTable>> tables(workers_.count());
  std::vector<Buffer> scratch(workers_.count());
  workers_.for_each(ranges.size(), [&](std::size_t range, unsigned worker) {
    auto& table = tables[worker];
    if (!table) table.emplace(capacity, *stage_.aggregator, get_map_output(worker).aggregator());
    try {
      HashRuns::merge_range(sources, ranges[range], scratch[worker], *table);
    } catch (...) {
      rethrow_with_context("the combiner failed");
    }
    output_.accept(range, 0, worker, [&](detail::Sink& sink) {
      UnsortedPairs pairs(*table);
      run_reduce_task(job_, stage_, 0, pairs, sink);
    });
    table->clear();
    bytes_reduced_ += ranges[range].row_bytes;
  });
  workers_.run([&](unsigned worker) {
    if (const auto map_output = std::move(map_outputs_[worker])) map_output->finish();
  });
  return true;
}

void LocalShuffle::sort() {
  workers_.run([&](unsigned worker) {
    if (const auto map_output = std::move(map_outputs_[worker])) {
      map_output->require_sorting();
      map_output->drain();
      map_output->finish();
    }
    // The last worker to add a run sees all of them, so the fan-in limit holds afterwards.
    while (runs_.merge_smallest_runs()) {
    }
  });
}

void LocalShuffle::reduce_sorted() {
  std::uint64_t total = 0;
  for (const Run& run : runs_.all()) total += run.size;
  bytes_to_reduce_ = total;
  // A range is small enough to balance the workers and to fit the reorder buffer, but large enough
  // that seeking to its start in each run is a minor cost.
  const std::uint64_t share = total / workers_.count();
  const std::uint64_t preferred_bytes = std::max(
      share / 16, std::min<std::uint64_t>(share / 4, runs_.all().size() * default_block_size));
  const std::uint64_t range_bytes = std::clamp<std::uint64_t>(
      preferred_bytes, 64 * kib, std::min(job_.budget.get_merge_bytes() / 3, 16 * mib));
  const auto ranges =
      split_into_key_ranges(runs_.all(), range_bytes, !stage_.reducer->independent_keys);

  std::vector<OutputSegment> segments;
  std::vector<std::size_t> first_segment_index;
  for (const SizedRange& range : ranges) {
    first_segment_index.push_back(segments.size());
    append_segments(range.keys, partitions_, segments);
  }
  first_segment_index.push_back(segments.size());
  output_.set_segments(segments);

  std::vector<AnonymousMapping> memory(workers_.count());
  const auto reduce_range = [&](std::size_t range, unsigned worker) {
    Merger merger(job_.runs, runs_.all(), ranges[range].keys, workers_.stop_token(),
                  memory[worker]);
    for (std::size_t segment_index = first_segment_index[range];
         segment_index < first_segment_index[range + 1]; ++segment_index) {
      const auto partition = static_cast<unsigned>(segments[segment_index].part);
      merger.select_partition(partition);
      output_.accept(segment_index, partition, worker, [&](detail::Sink& sink) {
        run_reduce_task(job_, stage_, partition, merger, sink);
      });
    }
    bytes_reduced_ += ranges[range].bytes;
  };
  workers_.for_each(ranges.size(), reduce_range, [&] { output_.run_writer_loop(); });
  for (const Run& run : runs_.all()) job_.runs.discard(run);
}

}  // namespace millrace
