#include "runner/run.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include <millrace/job.h>

#include "base/messages.h"
#include "base/resource_limits.h"
#include "base/stopwatch.h"
#include "engine/input/listing.h"
#include "engine/task/side_output.h"
#include "formats/csv/csv_escape.h"
#include "runner/hadoop/child.h"
#include "runner/hadoop/cluster_job.h"
#include "runner/input_summary.h"
#include "runner/job_setup.h"
#include "runner/local/local_job.h"

namespace millrace {
namespace {

using PairsCallback = std::function<void(std::string_view pairs)>;

/// One execution of a job: the steps that the local and the Hadoop runner have in common.
class JobRun {
 public:
  JobRun(CommitFileSystem& files, const detail::JobSpec& job, Options& options,
         const PairsCallback& on_pairs, Report& report)
      : files_(files),
        job_(job),
        options_(options),
        on_pairs_(on_pairs),
        report_(report),
        forward_stop_(std::exchange(options.stop, stop_source_.get_token()),
                      [this] { forward_stop(); }),
        transaction_(files, options.stop) {}

  void run_locally() {
    const ResourceLimits limits = ResourceLimits::detect();
    if (options_.threads == 0) options_.threads = limits.cpus;
    if (options_.memory == 0)
      options_.memory = std::max(limits.memory / 2, MemoryBudget::min_total_bytes);

    JobState state(job_, options_, files_, std::bind_front(&JobRun::deliver_message, this));
    const auto destination = options_.output.empty()
                                 ? open_stream()
                                 : open_output_directory(transaction_, job_, options_);
    const SideOutputs side_outputs = open_side_outputs(&state);
    const std::vector<InputFile> inputs = find_inputs(files_, options_.memory, side_outputs);
    run_local_job(state, make_job_plan(job_, options_, Options::Engine::local), inputs,
                  *destination, report_);
    report_.counters.merge(state.get_counters());
    destination->finish();
    check_results();
    commit(side_outputs, {});
  }

  void run_on_hadoop() {
    const auto stream = options_.output.empty() ? open_stream() : nullptr;
    const SideOutputs side_outputs = open_side_outputs(nullptr);
    hadoop::ClusterJob cluster(job_, options_, stream.get());
    // The memory budget applies to each task, not to this process.
    const std::vector<InputFile> inputs = find_inputs(cluster.files(), 0, side_outputs);
    try {
      cluster.run(inputs, std::bind_front(&JobRun::deliver_message, this), report_);
      if (stream) stream->finish();
      cluster.discard_output_if_throws([&] {
        cluster.check_inputs_are_unchanged(inputs);
        check_results();
      });
      commit(side_outputs, [&] { cluster.commit(); });
    } catch (const std::exception& exception) {
      const std::string location = cluster.disconnect();
      if (location.empty()) throw;
      fail(Error::Kind::output, "{}; {}", exception.what(), location);
    }
  }

 private:
  using SideOutputs = std::vector<std::unique_ptr<SideOutput>>;

  std::unique_ptr<Destination> open_stream() const {
    return on_pairs_ ? open_pair_destination(on_pairs_, options_)
                     : open_standard_output(files_, job_, options_);
  }

  SideOutputs open_side_outputs(JobState* state) {
    SideOutputs outputs;
    for (const detail::SideOutputFactory& open : job_.side_outputs) {
      if (auto output = open({options_, files_, transaction_, state}))
        outputs.push_back(std::move(output));
    }
    if (auto output = open_filtered_copies({options_, files_, transaction_, state}))
      outputs.push_back(std::move(output));
    if (!options_.mask.empty() &&
        !std::ranges::contains(transaction_.get_paths(), files_.resolve(options_.mask))) {
      fail(Error::Kind::usage,
           "`mask` is set, but the job has no phrases to mask; name them with masking()");
    }
    return outputs;
  }

