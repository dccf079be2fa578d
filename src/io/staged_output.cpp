#include "io/staged_output.h"

#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "base/workers.h"
#include "io/local_permissions.h"

namespace millrace {
namespace {

constexpr std::string_view staging_suffix = ".millrace-staging";
constexpr std::string_view lock_suffix = ".millrace-lock";
constexpr std::string_view backup_suffix = ".millrace-backup";

/// Each sync waits for the disk. Past this many paths, one sync of the file system is faster.
constexpr std::size_t max_individual_syncs = 64;

std::string get_parent(const std::string& absolute_path) {
  return absolute_path.substr(0, std::max<std::size_t>(absolute_path.rfind('/'), 1));
}

std::string get_hidden_sibling(const std::string& path, std::string_view suffix) {
  const std::size_t name_offset = path.rfind('/') + 1;
  return str_format("{}.{}{}", path.substr(0, name_offset), path.substr(name_offset), suffix);
}

}  // namespace

bool is_staging_name(std::string_view name) {
  return name.starts_with('.') && (name.ends_with(staging_suffix) || name.ends_with(lock_suffix) ||
                                   name.ends_with(backup_suffix));
}

StagedOutput::StagedOutput(CommitFileSystem& files, const std::string& target, std::mutex& mutex,
                           std::stop_token stop)
    : files_(files),
      mutex_(mutex),
      stop_(std::move(stop)),
      display_name_(target),
      target_(files.resolve(target)),
      staging_path_(get_hidden_sibling(target_, staging_suffix)),
      lock_path_(get_hidden_sibling(target_, lock_suffix)),
      backup_path_(get_hidden_sibling(target_, backup_suffix)) {}

void StagedOutput::stage_directory() {
  is_directory_ = true;
  if (files_.get_status(target_)) fail_as_existing();
  make_directories(get_parent(target_), created_parents_);
  acquire_lock();
  if (!files_.make_directory(staging_path_)) {
    fail(Error::Kind::output, "another process created {}; remove it", staging_path_);
  }
}

void StagedOutput::stage_file(const std::optional<FileStatus>& replaced) {
  replaced_ = replaced;
  acquire_lock();
}

void StagedOutput::acquire_lock() {
  try {
    lock_ = files_.try_lock(lock_path_);
  } catch (const Error& error) {
    fail(error.kind(), "cannot write {}: {}", display_name_, error.what());
  }
  if (!lock_) {
    fail(Error::Kind::output, "another run is writing {}; wait for it or choose another path",
         display_name_);
  }
  // A leftover is never reused: its owner and permissions would become those of the output.
  files_.remove_all(staging_path_);
}

void StagedOutput::make_directories(const std::string& path, std::vector<std::string>& created) {
  if (files_.get_status(path)) return;
  make_directories(get_parent(path), created);
  if (files_.make_directory(path)) created.push_back(path);
}

std::unique_ptr<File> StagedOutput::create(const std::string& name,
                                           std::optional<FilePermissions> permissions) {
  return create_at(staging_path_ + "/" + name, permissions);
}

void StagedOutput::create_directory(const std::string& name, FilePermissions permissions) {
  const std::string path = name.empty() ? staging_path_ : staging_path_ + "/" + name;
  const std::lock_guard guard(mutex_);
  check_stop(stop_);
  make_directories(path, unsynced_paths_);
  set_directory_permissions(path, permissions);
}

void StagedOutput::write(std::string_view bytes) {
  const auto file =
      create_at(staging_path_, replaced_ ? std::optional(replaced_->permissions) : std::nullopt);
  file->write(bytes);
  file->close();
}

std::unique_ptr<File> StagedOutput::create_at(const std::string& path,
                                              std::optional<FilePermissions> permissions) {
  const std::lock_guard guard(mutex_);
  check_stop(stop_);
  if (is_directory_ && get_parent(path) != staging_path_) {
    make_directories(get_parent(path), unsynced_paths_);
  }
  if (unsynced_paths_.size() <= max_individual_syncs) unsynced_paths_.push_back(path);
  return permissions ? files_.create_with_permissions(path, *permissions) : files_.create(path);
}

void StagedOutput::sync() {
  if (unsynced_paths_.size() > max_individual_syncs) return files_.sync_disk(staging_path_);
  for (const std::string& path : unsynced_paths_) files_.sync(path);
  if (is_directory_) files_.sync(staging_path_);
}

void StagedOutput::publish() {
  for (const std::string& directory : created_parents_) files_.sync(get_parent(directory));
  // Only the file that the caller has checked may be replaced.
  if (const auto status = replaced_ ? files_.get_status(target_) : std::nullopt;
      status && status->identity == replaced_->identity) {
    files_.remove_all(backup_path_);
    has_backup_ = files_.rename_to_new(target_, backup_path_);
  }
  is_published_ = files_.rename_to_new(staging_path_, target_);
  if (!is_published_) fail_as_existing();
  files_.sync(get_parent(target_));
}

void StagedOutput::roll_back() {
  if (is_published_) is_published_ = !files_.rename_to_new(target_, staging_path_);
  if (has_backup_) has_backup_ = !files_.rename_to_new(backup_path_, target_);
}

void StagedOutput::release() {
  if (const auto lock = std::move(lock_)) {
    if (!is_published_) files_.remove_all(staging_path_);
    if (is_published_ && !is_directory_) files_.remove_all(backup_path_);
    files_.remove_all(lock_path_);
  }
  for (; !is_published_ && !created_parents_.empty(); created_parents_.pop_back()) {
    files_.remove_if_empty(created_parents_.back());
  }
}

void StagedOutput::fail_as_existing() const {
  fail(Error::Kind::output, "output {} {} already exists; remove it or choose another path",
       is_directory_ ? "directory" : "file", display_name_);
}

}  // namespace millrace
