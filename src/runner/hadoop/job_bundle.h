// The job bundle is the directory that is uploaded with a job, so that nodes need nothing
// installed:
//
//     start             a shell script that runs the program as a task, with its arguments
//     program, loader   the executable, and the dynamic loader that goes with its libraries
//     lib*.so*          every library that it has loaded or may load, the C library among them
//     job               the job and its options
//     side-0, side-1    the side files, in order of their names
#pragma once

#include <filesystem>
#include <optional>

#include "io/file_system.h"
#include "runner/hadoop/serializer.h"

namespace millrace::hadoop {

/// The descriptors on which a task talks to the JVM, separate from the program's standard streams.
inline constexpr int replies_descriptor = 3;
inline constexpr int requests_descriptor = 4;

/// Creates the directory `bundle`. Side files that are named by URL come from `cluster_files`.
void write_job_bundle(const std::filesystem::path& bundle, const SerializedJob& job,
                      FileSystem& cluster_files);

/// Returns the bundle whose `start` script ran this process, if any. Child processes inherit none.
std::optional<std::filesystem::path> find_job_bundle();

SerializedJob read_job_bundle(const std::filesystem::path& bundle);

}  // namespace millrace::hadoop
