#include "io/local_file.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/workers.h"

namespace millrace {

void fail_system_call(Error::Kind kind, std::string_view action, std::string_view name, int code) {
  std::string_view hint;
  if (code == ENOSPC || code == EDQUOT) hint = "; free some space or use another disk";
  if (code == EFBIG) hint = "; raise the file size limit (ulimit -f) or use another disk";
  if (code == EMFILE) hint = "; raise the open file limit (ulimit -n) or lower `threads`";
  fail(code == EPIPE ? Error::Kind::closed_pipe : kind, "cannot {} {}: {}{}", action, name,
       describe_errno(code), hint);
}

int open_or_fail(const std::string& path, int flags, Error::Kind kind, std::string_view action) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) fail_system_call(kind, action, path);
  return descriptor;
}

FileStatus to_file_status(const struct stat& native) {
  const std::uint64_t seconds = native.st_mtim.tv_sec;
  FileStatus status{.size = static_cast<std::uint64_t>(native.st_size),
                    .identity = {native.st_dev, native.st_ino},
                    .version = {native.st_ino, seconds * 1'000'000'000 + native.st_mtim.tv_nsec},
                    .permissions = {native.st_mode & 0777, native.st_gid}};
  if (S_ISREG(native.st_mode)) status.type = FileStatus::Type::regular;
  if (S_ISDIR(native.st_mode)) status.type = FileStatus::Type::directory;
  return status;
}

LocalFile::LocalFile(int descriptor, std::string name, Ownership ownership)
    : descriptor_(descriptor), name_(std::move(name)), ownership_(ownership) {}

LocalFile::~LocalFile() {
  if (descriptor_ >= 0 && ownership_ == Ownership::owned) ::close(descriptor_);
}

std::size_t LocalFile::read(char* buffer, std::size_t size, const std::stop_token& stop) {
  // A larger pipe buffer lets the writer run during mapping. The call fails harmlessly otherwise.
  if (!std::exchange(is_pipe_resized_, true))
    ::fcntl(descriptor_, F_SETPIPE_SZ, static_cast<int>(mib));
  for (;; check_stop(stop)) {
    if (!poll_with_timeout(POLLIN)) continue;
    const ssize_t count = ::read(descriptor_, buffer, size);
    if (count >= 0) return count;
    if (errno != EINTR && errno != EAGAIN) fail_system_call(Error::Kind::input, "read", name_);
  }
}

std::size_t LocalFile::read_at(std::uint64_t offset, char* buffer, std::size_t size) {
  return read_listed_at(offset, buffer, size, UINT64_MAX);
}

std::size_t LocalFile::read_listed_at(std::uint64_t offset, char* buffer, std::size_t size,
                                      std::uint64_t listed_size) {
  std::size_t total_size = 0;
  while (total_size < size) {
    const ssize_t count = ::pread(descriptor_, buffer + total_size, size - total_size,
                                  static_cast<off_t>(offset + total_size));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_system_call(Error::Kind::input, "read", name_);
    total_size += std::max<ssize_t>(count, 0);
    if (count > 0 && offset + total_size == listed_size) break;
  }
  return total_size;
}

std::optional<FileStatus> LocalFile::get_status() {
  struct stat native{};
  if (::fstat(descriptor_, &native) != 0) fail_system_call(Error::Kind::input, "read", name_);
  return to_file_status(native);
}

void LocalFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(check_write_result(::write(descriptor_, bytes.data(), bytes.size())));
  }
}

void LocalFile::write_at(std::uint64_t offset, std::string_view bytes) {
  for (std::size_t total_size = 0; total_size < bytes.size();) {
    total_size += check_write_result(::pwrite(descriptor_, bytes.data() + total_size,
                                              bytes.size() - total_size,
                                              static_cast<off_t>(offset + total_size)));
  }
}

void LocalFile::prefetch_at(std::uint64_t offset, std::uint64_t size) {
  ::posix_fadvise(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(size),
                  POSIX_FADV_WILLNEED);
}

void LocalFile::discard_at(std::uint64_t offset, std::uint64_t size) {
  ::fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
              static_cast<off_t>(size));
}

/// EINVAL says that this kind of file system has nothing to sync.
void LocalFile::sync(int (*flush)(int)) const {
  if (flush(descriptor_) != 0 && errno != EINVAL)
    fail_system_call(Error::Kind::output, "sync", name_);
}

void LocalFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0)
    fail_system_call(Error::Kind::output, "close", name_);
}

bool LocalFile::poll_with_timeout(short event) const {
  pollfd request{.fd = descriptor_, .events = event, .revents = 0};
  return ::poll(&request, 1, 100) > 0;
}

std::size_t LocalFile::check_write_result(ssize_t count) const {
  if (count >= 0) return count;
  if (errno != EINTR && errno != EAGAIN) fail_system_call(Error::Kind::output, "write", name_);
  poll_with_timeout(POLLOUT);
  return 0;
}

}  // namespace millrace
