#include "runner/hadoop/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "base/messages.h"
#include "runner/hadoop/cluster_task.h"
#include "runner/hadoop/job_bundle.h"
#include "runner/hadoop/remote_file_system.h"
#include "runner/hadoop/spool.h"

namespace millrace::hadoop {
namespace {

/// Hadoop's own counter samples running processes, and so misses most of a short one.
constexpr std::string_view cpu_counter = "CPU time outside the JVM (ms)";

std::uint64_t get_cpu_milliseconds() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
         (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
}

std::unique_ptr<Destination> open_results(FileSystem& files, const SerializedJob& job) {
  if (job.options.output.empty()) return spool_results(files, job.form);
  return open_part_files([&files](const std::string& name) { return files.create(name); }, job.spec,
                         job.options);
}

void run_task(RpcClient& rpc, const std::filesystem::path& bundle) {
  const Assignment assignment(rpc.call(Frame::of("task"), adapter_failed));
  const auto files = remote_file_system(rpc);
  SerializedJob serialized = read_job_bundle(bundle);
  Options& options = serialized.options;
  options.threads = 1;
  options.temp_dir = assignment.temp_dir;
  if (options.memory == 0 || options.memory > assignment.memory) options.memory = assignment.memory;

  std::optional<SpoolWriter> messages;
  const std::string task = str_format("{}{}", assignment.is_map ? 'm' : 'r', assignment.task_id);
  JobState job(serialized.spec, options, *files, [&](const detail::TaskMessage& message) {
    if (!messages) messages.emplace(create_message_spool(*files, task));
    write_message(*messages, message);
  });

  run_cluster_task(rpc, assignment, job, *open_results(*files, serialized));
  if (messages) messages->close();

  Frame done = Frame::of("done", cpu_counter, get_cpu_milliseconds());
  for (const auto& [name, value] : job.get_counters()) {
    done.add(name);
    done.add(value);
  }
  rpc.call(done, adapter_failed);
}

/// Returns the exit status.
int run_and_report(const std::filesystem::path& bundle) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // Stalled job code must not outlive the JVM.
  for (const int descriptor : {replies_descriptor, requests_descriptor}) {
    ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    ::fcntl(descriptor, F_SETPIPE_SZ, mib);  // One transfer fits without blocking.
  }
  RpcClient rpc(replies_descriptor, requests_descriptor, {},
                [] { return "the task's JVM has exited"; });
  try {
    run_task(rpc, bundle);
    return 0;
  } catch (const std::exception& exception) {
    std::fprintf(stderr, "%s\n", exception.what());
    const auto* const error = dynamic_cast<const Error*>(&exception);
    const Error::Kind kind = error != nullptr ? error->kind() : Error::Kind::job_code;
    rpc.call(Frame::of("fail", exception.what(), static_cast<int>(kind)), adapter_failed);
    return 2;
  }
}

}  // namespace

void run_if_task() {
  const auto bundle = find_job_bundle();
  if (!bundle) return;
  int status = 2;
  try {
    status = run_and_report(*bundle);
  } catch (const Error&) {  // The JVM has exited, so the error cannot be reported.
  }
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace millrace::hadoop
