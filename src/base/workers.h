#pragma once

#include <cstddef>
#include <functional>
#include <stop_token>
#include <system_error>

namespace millrace {

/// Throws Error(interrupted) if a stop has been requested. Long loops call it periodically.
void check_stop(const std::stop_token& stop);

/// Throws the Error(limit) for an exception from a thread's constructor.
[[noreturn]] void fail_to_start_thread(const std::system_error& error);

/// The threads of one job. The first failure stops them all.
class Workers {
 public:
  /// `tick` is called about ten times a second, on the thread that waits in `run`.
  Workers(unsigned count, const std::stop_token& caller, std::function<void()> tick);

  unsigned count() const { return count_; }
  std::stop_token stop_token() const { return stop_.get_token(); }

  /// Calls `work(worker)` on every thread, waits for all, and rethrows the first exception.
  void run(const std::function<void(unsigned worker)>& work);

  /// Calls `work(item, worker)` for each item below `items`, starting them in order. Each worker
  /// calls `when_idle`, if given, once there is none left to start.
  void for_each(std::size_t items,
                const std::function<void(std::size_t item, unsigned worker)>& work,
                const std::function<void()>& when_idle = {});

 private:
  unsigned count_;
  std::function<void()> tick_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> forward_stop_;
};

}  // namespace millrace
