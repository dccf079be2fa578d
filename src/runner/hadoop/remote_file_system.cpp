#include "runner/hadoop/remote_file_system.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <xxhash.h>

#include "base/messages.h"
#include "base/numbers.h"

namespace millrace::hadoop {
namespace {

/// The maximum payload of one frame, which keeps the JVM's heap small.
constexpr std::size_t max_transfer_size = mib;

[[noreturn]] void throw_unsupported() {
  throw std::logic_error("this operation is not supported on Hadoop's file systems");
}

class RemoteFile : public File {
 public:
  std::size_t read(char* /*buffer*/, std::size_t /*size*/,
                   const std::stop_token& /*stop*/) override {
    throw_unsupported();
  }
  std::size_t read_at(std::uint64_t /*offset*/, char* /*buffer*/, std::size_t /*size*/) override {
    throw_unsupported();
  }
  void write(std::string_view /*bytes*/) override { throw_unsupported(); }
  void write_at(std::uint64_t /*offset*/, std::string_view /*bytes*/) override {
    throw_unsupported();
  }
  void close() override { throw_unsupported(); }
};

class Input final : public RemoteFile {
 public:
  Input(RpcClient& rpc, const std::string& path)
      : rpc_(rpc), error_context_("cannot read " + path) {
    handle_ = rpc_.call(Frame::of("open", path), on_error()).read_number();
  }

  ~Input() override {
    try {
      rpc_.call(Frame::of("close", handle_), on_error());
    } catch (const Error&) {  // The bytes already read remain valid.
    }
  }

  std::size_t read(char* buffer, std::size_t size, const std::stop_token& /*stop*/) override {
    const std::size_t received_size = read_at(position_, buffer, size);
    position_ += received_size;
    return received_size;
  }

  std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t size) override {
    std::size_t total_size = 0;
    while (total_size < size) {
      const std::size_t requested_size = std::min(size - total_size, max_transfer_size);
      const Frame request = Frame::of("read", handle_, offset + total_size, requested_size);
      const std::size_t received_size =
          rpc_.call_into({buffer + total_size, requested_size}, request, on_error());
      total_size += received_size;
      if (received_size < requested_size) break;
    }
    return total_size;
  }

 private:
  RpcClient::OnError on_error() const { return {Error::Kind::input, error_context_}; }

  RpcClient& rpc_;
  std::string error_context_;
  std::uint64_t handle_ = 0;
  std::uint64_t position_ = 0;
};

class Output final : public RemoteFile {
 public:
  Output(RpcClient& rpc, const std::string& name)
      : rpc_(rpc), error_context_("cannot write " + name) {
    handle_ = call(Frame::of("create", name)).read_number();
  }

  void write(std::string_view bytes) override {
    for (std::size_t offset = 0; offset < bytes.size(); offset += max_transfer_size) {
      call(Frame::of("write", handle_, bytes.substr(offset, max_transfer_size)));
    }
  }

  void close() override { call(Frame::of("finish", handle_)); }

 private:
  Frame call(const Frame& request) {
    return rpc_.call(request, {Error::Kind::output, error_context_});
  }

  RpcClient& rpc_;
  std::string error_context_;
  std::uint64_t handle_ = 0;
};

class RemoteFileSystem final : public FileSystem {
 public:
  RemoteFileSystem(RpcClient& rpc, bool checks_access) : rpc_(rpc), checks_access_(checks_access) {}

  bool is_hadoop() const override { return true; }

  std::optional<FileStatus> get_status(const std::string& path) override {
    Frame reply = send_lookup("status", path);
    return reply.has_more() ? read_entry(reply).status : std::nullopt;
  }

  std::vector<DirectoryEntry> list_directory(const std::string& directory,
                                             const ListingOptions& listing) override {
    std::vector<DirectoryEntry> entries;
    for (Frame reply = send_lookup("list", directory); reply.has_more();) {
      listing.reserve_memory(entries.emplace_back(read_entry(reply)).get_memory_size());
    }
    std::ranges::sort(entries, {}, &DirectoryEntry::name);
    return entries;
  }

  std::vector<std::string> glob(const std::string& pattern,
                                const GlobOptions& /*options*/) override {
    std::vector<std::string> paths;
    for (Frame reply = send_lookup("glob", pattern); reply.has_more();)
      paths.emplace_back(reply.read_string());
    std::ranges::sort(paths);
    return paths;
  }

  std::string resolve(const std::string& path) override {
    return std::string(send_lookup("resolve", path).read_string());
  }

  std::unique_ptr<File> open(const std::string& path) override {
    return std::make_unique<Input>(rpc_, path);
  }

  std::unique_ptr<File> create(const std::string& path) override {
    return std::make_unique<Output>(rpc_, path);
  }

  void remove_all(const std::string& path) override {
    rpc_.call(Frame::of("remove", path), {Error::Kind::output, "cannot remove " + path});
  }

  std::unique_ptr<File> create_temporary(const std::string& directory) override {
    return local_file_system().create_temporary(directory);
  }

  std::unique_ptr<File> open_standard_output() override {
    return local_file_system().open_standard_output();
  }

  std::unique_ptr<File> open_standard_input() override {
    return local_file_system().open_standard_input();
  }

 private:
  Frame send_lookup(std::string_view verb, const std::string& path) {
    return rpc_.call(Frame::of(verb, path), {Error::Kind::input, "cannot look up " + path});
  }

  DirectoryEntry read_entry(Frame& reply) {
    // Hadoop has no inodes, but there a file has only one full name.
    const std::string_view path = reply.read_string();
    const XXH128_hash_t hash = XXH3_128bits(path.data(), path.size());
    FileStatus status{.identity = {hash.high64, hash.low64}};
    status.type =
        reply.read_number() != 0 ? FileStatus::Type::directory : FileStatus::Type::regular;
    status.size = reply.read_number();
    status.version.inode = reply.read_number();
    status.readable =
        !checks_access_ || send_lookup("readable", std::string(path)).read_number() != 0;
    return {std::string(path.substr(path.rfind('/') + 1)), false, status};
  }

  RpcClient& rpc_;
  bool checks_access_;
};

}  // namespace

std::unique_ptr<FileSystem> remote_file_system(RpcClient& rpc, bool checks_access) {
  return std::make_unique<RemoteFileSystem>(rpc, checks_access);
}

}  // namespace millrace::hadoop
