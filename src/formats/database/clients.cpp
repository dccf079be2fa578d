#include "formats/database/clients.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <future>
#include <thread>
#include <utility>

#include "base/workers.h"

namespace millrace {

void call_until_stopped(std::function<void()> call, const std::stop_token& stop) {
  std::packaged_task<void()> task(std::move(call));
  const std::future<void> completion = task.get_future();
  std::thread thread(std::move(task));
  while (completion.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (!stop.stop_requested()) continue;
    thread.detach();
    check_stop(stop);
  }
  thread.join();
}

SocketShutdownGuard::SocketShutdownGuard(int socket, const std::stop_token& stop)
    : socket_(::fcntl(socket, F_DUPFD_CLOEXEC, 0)) {
  on_stop_.emplace(stop, [this] { shut_down(); });
}

SocketShutdownGuard::~SocketShutdownGuard() {
  on_stop_.reset();
  ::close(socket_);
}

void SocketShutdownGuard::shut_down() const {
  ::shutdown(socket_, SHUT_RDWR);
}

}  // namespace millrace
