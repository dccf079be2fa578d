#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include "formats/database/query.h"

/// Code shared by the three database clients.
namespace millrace {

std::unique_ptr<Query> query_sqlite(const Query::Request& request);
std::unique_ptr<Query> query_postgresql(const Query::Request& request);
std::unique_ptr<Query> query_mysql(const Query::Request& request);

/// Runs an uninterruptible call, such as connecting, and waits until it returns or `stop` is
/// requested. On a stop its thread is detached, so `call` must own everything that it uses, and
/// must not throw.
void call_until_stopped(std::function<void()> call, const std::stop_token& stop);

/// Shuts down a client's socket when `stop` is requested, which interrupts any blocking read.
class SocketShutdownGuard {
 public:
  SocketShutdownGuard(int socket, const std::stop_token& stop);
  ~SocketShutdownGuard();

  SocketShutdownGuard(const SocketShutdownGuard&) = delete;
  SocketShutdownGuard& operator=(const SocketShutdownGuard&) = delete;

  void shut_down() const;

 private:
  int socket_;  ///< A duplicate, because the client may close its descriptor at any time.
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

}  // namespace millrace
