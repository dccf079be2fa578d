#include "runner/local/local_job.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <ranges>
#include <utility>

#include "base/stopwatch.h"
#include "engine/task/counter_names.h"
#include "engine/task/map_task.h"
#include "runner/local/map_phase.h"
#include "runner/local/reduce_phase.h"

namespace millrace {
namespace {

class ResultConsumer final : public Consumer {
 public:
  ResultConsumer(JobState& job, Destination& destination, std::stop_token stop)
      : job_(job), destination_(destination), stop_(std::move(stop)) {}

  bool is_ordered() const override { return true; }

  void set_segments(const std::vector<OutputSegment>& segments) override {
    output_.emplace(destination_, segments, job_.options.separator, job_.budget, stop_);
  }

  void accept(std::size_t segment_index, std::size_t /*task_id*/, unsigned /*worker*/,
              const Producer& produce) override {
    output_->write_segment(segment_index, produce);
  }

  void run_writer_loop() override { output_->run_writer_loop(); }

  std::uint64_t bytes_written() const { return output_->bytes_written(); }

 private:
  JobState& job_;
  Destination& destination_;
  std::stop_token stop_;
  std::optional<OrderedOutput> output_;
};

/// Maps the pairs of a pipeline's first step as they are written, so that they are never stored.
class PipelineConsumer final : public Consumer {
 public:
  PipelineConsumer(JobState& job, const Pipeline& pipeline, Consumer& output)
      : job_(job), pipeline_(pipeline), output_(output) {}

  bool is_ordered() const override { return output_.is_ordered(); }
  void set_segments(const std::vector<OutputSegment>& segments) override {
    output_.set_segments(segments);
  }
  void run_writer_loop() override { output_.run_writer_loop(); }

  void accept(std::size_t segment_index, std::size_t task_id, unsigned worker,
              const Producer& produce) override {
    output_.accept(segment_index, task_id, worker, [&](detail::Sink& sink) {
      run_pipeline(job_, pipeline_, task_id, produce, sink);
    });
  }

 private:
  JobState& job_;
  const Pipeline& pipeline_;
  Consumer& output_;
};

/// 0 if any input's size is unknown.
std::uint64_t get_total_size(std::span<const InputFile> inputs) {
  if (!std::ranges::all_of(inputs, &InputFile::has_size)) return 0;
  std::uint64_t total = 0;
  for (const InputFile& input : inputs) total += input.size;
  return total;
}

std::vector<Split> make_splits(const JobState& job, std::span<const InputFile> inputs,
                               const Consumer& output, const Destination& destination) {
  // Hadoop's splits are used wherever a mapper or a part file could observe the difference.
  const bool may_resize_splits =
      may_batch_files(job.spec) && !(output.is_ordered() && destination.has_separate_parts());
  Options options = job.options;
  if (may_resize_splits && output.is_ordered() && !options.max_split) {
    // Workers cannot share a split whose output is ordered, so make 16 splits for each.
    options.max_split =
        std::max<std::uint64_t>(get_total_size(inputs) / job.budget.threads() / 16, mib);
  }
  return plan_splits(inputs, options, may_resize_splits);
}

}  // namespace

void run_local_job(JobState& job, const JobPlan& plan, std::span<const InputFile> inputs,
                   Destination& destination, Report& report) {
  const std::uint64_t input_size = get_total_size(inputs);
  const LocalShuffle* reducing = nullptr;
  Workers workers(job.budget.threads(), job.options.stop, [&] {
    if (!job.options.on_progress) return;
    job.options.on_progress(reducing != nullptr
                                ? reducing->progress()
                                : Progress{Progress::Phase::map, job.bytes_read, input_size});
  });
  report.threads = workers.count();

  // Built in reverse, since each consumer refers to the next.
  ResultConsumer results(job, destination, workers.stop_token());
  std::deque<PipelineConsumer> pipelines;
  std::deque<LocalShuffle> shuffles;
  Consumer* next = &results;
  for (const Pipeline& pipeline : plan | std::views::reverse) {
    if (pipeline.partition_count) {
      next = &shuffles.emplace_front(job, job.spec.stages[pipeline.last_stage],
                                     *pipeline.partition_count, workers, *next);
    }
    next = &pipelines.emplace_front(job, pipeline, *next);
  }

  const Stopwatch mapping;
  run_map_phase(job, make_splits(job, inputs, *next, destination), workers, *next);
  report.map_seconds = mapping.seconds();

  const Stopwatch shuffling;
  for (LocalShuffle& shuffle : shuffles) {
    reducing = &shuffle;
    shuffle.reduce();
  }
  report.reduce_seconds = shuffling.seconds();
  job.add_counters({{std::string(counters::bytes_written), results.bytes_written()}});
}

}  // namespace millrace
