#include "runner/hadoop/cluster_job.h"

#include <algorithm>

#include "base/memory_budget.h"
#include "base/messages.h"
#include "base/unicode/utf8.h"
#include "engine/task/map_task.h"
#include "runner/hadoop/hadoop_stage.h"
#include "runner/hadoop/job_bundle.h"
#include "runner/hadoop/map_task_plan.h"
#include "runner/hadoop/paths.h"
#include "runner/hadoop/remote_file_system.h"
#include "runner/hadoop/spool.h"
#include "runner/hadoop/whole_files.h"
#include "runner/job_plan.h"

namespace millrace::hadoop {
namespace {

using Kind = Error::Kind;

const Options& validate_for_cluster(const Options& options) {
  if (!options.pre.empty()) {
    fail(Kind::usage,
         "`pre` runs a command on local files, which a cluster's tasks do not have; run locally");
  }
  for (const Input& input : options.inputs) {
    if (input.query) {
      fail(Kind::usage,
           "`db` reads one snapshot through one connection, which a cluster's tasks cannot share; "
           "run locally");
    }
    if (input.text || input.path == "-") {
      fail(Kind::usage, "a cluster cannot read {}; put the text in a file there, or run locally",
           input.text ? "this program's memory" : "standard input");
    }
  }
  return options;
}

/// Hadoop stores its settings as XML. Tasks read theirs from the job bundle.
bool is_valid_xml_text(std::string_view text) {
  return escape_control_characters(text, "\t\n") == text;
}

/// If true, a path with no scheme is remote too, and must not be read from this machine.
bool has_remote_default_file_system(const Config& settings) {
  const auto url = settings.find("fs.defaultFS").value_or(settings.text("fs.default.name"));
  return has_scheme(url) && !url.starts_with("file:");
}

std::vector<StoredBlock> read_blocks(Frame reply) {
  std::vector<StoredBlock> blocks;
  while (reply.has_more()) blocks.push_back({reply.read_number(), reply.read_strings()});
  return blocks;
}

}  // namespace

bool should_use_hadoop(const detail::JobSpec& job, const Options& options) {
  const auto is_url = [](const Input& input) { return !input.text && has_scheme(input.path); };
  const bool has_url = has_scheme(options.output) || std::ranges::any_of(options.inputs, is_url) ||
                       std::ranges::any_of(job.side_files, [](const auto& file) {
                         return !file.second.contents && has_scheme(file.second.path);
                       });
  if (has_url && options.engine == Options::Engine::local) {
    fail(Kind::usage, "only Hadoop can reach a path such as hdfs://...; leave out `engine` local");
  }
  if (options.engine) return options.engine == Options::Engine::hadoop;
  return has_url || has_remote_default_file_system(options.settings);
}

ClusterJob::ClusterJob(const detail::JobSpec& job, const Options& options, Destination* stream)
    : job_(job),
      options_(validate_for_cluster(options)),
      stream_(stream),
      client_(options),
      files_(remote_file_system(client_.rpc(), options.skip_unreadable)) {
  configure();
  check_inputs_are_remote();
  if (stream == nullptr && files_->get_status(options.output)) {
    fail(Kind::output, "output directory {} already exists; remove it or choose another path",
         files_->resolve(options.output));
  }
}

Frame ClusterJob::call(const Frame& request, RpcClient::OnError on_error) {
  return client_.rpc().call(request, on_error);
}

void ClusterJob::configure() {
  if (options_.memory != 0) MemoryBudget(options_.memory, 1);  // Throws if it is too small.
  Frame request = Frame::of("configure", std::filesystem::current_path().string(),
                            std::min<std::uint64_t>((options_.memory + mib - 1) / mib, gib));
  Config settings = options_.settings;
  settings.set("mapreduce.fileoutputcommitter.marksuccessfuljobs",
               options_.mark_success ? "true" : "false");
  for (const auto& [key, value] : settings.all()) {
    if (!is_valid_xml_text(key) || !is_valid_xml_text(value)) continue;
    request.add(key);
    request.add(value);
  }
  Frame reply = call(request, {Kind::usage, "Hadoop cannot use these settings"});
  for (const std::string_view role : {"map", "reduce"}) {
    if (reply.read_number() * mib >= MemoryBudget::min_total_bytes) continue;
    fail(Kind::usage,
         "mapreduce.{}.memory.mb leaves too little memory beside the JVM; set it to 512 or more",
         role);
  }
  has_local_runner_ = reply.read_string() == "local";
}

/// Detects a path with no scheme that exists on this machine but not on Hadoop's default file
/// system.
void ClusterJob::check_inputs_are_remote() {
  for (const Input& input : options_.inputs) {
    if (has_scheme(input.path) || files_->get_status(input.path)) continue;
    if (!local_file_system().get_status(input.path)) continue;
    fail(
        Kind::input,
        "input {} is on this machine, but the cluster has no {}; copy it there with hadoop fs -put",
        input.path, files_->resolve(input.path));
  }
}

void ClusterJob::run(std::span<const InputFile> inputs, const JobState::MessageCallback& on_message,
                     Report& report) {
  const JobPlan plan = make_job_plan(job_, options_, Options::Engine::hadoop);
  const std::size_t shuffle_count = plan.size() - 1;
  // Hadoop's splits are used where each split becomes a part file.
  const std::vector<Split> splits = plan_splits(
      inputs, options_, may_batch_files(job_) && (shuffle_count != 0 || stream_ != nullptr));
  const std::size_t parts =
      shuffle_count == 0 ? splits.size() : *plan[shuffle_count - 1].partition_count;
  const std::size_t stage_count = std::max<std::size_t>(shuffle_count, 1);

  HadoopStage stage{
      .name = escape_control_characters(options_.name.empty() ? "millrace" : options_.name),
      .input = write_map_tasks(splits),
      .input_paths = get_input_paths(),
      .has_local_runner = has_local_runner_};
  for (const Split& split : splits) stage.input_bytes += get_split_size(split);
  if (stream_ == nullptr) stage_output();
  const std::string scratch_directory = upload_job_bundle();
  for (; stage.index < stage_count; ++stage.index) {
    const bool is_output = stage.index + 1 == stage_count && stream_ == nullptr;
    stage.output =
        is_output ? staging_path_ : str_format("{}/stage-{}", scratch_directory, stage.index);
    stage.reducers = plan[stage.index].partition_count.value_or(0);
    run_hadoop_stage(client_.rpc(), stage, options_, report);
    replay_messages(*files_, stage.output, on_message);
    stage.input = stage.output;
  }
  if (stream_ != nullptr) replay_results(*files_, stage.output, parts, *stream_);
}

void ClusterJob::stage_output() {
  staging_path_ =
      call(Frame::of("stage", options_.output), {Kind::output, "cannot create " + options_.output})
          .read_string();
  if (options_.on_warning && !has_scheme(options_.output)) {
    options_.on_warning("the results go to " + files_->resolve(options_.output));
  }
}

/// Returns a directory in the cluster for the job's intermediate files.
std::string ClusterJob::upload_job_bundle() {
  const std::filesystem::path bundle = client_.directory() / "bundle";
  const auto form = stream_ != nullptr ? stream_->form() : detail::Sink::Form::text;
  write_job_bundle(bundle, {job_, options_, form}, *files_);
  return std::string(call(Frame::of("upload", bundle.string()),
                          {Kind::output, "cannot copy the program to Hadoop"})
                         .read_string());
}

/// Returns the path of the local file from which the adapter reads the tasks.
std::string ClusterJob::write_map_tasks(std::span<const Split> splits) {
  const auto locate = [&](const InputFile& file) {
    return read_blocks(
        call(Frame::of("locate", file.path, file.size), {Kind::input, "cannot read " + file.path}));
  };
  Frame tasks;
  for (const MapTask& task : plan_map_tasks(splits, options_, locate)) {
    tasks.add(encode_work(splits, task.splits));
    tasks.add(task.bytes);
    tasks.add(std::vector(task.host.empty() ? 0 : 1, task.host));
  }
  std::string path = client_.directory() / "map-tasks";
  write_file(path, tasks.encoded());
  return path;
}

/// On a secure cluster, tasks need a token for the file system of each.
std::vector<std::string> ClusterJob::get_input_paths() const {
  std::vector<std::string> paths;
  for (const Input& input : options_.inputs) paths.push_back(input.path);
  return paths;
}

void ClusterJob::check_inputs_are_unchanged(std::span<const InputFile> inputs) {
  const std::uint64_t max_single_read =
      std::min(BlockLimits().size, options_.max_split.value_or(UINT64_MAX));
  for (const InputFile& input : inputs) {
    if (input.size < max_single_read) continue;
    const auto status = files_->get_status(input.path);
    if (status && (status->version != input.version || status->size < input.size)) {
      fail(Kind::input, "{} changed while it was read; run again when nothing is changing it",
           input.path);
    }
  }
}

void ClusterJob::discard_output_if_throws(const std::function<void()>& check) {
  try {
    check();
  } catch (...) {
    if (stream_ == nullptr) files_->remove_all(staging_path_);
    throw;
  }
}

void ClusterJob::commit() {
  if (stream_ != nullptr) return;
  call(Frame::of("publish", staging_path_, options_.output),
       {Kind::output, "cannot create " + options_.output});
}

}  // namespace millrace::hadoop
