#include "base/workers.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <millrace/error.h>

#include "base/messages.h"

namespace millrace {

void check_stop(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error(Error::Kind::interrupted, "interrupted");
}

void fail_to_start_thread(const std::system_error& error) {
  fail(Error::Kind::limit,
       "cannot start a thread: {}; raise the process limit (ulimit -u) or lower `threads`",
       error.what());
}

Workers::Workers(unsigned count, const std::stop_token& caller, std::function<void()> tick)
    : count_(count),
      tick_(std::move(tick)),
      forward_stop_(caller, [this] { stop_.request_stop(); }) {}

void Workers::run(const std::function<void(unsigned)>& work) {
  std::mutex mutex;
  std::condition_variable thread_finished;
  unsigned finished_count = 0;
  std::exception_ptr first_error;

  const auto run_guarded = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      {
        const std::lock_guard lock(mutex);
        if (!first_error) first_error = std::current_exception();
      }
      stop_.request_stop();
    }
  };
  const auto thread_main = [&](unsigned worker) {
    run_guarded([&] { work(worker); });
    const std::lock_guard lock(mutex);
    ++finished_count;
    thread_finished.notify_one();
  };

  std::vector<std::jthread> threads;
  const auto wait_with_timeout = [&] {
    std::unique_lock lock(mutex);
    return thread_finished.wait_for(lock, std::chrono::milliseconds(100),
                                    [&] { return finished_count == threads.size(); });
  };
  run_guarded([&] {
    try {
      for (unsigned worker = 0; worker < count_; ++worker)
        threads.emplace_back(thread_main, worker);
    } catch (const std::system_error& error) {
      fail_to_start_thread(error);
    }
    while (!wait_with_timeout()) tick_();
  });
  threads.clear();
  if (first_error) std::rethrow_exception(first_error);
}

void Workers::for_each(std::size_t items, const std::function<void(std::size_t, unsigned)>& work,
                       const std::function<void()>& when_idle) {
  if (items == 0) return;
  std::atomic<std::size_t> next = 0;
  run([&](unsigned worker) {
    const std::stop_token stop = stop_token();
    for (std::size_t item = next++; item < items; item = next++) {
      check_stop(stop);
      work(item, worker);
    }
    if (when_idle) when_idle();
  });
}

}  // namespace millrace
