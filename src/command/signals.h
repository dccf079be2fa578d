#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <stop_token>
#include <thread>

namespace millrace {

/// During its lifetime, SIGINT, SIGTERM and SIGHUP request a stop, whose callbacks clean up, and
/// then terminate the process by that signal without joining the workers. SIGPIPE and SIGXFSZ are
/// ignored, so that the write fails with an ordinary error.
class SignalHandler {
 public:
  SignalHandler();
  ~SignalHandler();

  SignalHandler(const SignalHandler&) = delete;
  SignalHandler& operator=(const SignalHandler&) = delete;

  std::stop_token stop_token() const { return stop_.get_token(); }

  /// After the first call, a signal waits up to 10 s for the second, which cancels it.
  void mark_committed() { has_committed_ = true; }
  void mark_succeeded() { has_succeeded_ = true; }

 private:
  static constexpr std::array handled_signals = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};

  void wait_for_signal();

  std::stop_source stop_;
  std::array<struct sigaction, handled_signals.size()> previous_{};
  std::atomic<bool> has_committed_ = false;
  std::atomic<bool> has_succeeded_ = false;
  std::thread watcher_;
};

}  // namespace millrace
