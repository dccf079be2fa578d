#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <millrace/buffer.h>
#include <millrace/detail/job_spec.h>
#include <millrace/options.h>

#include "io/output_transaction.h"

namespace millrace {

/// Receives a job's results, as numbered parts.
class Destination {
 public:
  virtual ~Destination() = default;

  virtual detail::Sink::Form form() const { return detail::Sink::Form::text; }

  /// If true, threads may write different parts concurrently. If false, parts are written in order.
  virtual bool has_separate_parts() const { return false; }

  /// Transforms a chunk, for example by compressing it, before it is reordered. Thread-safe.
  virtual void prepare(Buffer& /*chunk*/) const {}

  /// `bytes` are whole lines or whole pairs, as `prepare` returned them.
  virtual void write(std::size_t part, std::string_view bytes) = 0;

  /// Called once for every part, even one that had no write.
  virtual void end_part(std::size_t /*part*/) {}

  /// Called after the last part. The run's OutputTransaction then commits any files.
  virtual void finish() {}
};

/// Part files in the directory `options.output`, which joins `transaction`.
std::unique_ptr<Destination> open_output_directory(OutputTransaction& transaction,
                                                   const detail::JobSpec& job,
                                                   const OutputOptions& options);

using CreateFile = std::function<std::unique_ptr<File>(const std::string& name)>;

/// Only the part files, for a task whose directory Hadoop commits.
std::unique_ptr<Destination> open_part_files(CreateFile create, const detail::JobSpec& job,
                                             const OutputOptions& options);

std::unique_ptr<Destination> open_standard_output(FileSystem& files, const detail::JobSpec& job,
                                                  const Options& options);

std::unique_ptr<Destination> open_pair_destination(std::function<void(std::string_view)> on_pairs,
                                                   const ExecutionOptions& options);

}  // namespace millrace
