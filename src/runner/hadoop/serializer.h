// Serialization of a job and its map tasks, for another process that loads the same code.
#pragma once

#include <cstddef>
#include <deque>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <millrace/detail/job_spec.h>
#include <millrace/options.h>

#include "engine/input/splits.h"

namespace millrace::hadoop {

/// A job as its tasks receive it. They do not rebuild it from the command line, since that can
/// depend on files and a terminal that the nodes do not have.
struct SerializedJob {
  detail::JobSpec spec;
  Options options;
  detail::Sink::Form form = detail::Sink::Form::text;  ///< Of the results.
};

std::string encode_job(SerializedJob job);
SerializedJob decode_job(std::string encoded);

/// Returns `LoadedObject::build` of each object that contains code of `job`.
std::set<std::uint64_t> get_code_builds(detail::JobSpec job);

/// The splits that one map task reads.
struct MapWork {
  std::deque<InputFile> files;
  std::vector<Split> splits;               ///< They point into `files`.
  std::vector<std::size_t> split_indexes;  ///< Each split's index in the job.
};

std::string encode_work(std::span<const Split> all_splits,
                        std::span<const std::size_t> split_indexes);
MapWork decode_work(std::string encoded);

}  // namespace millrace::hadoop
