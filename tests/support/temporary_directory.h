#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <string_view>

namespace millrace::test {

/// File contents by name.
using Files = std::map<std::string, std::string>;

/// A temporary directory for one test.
class TemporaryDirectory {
 public:
  TemporaryDirectory() : root_(std::filesystem::temp_directory_path() / "millrace-test-XXXXXX") {
    root_ = std::filesystem::canonical(::mkdtemp(root_.data()));
  }

  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  std::string path(const std::string& name = "") const { return root_ + "/" + name; }

  std::string write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  /// Returns the files in `directory`. A subdirectory appears as "name/" with no contents.
  Files read(const std::string& directory = "") const {
    Files files;
    for (const auto& entry : std::filesystem::directory_iterator(path(directory))) {
      std::ostringstream bytes;
      if (!entry.is_directory()) bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
      files[entry.path().filename().string() + (entry.is_directory() ? "/" : "")] = bytes.str();
    }
    return files;
  }

 private:
  std::string root_;
};

}  // namespace millrace::test
