#pragma once

#include <memory>
#include <span>

#include <millrace/options.h>
#include <millrace/report.h>

#include "engine/input/input_file.h"
#include "engine/task/job_state.h"
#include "io/output_transaction.h"

namespace millrace {

/// What a `detail::SideOutputFactory` gets, before the inputs are listed. The referenced objects
/// outlive the side output.
struct SideOutputContext {
  const Options& options;
  FileSystem& files;  ///< Of this machine.
  OutputTransaction&
      transaction;  ///< The factory adds its paths, which are then not read as input.
  JobState* job;    ///< Null if the job runs on a cluster.
};

/// A file or directory that a job writes beside its results, and that is committed with them.
class SideOutput {
 public:
  virtual ~SideOutput() = default;

  /// Called before the first task. `inputs` are valid until `write` returns.
  virtual void check_inputs(std::span<const InputFile> /*inputs*/) {}

  /// Called after the last task and `Options::pre_commit_check`, with the final counters.
  virtual void write(const Report& report) = 0;
};

/// The SideOutputFactory that every job has, for `Options::write_clean` and `write_flagged`. It is
/// defined in jobs/filter/.
std::unique_ptr<SideOutput> open_filtered_copies(const SideOutputContext& context);

}  // namespace millrace
