#pragma once

#include <sys/types.h>

#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

namespace millrace {

/// A child process in its own process group, so that a terminal's Ctrl-C reaches only the parent,
/// which decides when the child ends. It starts with default signal dispositions and no signal
/// blocked. Destruction or a stop request terminates it. Thread-safe.
class Subprocess {
 public:
  /// The target of a standard stream: the parent's stream, a descriptor that the caller still owns,
  /// or a path relative to `working_directory`. An output file is truncated, or created with mode
  /// 0600.
  using Redirection = std::variant<std::monostate, int, std::string>;

  struct Options {
    std::string working_directory{};  ///< Empty means the parent's.
    Redirection input{};
    Redirection output{};
    Redirection error{};
    std::vector<std::string> environment{};  ///< NAME=VALUE entries that override the parent's.
    std::stop_token stop{};

    /// Terminates with SIGKILL, and also kills what remains of the group when the process exits.
    bool kills_group = false;
  };

  /// Starts `command`, searching PATH for its first element. Throws std::system_error if it cannot
  /// be executed, and Error(interrupted) if a stop has been requested.
  Subprocess(std::vector<std::string> command, const Options& options);
  ~Subprocess() { terminate(); }

  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;

  /// Blocks until the process exits. Returns its exit status, or 128 plus the number of the signal
  /// that killed it.
  int wait();

  /// Sends SIGTERM to the process group unless `wait` has returned, and waits for the process.
  void terminate();

 private:
  /// Blocks until the process exits, and releases its pid. Requires `mutex_`.
  int reap();

  pid_t pid_ = 0;  ///< 0 until the process has started.
  bool kills_group_;
  std::mutex mutex_;
  std::optional<int> exit_status_;
  std::stop_callback<std::function<void()>> terminate_on_stop_;
};

}  // namespace millrace
