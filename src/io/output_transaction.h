#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "io/file_system.h"
#include "io/staged_output.h"

namespace millrace {

/// All the directories and files that one run writes. They appear together on `commit`, or not at
/// all. Destroying an uncommitted transaction aborts it.
class OutputTransaction {
 public:
  /// A request on `stop` aborts the transaction before it returns, or waits for a commit that has
  /// started. The process may then exit without joining its threads.
  OutputTransaction(CommitFileSystem& files, const std::stop_token& stop);
  ~OutputTransaction() { release_outputs(); }

  OutputTransaction(const OutputTransaction&) = delete;
  OutputTransaction& operator=(const OutputTransaction&) = delete;

  /// Fails if `path` exists, overlaps another output, or is being written by another run.
  StagedOutput& add_directory(const std::string& path);

  /// The same for a file in an existing directory. `replaced` is the status of the file at `path`,
  /// if the caller has checked that it may be replaced.
  StagedOutput& add_file(const std::string& path, const std::optional<FileStatus>& replaced);

  /// The outputs' absolute paths.
  std::vector<std::string> get_paths() const;

  /// Makes the staged files durable. Call it once every file is closed, and before `commit`.
  void sync();

  /// Renames every output, then calls `last_step`, which commits an output elsewhere, such as on a
  /// cluster. If that or a rename fails, the earlier renames are rolled back.
  void commit(const std::function<void()>& last_step = {});

 private:
  StagedOutput& add_output(const std::string& path);
  void release_outputs() noexcept;

  CommitFileSystem& files_;
  std::stop_token stop_;
  std::mutex mutex_;
  std::deque<StagedOutput> outputs_;
  std::stop_callback<std::function<void()>> abort_on_stop_;
};

}  // namespace millrace
