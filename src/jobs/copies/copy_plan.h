// The paths and permissions of the copies that `mask`, `write_clean` and `write_flagged` write.
#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "engine/task/job_state.h"
#include "io/output_transaction.h"

namespace millrace {

/// Whether `file` is a regular file, however it is read.
bool is_stored_file(const InputFile& file);

struct PlannedCopy {
  const InputFile* original;
  std::string relative_path;
};

struct CopyPlan {
  /// The deepest directory that contains every regular file. Empty if there is none.
  std::string base_directory;

  std::vector<PlannedCopy> copies;  ///< In input order. A file that is listed twice has one.
};

/// Throws if two different inputs would get the same path.
CopyPlan plan_copies(const JobState& job, std::span<const InputFile> inputs);

/// A staged directory whose files and subdirectories are no more readable than their originals.
class CopyDirectory {
 public:
  CopyDirectory(OutputTransaction& transaction, const std::string& path)
      : path_(path), staged_(transaction.add_directory(path)) {}

  /// Call it before `create`.
  void set_base_directory(const std::string& base_directory);

  /// Thread-safe.
  std::unique_ptr<File> create(const PlannedCopy& copy);

 private:
  std::string path_;
  StagedOutput& staged_;
  std::string base_directory_;
  std::mutex mutex_;
  std::set<std::string> subdirectories_;
};

}  // namespace millrace
