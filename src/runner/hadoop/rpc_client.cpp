#include "runner/hadoop/rpc_client.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/workers.h"

namespace millrace::hadoop {
namespace {

constexpr int stop_poll_milliseconds = 100;

}  // namespace

RpcClient::RpcClient(int reply_fd, int request_fd, std::stop_token stop,
                     std::function<std::string()> describe_disconnect)
    : reply_fd_(reply_fd),
      request_fd_(request_fd),
      stop_(std::move(stop)),
      describe_disconnect_(std::move(describe_disconnect)) {}

Frame RpcClient::call(const Frame& request, OnError on_error) {
  const std::lock_guard lock(mutex_);
  Frame reply;
  for (std::size_t remaining = send_request(request, on_error); remaining != 0; --remaining)
    reply.add(receive_field());
  return reply;
}

std::size_t RpcClient::call_into(std::span<char> buffer, const Frame& request, OnError on_error) {
  const std::lock_guard lock(mutex_);
  if (send_request(request, on_error) != 1) throw_disconnected();
  const std::size_t size = receive_size();
  if (size > buffer.size()) throw_disconnected();
  receive(buffer.first(size));
  return size;
}

std::size_t RpcClient::send_request(const Frame& request, OnError on_error) {
  check_stop(stop_);  // A stop may have left the last reply half read.
  ++call_count_;
  send(request.encoded());
  const std::size_t count = receive_size();
  if (count == 0) throw_disconnected();
  if (receive_field() != "ok") fail(on_error.kind, "{}: {}", on_error.context, receive_field());
  return count - 1;
}

void RpcClient::send(std::string_view bytes) {
  while (!bytes.empty()) {
    // The submitter uses a socket, so that MSG_NOSIGNAL can suppress SIGPIPE if the JVM has exited.
    const ssize_t sent = request_fd_ == reply_fd_
                             ? ::send(request_fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL)
                             : ::write(request_fd_, bytes.data(), bytes.size());
    if (sent < 0 && errno != EINTR) throw_disconnected();
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

void RpcClient::receive(std::span<char> buffer) {
  while (!buffer.empty()) {
    // Poll for a stop request, because Hadoop retries an unreachable server for many minutes.
    pollfd readable{reply_fd_, POLLIN, 0};
    while (stop_.stop_possible() && ::poll(&readable, 1, stop_poll_milliseconds) <= 0) {
      check_stop(stop_);
    }
    const ssize_t byte_count = ::read(reply_fd_, buffer.data(), buffer.size());
    if (byte_count == 0 || (byte_count < 0 && errno != EINTR)) throw_disconnected();
    if (byte_count > 0) buffer = buffer.subspan(byte_count);
  }
}

std::size_t RpcClient::receive_size() {
  std::array<char, size_bytes> size{};
  receive(size);
  return load_size(size.data());
}

std::string RpcClient::receive_field() {
  std::string field;
  // Grow `field` as bytes arrive, so that a corrupt size cannot allocate gigabytes.
  for (const std::size_t size = receive_size(); field.size() < size;) {
    const std::size_t received = field.size();
    field.resize(std::min(size, received + mib));
    receive(std::span(field).subspan(received));
  }
  return field;
}

void RpcClient::throw_disconnected() {
  check_stop(stop_);
  throw Error(Error::Kind::output, describe_disconnect_());
}

}  // namespace millrace::hadoop
