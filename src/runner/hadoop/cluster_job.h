#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <millrace/detail/job_spec.h>
#include <millrace/options.h>
#include <millrace/report.h>

#include "engine/input/splits.h"
#include "engine/output/destination.h"
#include "engine/task/job_state.h"
#include "runner/hadoop/client.h"

namespace millrace::hadoop {

/// Whether the options ask for Hadoop, by name or by a URL among the paths.
bool should_use_hadoop(const detail::JobSpec& job, const Options& options);

/// A job that runs on Hadoop. Destroying it before `commit` kills it and removes its files.
class ClusterJob {
 public:
  /// Fails on options that a cluster does not support, and on an existing output directory. The
  /// results go to `stream` if it is not null, else to `options.output`. All arguments must outlive
  /// this.
  ClusterJob(const detail::JobSpec& job, const Options& options, Destination* stream);

  /// The cluster's file systems.
  FileSystem& files() { return *files_; }

  /// Runs the job to its end. Fills in the report's counters, times and tracking URL.
  void run(std::span<const InputFile> inputs, const JobState::MessageCallback& on_message,
           Report& report);

  /// Fails if an input was replaced since it was listed, as tasks may have read two versions.
  void check_inputs_are_unchanged(std::span<const InputFile> inputs);

  /// Calls `check`. An output that it rejects must not be kept as finished.
  void discard_output_if_throws(const std::function<void()>& check);

  void commit();

  /// See `Client::disconnect`.
  std::string disconnect() { return client_.disconnect(); }

 private:
  void configure();
  void check_inputs_are_remote();
  void stage_output();
  std::string upload_job_bundle();
  std::string write_map_tasks(std::span<const Split> splits);
  std::vector<std::string> get_input_paths() const;
  Frame call(const Frame& request, RpcClient::OnError on_error);

  const detail::JobSpec& job_;
  const Options& options_;
  Destination* stream_;
  Client client_;
  std::unique_ptr<FileSystem> files_;
  bool has_local_runner_ = false;
  std::string staging_path_;
};

}  // namespace millrace::hadoop
