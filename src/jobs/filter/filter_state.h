#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/task/document_router.h"
#include "engine/task/job_state.h"
#include "jobs/filter/streamed_file.h"

namespace millrace {

/// What the map tasks find out about each input. They write the copies of JSON and CSV themselves,
/// and leave the other files for after the last task.
class FilterState {
 public:
  struct Outcome {
    std::atomic<bool> is_flagged = false;  ///< As a whole: some text outside all ranges is flagged.
    std::atomic<bool> is_streamed = false;
    std::vector<MappedRecord> records;  ///< Those of a file that is not streamed, in any order.
  };

  /// The arguments must outlive this object. It reserves the memory that its routers need.
  FilterState(JobState& job, const FilterDirectories& directories,
              std::span<const InputFile> inputs, const CopyPlan& plan);

  std::unique_ptr<DocumentRouter> make_router();

  /// Call it after the last task.
  Outcome& get_outcome(std::size_t copy_index) { return outcomes_[copy_index]; }

 private:
  class Router;

  std::optional<std::size_t> find_copy(std::uint64_t file_index) const;
  std::shared_ptr<StreamedFile> open_streamed_file(std::size_t copy_index);
  void close_streamed_file(std::size_t copy_index);
  void store_records(std::size_t copy_index, std::span<const MappedRecord> records);

  JobState& job_;
  FilterDirectories directories_;
  std::span<const InputFile> inputs_;
  std::span<const PlannedCopy> copies_;
  std::vector<Outcome> outcomes_;
  std::size_t max_buffered_bytes_ = 0;

  std::mutex mutex_;
  std::map<std::size_t, std::shared_ptr<StreamedFile>> streamed_files_;
};

/// Returns the name of a pipe or of standard input for the PipeRecorder, or else nothing.
std::optional<std::string> get_pipe_name(const InputFile& file);

}  // namespace millrace
