#include "base/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "base/workers.h"

namespace millrace {
namespace {

/// Returns an errno value, or 0.
int add_redirection(posix_spawn_file_actions_t& actions, int stream,
                    const Subprocess::Redirection& target) {
  if (const auto* const descriptor = std::get_if<int>(&target)) {
    return posix_spawn_file_actions_adddup2(&actions, *descriptor, stream);
  }
  if (const auto* const path = std::get_if<std::string>(&target)) {
    const int flags = stream == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC;
    return posix_spawn_file_actions_addopen(&actions, stream, path->c_str(), flags, 0600);
  }
  return 0;
}

pid_t spawn_process(std::vector<std::string>& command, const Subprocess::Options& options) {
  check_stop(options.stop);
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();

  sigset_t no_signals;
  sigset_t all_signals;
  sigemptyset(&no_signals);
  sigfillset(&all_signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &no_signals);
  posix_spawnattr_setsigdefault(&attributes, &all_signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> overrides = options.environment;
  std::vector<char*> environment;
  for (std::string& variable : overrides) environment.push_back(variable.data());
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view prefix(*variable, std::strcspn(*variable, "=") + 1);
    const auto has_same_name = [&](const std::string& other) { return other.starts_with(prefix); };
    if (std::ranges::none_of(overrides, has_same_name)) environment.push_back(*variable);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int error = 0;
  if (!options.working_directory.empty()) {
    error = posix_spawn_file_actions_addchdir_np(&actions, options.working_directory.c_str());
  }
  if (error == 0) error = add_redirection(actions, STDIN_FILENO, options.input);
  if (error == 0) error = add_redirection(actions, STDOUT_FILENO, options.output);
  if (error == 0) error = add_redirection(actions, STDERR_FILENO, options.error);
  pid_t pid = 0;
  if (error == 0) {
    error = posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(),
                         environment.data());
  }
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  return pid;
}

/// If the parent ignores SIGCHLD the kernel discards the status, and this returns 128.
int wait_for_exit(pid_t pid, int flags) {
  siginfo_t info{};
  while (::waitid(P_PID, pid, &info, WEXITED | flags) < 0 && errno == EINTR) continue;
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

}  // namespace

Subprocess::Subprocess(std::vector<std::string> command, const Options& options)
    : kills_group_(options.kills_group), terminate_on_stop_(options.stop, [this] { terminate(); }) {
  // A concurrent stop request either prevents the start, or waits for it and ends the process.
  const std::lock_guard lock(mutex_);
  pid_ = spawn_process(command, options);
}

int Subprocess::wait() {
  std::unique_lock lock(mutex_);
  if (!exit_status_) {
    // WNOWAIT keeps the pid reserved while `mutex_` is unlocked, so that a concurrent `terminate`
    // cannot signal an unrelated process.
    lock.unlock();
    wait_for_exit(pid_, WNOWAIT);
    lock.lock();
  }
  return reap();
}

void Subprocess::terminate() {
  const std::lock_guard lock(mutex_);
  if (pid_ == 0) return;
  if (!exit_status_ && !kills_group_) ::kill(-pid_, SIGTERM);
  reap();
}

int Subprocess::reap() {
  if (!exit_status_ && kills_group_) ::kill(-pid_, SIGKILL);
  if (!exit_status_) exit_status_ = wait_for_exit(pid_, 0);
  return *exit_status_;
}

}  // namespace millrace