  std::vector<InputFile> find_inputs(FileSystem& files, std::uint64_t memory,
                                     const SideOutputs& side_outputs) {
    Listing listing = list_inputs(files, options_, memory, transaction_.get_paths());
    report_listing(listing, options_, report_);
    for (std::size_t index = 0; const std::string& path : listing.unread_paths) {
      options_.settings.set(str_format("input.unread.{}", index++), path);
    }
    for (const auto& output : side_outputs) output->check_inputs(listing.files);
    return std::move(listing.files);
  }

  void deliver_message(const detail::TaskMessage& message) {
    switch (message.kind) {
      case detail::TaskMessage::Kind::note:
        if (options_.on_note) options_.on_note(message.bytes);
        break;
      case detail::TaskMessage::Kind::warning:
        if (options_.on_warning && warnings_.emplace(message.bytes).second)
          options_.on_warning(message.bytes);
        break;
      case detail::TaskMessage::Kind::accumulator:
        const auto receiver = options_.accumulators.find(message.name);
        if (receiver != options_.accumulators.end()) receiver->second(message.bytes);
    }
  }

  void check_results() const {
    warn_about_input_counters(options_, report_);
    if (options_.pre_commit_check) options_.pre_commit_check(report_);
  }

  void commit(const SideOutputs& side_outputs, const std::function<void()>& last_step) {
    for (const auto& output : side_outputs) output->write(report_);
    transaction_.sync();
    const std::lock_guard lock(commit_mutex_);
    transaction_.commit(last_step);
    if (options_.on_commit) options_.on_commit();
  }

  /// A stop request waits for a commit that has started, so that it cannot split the outputs.
  void forward_stop() {
    const std::lock_guard lock(commit_mutex_);
    stop_source_.request_stop();
  }

  CommitFileSystem& files_;
  const detail::JobSpec& job_;
  Options& options_;
  const PairsCallback& on_pairs_;
  Report& report_;
  std::recursive_mutex commit_mutex_;
  std::stop_source stop_source_;  ///< Replaces the caller's in `options_`.
  std::stop_callback<std::function<void()>> forward_stop_;
  OutputTransaction transaction_;
  std::set<std::string> warnings_;  ///< Those that tasks have sent.
};

void execute(CommitFileSystem& files, detail::JobSpec& job, Options& options,
             const PairsCallback& on_pairs, Report& report) {
  prepare_job(files, job, options, on_pairs != nullptr);
  get_csv_escape(options);
  report.name = options.name;
  const detail::Stage& first = job.stages.front();
  report.shuffle = !first.reducer ? "none" : first.aggregator ? "fold" : "sort";

  JobRun run(files, job, options, on_pairs, report);
  hadoop::should_use_hadoop(job, options) ? run.run_on_hadoop() : run.run_locally();
}

}  // namespace

Report run_on(CommitFileSystem& files, detail::JobSpec job, Options options,
              const std::function<void(std::string_view)>& on_pairs) {
  hadoop::run_if_task();
  const Stopwatch stopwatch;
  Report report;
  report.name = options.name.empty() ? job.name : options.name;
  const auto make_job_failure = [&](const Error& cause) {
    report.seconds = stopwatch.seconds();
    return JobFailed(cause, report);
  };
  try {
    execute(files, job, options, on_pairs, report);
  } catch (const Error& error) {
    throw make_job_failure(error);
  } catch (const std::bad_alloc&) {
    throw make_job_failure(
        {Error::Kind::limit, "the system is out of memory; try a smaller `memory`"});
  } catch (const std::exception& error) {
    throw make_job_failure({Error::Kind::job_code, error.what()});
  } catch (...) {
    throw make_job_failure(
        {Error::Kind::job_code, "a callback threw something that is not a std::exception"});
  }
  report.succeeded = true;
  report.seconds = stopwatch.seconds();
  return report;
}

Report run(const AnyJob& job, const Options& options) {
  return run_on(local_file_system(), job.spec(), options);
}

Report detail::run_for_pairs(const JobSpec& job, const Options& options,
                             const std::function<void(std::string_view)>& on_pairs) {
  return run_on(local_file_system(), job, options, on_pairs);
}

}  // namespace millrace
