#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <string>
#include <string_view>

#include <millrace/error.h>

#include "io/file_system.h"

namespace millrace {

/// Throws "cannot ACTION NAME", with the system's reason and any known remedy.
[[noreturn]] void fail_system_call(Error::Kind kind, std::string_view action, std::string_view name,
                                   int code = errno);

int open_or_fail(const std::string& path, int flags, Error::Kind kind, std::string_view action);

/// Leaves `readable` true.
FileStatus to_file_status(const struct stat& native);

/// A file descriptor.
class LocalFile final : public File {
 public:
  enum class Ownership { owned, borrowed };

  LocalFile(int descriptor, std::string name, Ownership ownership = Ownership::owned);
  ~LocalFile() override;

  LocalFile(const LocalFile&) = delete;
  LocalFile& operator=(const LocalFile&) = delete;

  std::size_t read(char* buffer, std::size_t size, const std::stop_token& stop) override;
  std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t size) override;
  std::size_t read_listed_at(std::uint64_t offset, char* buffer, std::size_t size,
                             std::uint64_t listed_size) override;
  std::optional<FileStatus> get_status() override;
  void write(std::string_view bytes) override;
  void write_at(std::uint64_t offset, std::string_view bytes) override;
  void prefetch_at(std::uint64_t offset, std::uint64_t size) override;
  void discard_at(std::uint64_t offset, std::uint64_t size) override;
  void close() override;

  /// `flush` is fsync or syncfs.
  void sync(int (*flush)(int)) const;

 private:
  bool poll_with_timeout(short event) const;
  std::size_t check_write_result(ssize_t count) const;

  int descriptor_;
  std::string name_;
  Ownership ownership_;
  bool is_pipe_resized_ = false;
};

}  // namespace millrace
