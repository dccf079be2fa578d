#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/task/job_state.h"

namespace millrace {

/// The TaskServices of job code that runs on one thread.
class Task final : public detail::TaskServices {
 public:
  explicit Task(JobState& job, std::size_t id = 0) : job_(job) { task_id = id; }

  const Config& config() const override { return job_.options.settings; }
  std::uint64_t& counter(std::string_view name) override { return counters_[std::string(name)]; }
  void send(const detail::TaskMessage& message) override { job_.send(message); }
  void reserve_memory(std::string_view purpose, std::size_t bytes) override {
    job_.reserve_memory(purpose, bytes);
  }
  const SideFile& side_file(std::string_view name) override { return job_.side_file(name); }

  const void* side_data(std::string_view name, const std::type_info& type,
                        const std::function<SideData()>& make) override {
    return job_.side_data(name, type, make);
  }

  /// Returns text such as "on the key 'a'" if a reducer or combiner threw on a key.
  std::optional<std::string> describe_failed_key() const;

  /// Adds this task's counters to the job's. Call it only if the task succeeded.
  void commit() { job_.add_counters(counters_); }

 private:
  JobState& job_;
  Counters counters_;
};

/// For a catch block around job code: rethrows the exception as an Error that starts with
/// `context`, such as "map task 3 failed at a.txt, byte offset 120". Input and output errors, such
/// as a full disk, are rethrown unchanged.
[[noreturn]] void rethrow_with_context(std::string_view context);

}  // namespace millrace
