#include "command/signals.h"

#include <semaphore.h>

#include <atomic>
#include <cstdlib>
#include <ctime>

#include "base/workers.h"

namespace millrace {
namespace {

constexpr int exit_timeout_seconds = 10;

// A handler can reach only globals, and may do little more than post a semaphore.
sem_t signal_semaphore;
std::atomic<int> caught_signal = 0;

void on_signal(int signal) {
  caught_signal = signal;
  ::sem_post(&signal_semaphore);
}

}  // namespace

SignalHandler::SignalHandler() {
  ::sem_init(&signal_semaphore, 0, 0);
  try {
    watcher_ = std::thread([this] { wait_for_signal(); });
  } catch (const std::system_error& error) {
    fail_to_start_thread(error);
  }
  for (std::size_t i = 0; i < handled_signals.size(); ++i) {
    ::sigaction(handled_signals[i], nullptr, &previous_[i]);
    if (previous_[i].sa_handler == SIG_IGN) continue;  // As under nohup.
    struct sigaction action{};
    action.sa_handler =
        handled_signals[i] == SIGPIPE || handled_signals[i] == SIGXFSZ ? SIG_IGN : on_signal;
    action.sa_flags = SA_RESTART;
    ::sigaction(handled_signals[i], &action, nullptr);
  }
}

SignalHandler::~SignalHandler() {
  for (std::size_t i = 0; i < handled_signals.size(); ++i)
    ::sigaction(handled_signals[i], &previous_[i], nullptr);
  ::sem_post(&signal_semaphore);
  watcher_.join();
  ::sem_destroy(&signal_semaphore);
}

void SignalHandler::wait_for_signal() {
  while (::sem_wait(&signal_semaphore) != 0) {
  }
  const int signal = caught_signal;
  if (signal == 0) return;
  // Restore the default action, so that a second signal interrupts a slow clean-up.
  std::signal(signal, SIG_DFL);
  stop_.request_stop();

  // A signal must not hide that the outputs exist, so wait for the command to succeed.
  timespec deadline{};
  ::clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += has_committed_ ? exit_timeout_seconds : 0;
  ::sem_clockwait(&signal_semaphore, CLOCK_MONOTONIC, &deadline);
  if (has_succeeded_) return;

  std::raise(signal);
  // The first process of a container is not killed by its own signal.
  std::_Exit(128 + signal);
}

}  // namespace millrace
