#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include <millrace/error.h>

#include "io/file_system.h"

namespace millrace::test {

/// The real file system, except at its Nth operation.
class FaultyFileSystem final : public CommitFileSystem {
 public:
  enum class Fault {
    fail_once,     ///< That operation fails.
    corrupt_read,  ///< If it reads a spill file, one bit is wrong.
    power_loss,    ///< It and all later ones fail; `lose_unsynced` then does the rest.
  };

  FaultyFileSystem(Fault fault, std::size_t fault_index)
      : fault_(fault), fault_index_(fault_index) {}

  bool has_injected_fault() const { return operation_count_ > fault_index_; }

  /// Empties files that were never synced, and removes those whose directory was not synced since.
  /// An unsynced rename may or may not have reached the disk.
  void lose_unsynced(bool renames_survive) {
    for (const auto& path : unsynced_files_)
      std::filesystem::resize_file(get_renamed_path(path), 0);
    for (const auto& path : unsynced_names_) std::filesystem::remove(get_renamed_path(path));
    if (!rename_synced_ && !renames_survive) std::filesystem::rename(renamed_to_, renamed_from_);
  }

  std::optional<FileStatus> get_status(const std::string& path) override {
    return begin_operation().get_status(path);
  }
  std::vector<DirectoryEntry> list_directory(const std::string& path,
                                             const ListingOptions& listing) override {
    return begin_operation().list_directory(path, listing);
  }
  std::vector<std::string> glob(const std::string& pattern, const GlobOptions& options) override {
    return begin_operation().glob(pattern, options);
  }
  std::string resolve(const std::string& path) override { return begin_operation().resolve(path); }
  std::unique_ptr<File> open(const std::string& path) override {
    return wrap(begin_operation().open(path), path);
  }
  std::unique_ptr<File> open_standard_input() override {
    return begin_operation().open_standard_input();
  }
  std::unique_ptr<File> open_standard_output() override {
    return begin_operation().open_standard_output();
  }
  bool make_directory(const std::string& path) override {
    return begin_operation().make_directory(path);
  }
  std::unique_ptr<File> try_lock(const std::string& path) override {
    return begin_operation().try_lock(path);
  }
  void remove_all(const std::string& path) override { begin_operation().remove_all(path); }
  void remove_if_empty(const std::string& path) override {
    begin_operation().remove_if_empty(path);
  }

  std::unique_ptr<File> create(const std::string& path) override {
    auto file = wrap(begin_operation().create(path), path);
    const std::lock_guard lock(mutex_);
    unsynced_files_.insert(path);
    unsynced_names_.insert(path);
    return file;
  }

  std::unique_ptr<File> create_with_permissions(const std::string& path,
                                                FilePermissions /*permissions*/) override {
    return create(path);
  }

  std::unique_ptr<File> create_temporary(const std::string& directory) override {
    return wrap(begin_operation().create_temporary(directory), "");
  }

  void sync(const std::string& synced) override {
    begin_operation();
    const auto is_inside = [&](const std::filesystem::path& path) {
      return path.parent_path() == synced;
    };
    unsynced_files_.erase(synced);
    std::erase_if(unsynced_names_, is_inside);
    if (is_inside(renamed_to_)) rename_synced_ = true;
  }

  void sync_disk(const std::string& /*directory*/) override {
    begin_operation();
    unsynced_files_.clear();
    unsynced_names_.clear();
  }

  bool rename_to_new(const std::string& from, const std::string& to) override {
    if (!begin_operation().rename_to_new(from, to)) return false;
    renamed_from_ = from;
    renamed_to_ = to;
    rename_synced_ = false;
    return true;
  }

 private:
  class FaultyFile final : public File {
   public:
    FaultyFile(FaultyFileSystem& files, std::unique_ptr<File> file, std::string path)
        : files_(files), file_(std::move(file)), path_(std::move(path)) {}

    std::size_t read(char* buffer, std::size_t size, const std::stop_token& stop) override {
      return begin_operation().read(buffer, size, stop);
    }

    std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t size) override {
      const bool should_corrupt = files_.count_operation();
      const std::size_t count = file_->read_at(offset, buffer, size);
      if (should_corrupt && path_.empty()) buffer[offset % count] ^= 1;
      return count;
    }

    void write(std::string_view bytes) override { begin_operation().write(bytes); }
    void write_at(std::uint64_t offset, std::string_view bytes) override {
      begin_operation().write_at(offset, bytes);
    }
    void discard_at(std::uint64_t offset, std::uint64_t size) override {
      file_->discard_at(offset, size);
    }

    void close() override { begin_operation().close(); }

   private:
    File& begin_operation() {
      files_.count_operation();
      return *file_;
    }

    FaultyFileSystem& files_;
    std::unique_ptr<File> file_;
    std::string path_;
  };

  /// Throws if this operation must fail. Returns whether its data must be corrupted.
  bool count_operation() {
    const std::lock_guard lock(mutex_);
    const std::size_t index = operation_count_++;
    if (index < fault_index_ || (index > fault_index_ && fault_ != Fault::power_loss)) return false;
    if (fault_ == Fault::corrupt_read) return true;
    throw Error(Error::Kind::output, "injected fault");
  }

  CommitFileSystem& begin_operation() {
    count_operation();
    return local_file_system();
  }

  std::unique_ptr<File> wrap(std::unique_ptr<File> file, const std::string& path) {
    return std::make_unique<FaultyFile>(*this, std::move(file), path);
  }

  std::string get_renamed_path(const std::string& path) const {
    return renamed_to_.empty() ? path : renamed_to_ + path.substr(renamed_from_.size());
  }

  Fault fault_;
  std::size_t fault_index_;
  std::mutex mutex_;
  std::size_t operation_count_ = 0;
  std::set<std::string> unsynced_files_;
  std::set<std::string> unsynced_names_;
  std::string renamed_from_;
  std::string renamed_to_;
  bool rename_synced_ = true;
};

}  // namespace millrace::test
