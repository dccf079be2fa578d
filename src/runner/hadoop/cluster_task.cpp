#include "runner/hadoop/cluster_task.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <optional>
#include <utility>

#include "base/stopwatch.h"
#include "base/workers.h"
#include "engine/output/ordered_output.h"
#include "engine/shuffle/merger.h"
#include "engine/task/counter_names.h"
#include "engine/task/map_output.h"
#include "engine/task/map_task.h"
#include "engine/task/reduce_task.h"
#include "runner/hadoop/map_task_plan.h"
#include "runner/hadoop/serializer.h"
#include "runner/hadoop/shuffle_transport.h"
#include "runner/job_plan.h"

namespace millrace::hadoop {
namespace {

/// Publishes the number of pairs that a reducer has read, for the thread that reports progress.
class CountedPairs final : public PairCursor {
 public:
  CountedPairs(Merger& pairs, std::atomic<std::uint64_t>& shared_count)
      : pairs_(pairs), shared_count_(shared_count) {}

  bool next() override {
    if (!pairs_.next()) return false;
    key = pairs_.key;
    value = pairs_.value;
    repeats = pairs_.repeats;
    shared_count_.store(++count_, std::memory_order_relaxed);
    return true;
  }

 private:
  Merger& pairs_;
  std::atomic<std::uint64_t>& shared_count_;
  std::uint64_t count_ = 0;
};

class ClusterTask {
 public:
  ClusterTask(RpcClient& rpc, const Assignment& assignment, JobState& job, Destination& results)
      : rpc_(rpc),
        task_id_(assignment.task_id),
        job_(job),
        results_(results),
        workers_(1, {}, [this] { report_progress(); }),
        pipeline_(make_job_plan(job.spec, job.options, Options::Engine::hadoop)
                      .at(assignment.is_map ? 0 : assignment.stage_index + 1)) {
    if (pipeline_.partition_count) {
      const detail::Stage& stage = job.spec.stages[pipeline_.last_stage];
      runs_.emplace(job, stage, stop());
      map_output_.emplace(job, stage, *pipeline_.partition_count, *runs_, stop());
    }
  }

  void run(bool is_map) {
    workers_.run([&](unsigned /*worker*/) {
      is_map ? map() : reduce();
      if (map_output_) send_map_output();
    });
  }

 private:
  std::stop_token stop() const { return workers_.stop_token(); }
  Frame call(const Frame& request) { return rpc_.call(request, adapter_failed); }

  void map() {
    const MapWork work = decode_work(std::string(call(Frame::of("split")).read_string()));
    for (const Split& split : work.splits) bytes_to_read_ += get_split_size(split);
    job_.input.reserve_memory(work.splits, job_.budget);
    Block block;
    for (std::size_t i = 0; i < work.splits.size(); ++i) {
      SplitReader reader(job_.input, work.splits[i], stop());
      write(work.split_indexes[i], [&](detail::Sink& sink) {
        run_map_task(job_, mapper_for(job_, work.splits[i]), work.split_indexes[i], reader, block,
                     sink);
      });
    }
  }

  void reduce() {
    const detail::Stage& stage = job_.spec.stages[pipeline_.first_stage];
    SortedRuns runs(job_, stage, stop());
    receive_runs(runs, task_id_, [&]() -> std::optional<LabelledBlock> {
      Frame reply = call(Frame::of("next"));
      if (!reply.has_more()) return std::nullopt;
      return LabelledBlock{std::string(reply.read_string()), std::string(reply.read_string())};
    });
    AnonymousMapping memory;
    Merger merger(job_.runs, runs.all(), {partition_prefix(task_id_), {}}, stop(), memory);
    merger.select_partition(task_id_);
    CountedPairs pairs(merger, pairs_reduced_);
    write(task_id_,
          [&](detail::Sink& sink) { run_reduce_task(job_, stage, task_id_, pairs, sink); });
  }

  /// Runs the pipeline with `first_step`, into the next shuffle or the results.
  void write(std::size_t part, const Producer& first_step) {
    const auto produce = [&](detail::Sink& sink) {
      run_pipeline(job_, pipeline_, part, first_step, sink);
    };
    if (map_output_) return produce(*map_output_);
    OrderedOutput output(results_, {{.part = part}}, job_.options.separator, job_.budget, stop());
    output.write_segment(0, produce);
    job_.add_counters({{std::string(counters::bytes_written), output.bytes_written()}});
  }

  void send_map_output() {
    map_output_->drain();
    map_output_->finish();
    send_runs(job_, *runs_, task_id_, stop(), [&](const LabelledBlock& block) {
      call(Frame::of("emit", block.label, block.bytes));
    });
  }

  /// Returns a number that increases whenever the task makes progress.
  std::uint64_t count_progress_steps() const {
    return job_.bytes_read + pairs_reduced_ + job_.runs.spilled_bytes() + rpc_.get_call_count();
  }

  /// Reports only real progress, so that Hadoop retries a stalled task after
  /// mapreduce.task.timeout.
  void report_progress() {
    if (since_report_.seconds() < 0.5 || count_progress_steps() == steps_reported_) return;
    steps_reported_ = count_progress_steps() + 1;  // The report is a call too.
    since_report_ = {};
    const std::uint64_t total = std::max<std::uint64_t>(bytes_to_read_, 1);
    call(Frame::of("progress", std::min<std::uint64_t>(job_.bytes_read, total) * 1000 / total));
  }

  RpcClient& rpc_;
  unsigned task_id_;
  JobState& job_;
  Destination& results_;
  Workers workers_;

  Pipeline pipeline_;
  std::optional<SortedRuns> runs_;
  std::optional<MapOutput> map_output_;

  std::atomic<std::uint64_t> bytes_to_read_ = 0;
  std::atomic<std::uint64_t> pairs_reduced_ = 0;
  std::uint64_t steps_reported_ = 0;
  Stopwatch since_report_;
};

}  // namespace

void run_cluster_task(RpcClient& rpc, const Assignment& assignment, JobState& job,
                      Destination& results) {
  ClusterTask(rpc, assignment, job, results).run(assignment.is_map);
}

}  // namespace millrace::hadoop
