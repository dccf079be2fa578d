#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "io/file_system.h"

namespace millrace {

/// A FileSystem on which chosen pipes can be opened again. What is read from them is stored in a
/// temporary file, which each later `open` replays before it continues with the pipe.
class PipeRecorder final : public FileSystem {
 public:
  /// Stands for standard input as a `path` of `record` and `discard`.
  static constexpr const char* standard_input = "-";

  PipeRecorder(FileSystem& files, std::string temp_dir)
      : files_(files), temp_dir_(std::move(temp_dir)) {}

  /// Call it before any file is opened.
  void record(const std::string& path);

  /// Deletes the recording of `path`, which must not be opened again.
  void discard(const std::string& path);

  std::unique_ptr<File> open(const std::string& path) override;
  std::unique_ptr<File> open_standard_input() override;

  bool is_hadoop() const override { return files_.is_hadoop(); }
  std::optional<FileStatus> get_status(const std::string& path) override {
    return files_.get_status(path);
  }
  std::optional<FileStatus> get_standard_output_status() override {
    return files_.get_standard_output_status();
  }
  std::vector<DirectoryEntry> list_directory(const std::string& directory,
                                             const ListingOptions& listing) override {
    return files_.list_directory(directory, listing);
  }
  std::vector<std::string> glob(const std::string& pattern, const GlobOptions& options) override {
    return files_.glob(pattern, options);
  }
  std::string resolve(const std::string& path) override { return files_.resolve(path); }
  std::unique_ptr<File> open_standard_output() override { return files_.open_standard_output(); }
  std::unique_ptr<File> create(const std::string& path) override { return files_.create(path); }
  std::unique_ptr<File> create_temporary(const std::string& directory) override {
    return files_.create_temporary(directory);
  }
  void remove_all(const std::string& path) override { files_.remove_all(path); }

 private:
  struct Recording;
  class RecordedFile;

  FileSystem& files_;
  std::string temp_dir_;
  std::map<std::string, std::shared_ptr<Recording>> recordings_;
};

}  // namespace millrace
