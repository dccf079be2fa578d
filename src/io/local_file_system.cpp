#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/messages.h"
#include "io/file_system.h"
#include "io/glob.h"
#include "io/local_directory.h"
#include "io/local_file.h"
#include "io/local_permissions.h"

namespace millrace {
namespace {

using Kind = Error::Kind;

class LocalFileSystem final : public CommitFileSystem {
 public:
  std::optional<FileStatus> get_status(const std::string& path) override {
    return get_status_at(AT_FDCWD, path.c_str(), path);
  }

  std::optional<FileStatus> get_standard_output_status() override {
    return get_status("/dev/stdout");
  }

  std::vector<DirectoryEntry> list_directory(const std::string& directory,
                                             const ListingOptions& listing) override {
    return list_local_directory(directory, listing);
  }

  std::vector<std::string> glob(const std::string& pattern, const GlobOptions& options) override {
    return glob_local_paths(pattern, options);
  }

  std::string resolve(const std::string& path) override {
    std::error_code error;
    auto resolved = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
    if (error) fail_system_call(Kind::input, "resolve", path, error.value());
    if (!resolved.has_filename()) resolved = resolved.parent_path();
    if (std::filesystem::is_symlink(resolved, error) && !std::filesystem::exists(resolved, error)) {
      fail(Kind::output, "{} is a broken link; remove it or choose another path", path);
    }
    return resolved;
  }

  std::unique_ptr<File> open(const std::string& path) override {
    // Without O_NONBLOCK, opening a named pipe would wait for its writer past any stop request.
    return std::make_unique<LocalFile>(
        open_or_fail(path, O_RDONLY | O_NONBLOCK, Kind::input, "read"), path);
  }

  std::unique_ptr<File> open_standard_input() override {
    return std::make_unique<LocalFile>(STDIN_FILENO, "standard input",
                                       LocalFile::Ownership::borrowed);
  }

  std::unique_ptr<File> open_standard_output() override {
    return std::make_unique<LocalFile>(STDOUT_FILENO, "standard output",
                                       LocalFile::Ownership::borrowed);
  }

  std::unique_ptr<File> create(const std::string& path) override {
    return std::make_unique<LocalFile>(
        open_or_fail(path, O_WRONLY | O_CREAT | O_EXCL, Kind::output, "create"), path);
  }

  std::unique_ptr<File> create_temporary(const std::string& directory) override {
    int descriptor = ::open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0) {
      // Network file systems lack O_TMPFILE.
      std::string path = directory + "/.millrace-XXXXXX";
      descriptor = ::mkostemp(path.data(), O_CLOEXEC);
      if (descriptor >= 0) ::unlink(path.c_str());
    }
    const std::string name = str_format("a spill file in {} (`temp_dir`)", directory);
    if (descriptor < 0) fail_system_call(Kind::output, "create", name);
    return std::make_unique<LocalFile>(descriptor, name);
  }

  bool make_directory(const std::string& path) override {
    if (::mkdir(path.c_str(), 0777) == 0) return true;
    if (errno != EEXIST) fail_system_call(Kind::output, "create", path);
    return false;
  }

  std::unique_ptr<File> create_with_permissions(const std::string& path,
                                                FilePermissions permissions) override {
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) fail_system_call(Kind::output, "create", path);
    auto file = std::make_unique<LocalFile>(descriptor, path);
    set_permissions(descriptor, permissions);
    return file;
  }

  std::unique_ptr<File> try_lock(const std::string& path) override {
    // NFS forwards flock to the server only for a regular file that is open for writing.
    const int descriptor =
        open_or_fail(path, O_RDWR | O_CREAT | O_NOFOLLOW, Kind::output, "create");
    auto lock = std::make_unique<LocalFile>(descriptor, path);
    if (::flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) return nullptr;
      fail_system_call(Kind::output, "lock", path);
    }
    // The previous holder may have removed the file between the two calls.
    struct stat locked{};
    if (::fstat(descriptor, &locked) != 0) fail_system_call(Kind::output, "lock", path);
    const auto named = get_status(path);
    if (!named || named->identity != FileStatus::Identity{locked.st_dev, locked.st_ino})
      return nullptr;
    return lock;
  }

  void sync(const std::string& path) override {
    LocalFile(open_or_fail(path, O_RDONLY, Kind::output, "sync"), path).sync(::fsync);
  }

  void sync_disk(const std::string& directory) override {
    LocalFile(open_or_fail(directory, O_RDONLY, Kind::output, "sync"), directory).sync(::syncfs);
  }

  bool rename_to_new(const std::string& from, const std::string& to) override {
    if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) {
      return true;
    }
    if (errno == EEXIST) return false;
    if (errno != EINVAL && errno != ENOSYS) fail_system_call(Kind::output, "create", to);
    // Where the flag is unsupported, reserve the name: a plain rename replaces the placeholder.
    const bool is_directory = std::filesystem::is_directory(from);
    if ((is_directory ? ::mkdir(to.c_str(), 0700) : ::mknod(to.c_str(), S_IFREG | 0600, 0)) != 0) {
      if (errno == EEXIST) return false;
      fail_system_call(Kind::output, "create", to);
    }
    if (::rename(from.c_str(), to.c_str()) == 0) return true;
    const int code = errno;
    std::remove(to.c_str());
    fail_system_call(Kind::output, "create", to, code);
  }

  void remove_all(const std::string& path) override {
    std::error_code error;
    std::filesystem::remove_all(path, error);
    if (error) fail_system_call(Kind::output, "remove", path, error.value());
  }

  void remove_if_empty(const std::string& directory) override {
    if (::rmdir(directory.c_str()) != 0 && errno != ENOTEMPTY && errno != ENOENT) {
      fail_system_call(Kind::output, "remove", directory);
    }
  }
};

}  // namespace

CommitFileSystem& local_file_system() {
  static LocalFileSystem files;
  return files;
}

}  // namespace millrace
