#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>

#include <millrace/detail/job_spec.h>
#include <millrace/options.h>
#include <millrace/report.h>

#include "base/memory_budget.h"
#include "engine/input/input_setup.h"
#include "engine/shuffle/run_store.h"
#include "engine/task/document_router.h"
#include "io/file_system.h"
#include "io/pipe_recorder.h"

namespace millrace {

/// The state that the tasks of one job share within a process. Thread-safe.
class JobState {
 public:
  using SideData = detail::TaskServices::SideData;

  using MessageCallback = std::function<void(const detail::TaskMessage&)>;

  /// Reads the side files from `file_system`. `job_options` has its defaults filled in.
  /// `on_message` gets one call at a time.
  JobState(const detail::JobSpec& job_spec, const Options& job_options, FileSystem& file_system,
           MessageCallback on_message = {});

  const SideFile& side_file(std::string_view name) const;
  const void* side_data(std::string_view name, std::type_index type,
                        const std::function<SideData()>& make);

  void send(const detail::TaskMessage& message);
  void reserve_memory(std::string_view purpose, std::size_t bytes);
  void add_counters(const Counters& counters);
  Counters get_counters();

  bool is_first(const detail::Stage& stage) const { return &stage == &spec.stages.front(); }
  bool is_last(const detail::Stage& stage) const { return &stage == &spec.stages.back(); }

  const detail::JobSpec& spec;
  const Options& options;
  FileSystem& files;
  PipeRecorder pipes;  ///< Wraps `files` for `input`.
  InputSetup input;
  MemoryBudget budget;
  RunStore runs;
  std::atomic<std::uint64_t> bytes_read = 0;  ///< For progress reports.

  /// A side output may set it before the first task. Each task that maps the input calls it.
  std::function<std::unique_ptr<DocumentRouter>()> make_document_router;

 private:
  std::string read_side_file(const std::string& path);

  std::map<std::string, std::shared_ptr<const SideFile>, std::less<>> side_files_;

  std::recursive_mutex side_data_mutex_;  ///< Building one side data object may build another.
  std::map<std::pair<std::string, std::type_index>, SideData> side_data_;

  std::mutex reservations_mutex_;
  std::map<std::string, std::size_t> reservations_;  ///< Bytes by purpose.

  std::mutex messages_mutex_;
  MessageCallback on_message_;

  std::mutex counters_mutex_;
  Counters counters_;
};

}  // namespace millrace
