#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include <millrace/config.h>
#include <millrace/input_options.h>
#include <millrace/report.h>

namespace millrace {

struct Progress {
  enum class Phase { map, sort, reduce };

  Phase phase = Phase::map;
  std::uint64_t bytes_done = 0;
  std::uint64_t bytes_total = 0;  ///< 0 if unknown, as for a pipe.
};

/// Where a job writes, and how.
struct OutputOptions {
  std::string output;  ///< A directory to create. If empty, results go to standard output.
  std::optional<unsigned> reducers;
  std::string separator = "\t";
  std::string part_name = "part";
  std::string compression;  ///< Of part files: gzip, deflate, bzip2, zstd or xz.
  bool mark_success = true;
  bool escape_controls = false;  ///< Makes standard output safe for a terminal.
  std::string mask;      ///< A directory to create, for copies of the inputs. See `Job::masking`.
  bool replace = false;  ///< Whether `mask` writes a term's replacement, if it has one, for stars.

  /// Directories to create, for the documents without and with a call of `flag_document`.
  std::string write_clean;
  std::string write_flagged;
};

/// Where a job runs, with which resources, and how the caller observes it.
struct ExecutionOptions {
  enum class Engine { local, hadoop };

  std::string name;  ///< Replaces the job's name.
  Config settings;   ///< Override the job's settings. Hadoop's keys set the matching options.

  unsigned threads = 0;      ///< 0: the CPUs that the process may use.
  std::uint64_t memory = 0;  ///< 0: half of the memory that the process may use.
  std::string temp_dir;      ///< If empty, $TMPDIR or /tmp.

  std::optional<Engine> engine;  ///< If unset, Hadoop when a path is a URL such as hdfs://host/in.
  std::string hadoop_classpath;  ///< If empty, what `hadoop classpath` prints.

  /// A stop request removes uncommitted output before it returns, and the job then fails.
  std::stop_token stop;

  /// Called about ten times a second, on the thread that called `run`.
  std::function<void(const Progress&)> on_progress;

  /// These receive warnings, and what tasks pass to `note`: one call at a time, from any thread.
  std::function<void(std::string_view)> on_warning;
  std::function<void(std::string_view)> on_note;

  /// The receivers of accumulators, by name. `Accumulator::merge_into` adds one.
  std::map<std::string, std::function<void(std::string_view)>, std::less<>> accumulators;

  /// Called once, from any thread, before the first result goes to standard output or a callback.
  std::function<void()> on_output;

  /// Called with the final counters, before any output is committed. An exception fails the job.
  std::function<void(const Report&)> pre_commit_check;

  /// Called once the outputs are committed. A stop request has no effect on them after that.
  std::function<void()> on_commit;
};

/// All options of a job. docs/command-line.md describes the matching flags.
struct Options : InputOptions, OutputOptions, ExecutionOptions {};

}  // namespace millrace
