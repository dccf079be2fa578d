#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include <millrace/error.h>

#include "runner/hadoop/frame.h"

namespace millrace::hadoop {

/// A synchronous RPC client of the adapter's JVM. Thread-safe.
class RpcClient {
 public:
  /// An error reply throws an Error of this `kind` with the text "context: Hadoop's message".
  struct OnError {
    Error::Kind kind;
    std::string_view context;
  };

  /// Does not own the descriptors. `describe_disconnect` returns the message to throw when the
  /// connection ends or a reply is malformed.
  RpcClient(int reply_fd, int request_fd, std::stop_token stop,
            std::function<std::string()> describe_disconnect);

  /// Returns the fields of the reply that follow "ok".
  Frame call(const Frame& request, OnError on_error);

  /// Reads a reply of one field directly into `buffer`, and returns the field's size.
  std::size_t call_into(std::span<char> buffer, const Frame& request, OnError on_error);

  std::uint64_t get_call_count() const { return call_count_; }

 private:
  /// Returns how many fields follow the "ok".
  std::size_t send_request(const Frame& request, OnError on_error);

  void send(std::string_view bytes);
  void receive(std::span<char> buffer);
  std::size_t receive_size();
  std::string receive_field();
  [[noreturn]] void throw_disconnected();

  int reply_fd_;
  int request_fd_;
  std::stop_token stop_;
  std::function<std::string()> describe_disconnect_;

  std::mutex mutex_;
  std::atomic<std::uint64_t> call_count_ = 0;
};

}  // namespace millrace::hadoop
