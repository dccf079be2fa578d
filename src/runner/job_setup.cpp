#include "runner/job_setup.h"

#include <cstdlib>
#include <string>

#include "base/messages.h"
#include "engine/input/input_setup.h"
#include "engine/output/part_file.h"
#include "io/compression/compression.h"
#include "runner/hadoop_keys.h"

namespace millrace {
namespace {

void apply_defaults(const detail::JobSpec& job, Options& options) {
  for (const auto& [key, value] : job.settings.all()) {
    if (!options.settings.find(key)) options.settings.set(key, value);
  }
  apply_hadoop_keys(options);
  if (options.name.empty()) options.name = job.name;
  if (options.temp_dir.empty()) {
    const char* const directory = std::getenv("TMPDIR");
    options.temp_dir = directory != nullptr && *directory != '\0' ? directory : "/tmp";
  }
}

void resolve_reducer_count(detail::JobSpec& job, const Options& options, bool has_callback) {
  detail::Stage& last = job.stages.back();
  if (options.reducers && last.reducers && options.reducers != last.reducers) {
    fail(Error::Kind::usage, "this job sets its own number of reducers, {}; leave out `reducers`",
         *last.reducers);
  }
  if (options.reducers == 0 || last.reducers == 0) {
    if (last.reducer && (has_callback || job.stages.size() > 1)) {
      fail(Error::Kind::usage,
           "`reducers` is 0, but a job with a chain or a result callback requires at least 1");
    }
    last.reducer.reset();
  }
  for (const detail::Stage& stage : job.stages) {
    const unsigned count = stage.reducers.value_or(options.reducers.value_or(1));
    if (stage.reducer && (count == 0 || count > max_reducer_count)) {
      fail(Error::Kind::usage, "a job has from 1 to {} reducers, not {}", max_reducer_count, count);
    }
  }
}

void validate_options(const detail::JobSpec& job, const Options& options, bool has_callback) {
  const auto& mappers = job.stages.front().mappers;
  if (mappers.front().takes_pairs) {
    fail(Error::Kind::usage,
         "the job's first mapper takes a key and a value, so it must follow another job with "
         "then(); to read text, declare map(Line, Context&) or map(offset, Line, Context&)");
  }
  if (mappers.size() > 1 && options.inputs.size() != mappers.size()) {
    fail(Error::Kind::usage, "this job takes {} inputs, one for each of its mappers, not {}",
         mappers.size(), options.inputs.size());
  }
  if (has_callback && !options.output.empty()) {
    fail(Error::Kind::usage, "results go to a callback or to the directory {}, not to both",
         options.output);
  }
  check_input_options(options);
  if (!options.compression.empty()) {
    Compression::from_name(options.compression, "`compress`");
    if (options.output.empty())
      fail(Error::Kind::usage,
           "only part files are compressed; add `output`, or pipe the results to a compressor");
  }
  if (options.part_name.empty() || options.part_name.find('/') != std::string::npos) {
    fail(Error::Kind::usage, "'{}' cannot start the name of a part file", options.part_name);
  }
}

/// Checked in advance, since the first spill may come minutes into the job.
void validate_temp_dir(FileSystem& files, const std::string& directory) {
  const auto status = files.get_status(directory);
  if (!status || status->type != FileStatus::Type::directory) {
    fail(Error::Kind::usage, "`temp_dir` {} is not a directory", directory);
  }
}

}  // namespace

void prepare_job(FileSystem& files, detail::JobSpec& job, Options& options, bool has_callback) {
  if (!options.temp_dir.empty()) validate_temp_dir(files, options.temp_dir);
  apply_defaults(job, options);
  resolve_reducer_count(job, options, has_callback);
  validate_options(job, options, has_callback);
}

}  // namespace millrace
