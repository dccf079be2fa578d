#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string_view>

#include <millrace/options.h>

#include "runner/hadoop/rpc_client.h"
#include "runner/hadoop/workspace.h"

namespace millrace::hadoop {

/// The JVM that acts as the Hadoop client. On destruction or `options.stop`, it kills the submitted
/// job if that is still running, and deletes every file except a published output. After a failure
/// it also keeps a finished output.
class Client {
 public:
  explicit Client(const Options& options);
  ~Client() { disconnect(); }

  /// Waits for the JVM to clean up and exit. Returns a sentence that names a finished output that
  /// it kept and that no error has named, or else an empty string.
  std::string disconnect() noexcept;

  RpcClient& rpc() { return rpc_; }

  /// A local temporary directory that is valid until this object is destroyed.
  const std::filesystem::path& directory() const { return workspace_.directory(); }

 private:
  class SocketPair {
   public:
    SocketPair();
    ~SocketPair();
    SocketPair(const SocketPair&) = delete;
    SocketPair& operator=(const SocketPair&) = delete;

    void close_child_fd();

    int parent_fd = -1;
    int child_fd = -1;
  };

  std::stop_token stop_;
  SocketPair sockets_;
  Workspace workspace_;  ///< Hadoop's local runner creates symlinks in its working directory.
  RpcClient rpc_;
};

}  // namespace millrace::hadoop
