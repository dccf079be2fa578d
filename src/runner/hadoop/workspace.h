#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/subprocess.h"

namespace millrace::hadoop {

/// Makes each entry of a colon-separated list absolute, for a subprocess in a workspace.
std::string make_paths_absolute(const std::string& paths);

/// A private temporary directory, and one subprocess at a time that runs in it. Destruction or a
/// stop request terminates the subprocess and then removes the directory.
class Workspace {
 public:
  Workspace(const std::filesystem::path& parent, std::stop_token stop);
  ~Workspace() { clean_up(); }

  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  const std::filesystem::path& directory() const { return directory_; }

  /// Starts `command` with its standard output and error captured. `hint` ends any error message.
  void start(std::vector<std::string> command, Subprocess::Redirection input,
             std::string_view hint);

  /// Waits for the subprocess to exit, and returns its exit status.
  int wait();

  /// Runs `command` and returns its standard output. Throws unless it exits with status 0.
  std::string run(const std::vector<std::string>& command, std::string_view hint);

  /// Returns the standard output of the last subprocess, followed by its standard error.
  std::string read_output() const;

  /// Returns the end of `read_output` on one line, as a suffix for an error message.
  std::string get_output_tail() const;

 private:
  void clean_up();

  std::filesystem::path directory_;
  std::stop_token stop_;
  std::mutex mutex_;  ///< Orders `start` with `clean_up`, which runs on the thread that stops.
  std::unique_ptr<Subprocess> process_;
  std::stop_callback<std::function<void()>> clean_up_on_stop_;
};

}  // namespace millrace::hadoop
