#include "runner/hadoop/client.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "base/messages.h"
#include "runner/hadoop/java.h"
#include "runner/hadoop/whole_files.h"

namespace millrace::hadoop {

Client::SocketPair::SocketPair() {
  std::array<int, 2> fds{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds.data()) != 0) {
    fail(Error::Kind::limit, "cannot create a socket: {}", describe_errno(errno));
  }
  parent_fd = fds[0];
  child_fd = fds[1];
}

Client::SocketPair::~SocketPair() {
  close_child_fd();
  ::close(parent_fd);
}

void Client::SocketPair::close_child_fd() {
  if (child_fd >= 0) ::close(std::exchange(child_fd, -1));
}

Client::Client(const Options& options)
    : stop_(options.stop),
      workspace_(options.temp_dir, options.stop),
      rpc_(sockets_.parent_fd, sockets_.parent_fd, options.stop, [this] {
        check_class_file_version(workspace_);
        return "the Hadoop client exited" + workspace_.get_output_tail();
      }) {
  start_client_jvm(options.hadoop_classpath, sockets_.child_fd, workspace_);
  sockets_.close_child_fd();
}

std::string Client::disconnect() noexcept {
  // The JVM treats SIGTERM as an interrupt, which discards a finished output.
  if (stop_.stop_requested()) return "";
  ::shutdown(sockets_.parent_fd, SHUT_RDWR);
  try {
    workspace_.wait();
    const std::filesystem::path location = workspace_.directory() / "warning";
    return std::filesystem::exists(location) ? read_file(location) : "";
  } catch (const std::exception&) {  // A stop request has ended the wait.
    return "";
  }
}

}  // namespace millrace::hadoop
