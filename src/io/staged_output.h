#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_system.h"

namespace millrace {

/// Whether `name` is that of a staged output's lock, staging path or backup.
bool is_staging_name(std::string_view name);

/// One directory or file of an OutputTransaction. Until the commit it is a hidden sibling of its
/// target, `.NAME.millrace-staging`, guarded by the lock file `.NAME.millrace-lock`. The next
/// holder of the lock removes whatever a killed process left.
class StagedOutput {
 public:
  /// `mutex` is the transaction's. It orders file creation against an abort.
  StagedOutput(CommitFileSystem& files, const std::string& target, std::mutex& mutex,
               std::stop_token stop);

  /// Creates a file at the relative path `name` of a staged directory. End it with `close`.
  /// Thread-safe.
  std::unique_ptr<File> create(const std::string& name,
                               std::optional<FilePermissions> permissions = {});

  /// Creates the subdirectory `name` of a staged local directory, with exactly `permissions`. An
  /// empty `name` sets those of the directory itself. Thread-safe.
  void create_directory(const std::string& name, FilePermissions permissions);

  /// Writes all of a staged file. It keeps the permissions of a file that it replaces.
  void write(std::string_view bytes);

 private:
  friend class OutputTransaction;

  // All but `sync` require the mutex.
  void stage_directory();
  void stage_file(const std::optional<FileStatus>& replaced);
  void sync();
  void publish();
  void roll_back();
  void release();

  void acquire_lock();
  void make_directories(const std::string& path, std::vector<std::string>& created);
  std::unique_ptr<File> create_at(const std::string& path,
                                  std::optional<FilePermissions> permissions);
  [[noreturn]] void fail_as_existing() const;

  CommitFileSystem& files_;
  std::mutex& mutex_;
  std::stop_token stop_;
  std::string display_name_;
  std::string target_;
  std::string staging_path_;
  std::string lock_path_;
  std::string backup_path_;  ///< Holds the replaced file during the commit.
  bool is_directory_ = false;
  std::optional<FileStatus> replaced_;

  std::unique_ptr<File> lock_;
  bool has_backup_ = false;
  bool is_published_ = false;
  std::vector<std::string> created_parents_;
  std::vector<std::string> unsynced_paths_;  ///< It stops growing once a full sync is faster.
};

}  // namespace millrace
