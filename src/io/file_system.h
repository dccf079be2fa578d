#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

struct FilePermissions {
  unsigned mode = 0;  ///< The nine permission bits.
  unsigned group_id = 0;
};

/// Changes when a file is replaced or written to. It is zero on Hadoop's file systems.
struct FileVersion {
  bool operator==(const FileVersion&) const = default;

  std::uint64_t inode = 0;
  std::uint64_t modification_time = 0;  ///< In nanoseconds.
};

struct FileStatus {
  enum class Type { regular, directory, other };

  struct Identity {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    auto operator<=>(const Identity&) const = default;
  };

  Type type = Type::other;
  std::uint64_t size = 0;
  Identity identity;
  FileVersion version = {};
  FilePermissions permissions = {};
  bool readable = true;
};

/// An open file. Every failure throws an Error that names it. The `_at` calls are thread-safe.
class File {
 public:
  virtual ~File() = default;

  /// Reads from the current position, as a pipe needs. Returns 0 only at the end.
  virtual std::size_t read(char* buffer, std::size_t size, const std::stop_token& stop) = 0;

  /// Returns less than `size` only at the end.
  virtual std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t size) = 0;

  /// As `read_at`, but a short read that ends exactly at `listed_size` may be treated as the end of
  /// the file, which saves a system call for each small file.
  virtual std::size_t read_listed_at(std::uint64_t offset, char* buffer, std::size_t size,
                                     std::uint64_t /*listed_size*/) {
    return read_at(offset, buffer, size);
  }

  /// Returns the current status of the open file, if the file system provides it.
  virtual std::optional<FileStatus> get_status() { return std::nullopt; }

  virtual void write(std::string_view bytes) = 0;
  virtual void write_at(std::uint64_t offset, std::string_view bytes) = 0;

  /// Hints that these bytes will be read soon, or never again, so that their space can be freed.
  virtual void prefetch_at(std::uint64_t /*offset*/, std::uint64_t /*size*/) {}
  virtual void discard_at(std::uint64_t /*offset*/, std::uint64_t /*size*/) {}

  /// Reports deferred write errors, which the destructor ignores.
  virtual void close() = 0;
};

struct DirectoryEntry {
  /// Returns its memory use in a vector that has just doubled its capacity.
  std::size_t get_memory_size() const { return 2 * sizeof(DirectoryEntry) + name.size(); }

  std::string name;
  bool is_link = false;
  std::optional<FileStatus> status;  ///< Of a link's target; none for a broken link.
};

/// How to list a directory that may hold millions of names.
struct ListingOptions {
  unsigned threads = 1;
  std::stop_token stop = {};

  /// Receives the memory size of the entries as they are found. It may throw to end the listing.
  std::function<void(std::size_t bytes)> reserve_memory = [](std::size_t /*bytes*/) {};
};

/// All callbacks are required, and may throw to end the search.
struct GlobOptions {
  /// Receives the memory size of each match before it is stored.
  std::function<void(std::size_t bytes)> reserve_memory;

  /// Whether a wildcard may match the leading dot of `name`.
  std::function<bool(std::string_view name)> wildcard_matches_dot_name;

  /// Receives each path that could be or contain a match, but that permissions hide.
  std::function<void(const std::string& path)> on_unreadable;
};

/// The interface for all of a job's file access, so that tests can inject a fault into each call.
/// Thread-safe. Every failure throws an Error that names the path.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// Whether this is the file system of a job that runs on Hadoop.
  virtual bool is_hadoop() const { return false; }

  /// Follows links. Returns nothing if the path does not exist.
  virtual std::optional<FileStatus> get_status(const std::string& path) = 0;

  /// Returns the status of standard output, if it is open.
  virtual std::optional<FileStatus> get_standard_output_status() { return std::nullopt; }

  /// Returns the entries in byte order of their names, without "." and "..".
  virtual std::vector<DirectoryEntry> list_directory(const std::string& directory,
                                                     const ListingOptions& listing) = 0;

  /// Returns the paths that match a pattern of `*`, `?` and `[a-z]`, in byte order.
  virtual std::vector<std::string> glob(const std::string& pattern, const GlobOptions& options) = 0;

  /// Returns the canonical absolute path. `path` need not exist, but must not be a broken link.
  virtual std::string resolve(const std::string& path) = 0;

  virtual std::unique_ptr<File> open(const std::string& path) = 0;
  virtual std::unique_ptr<File> open_standard_input() = 0;
  virtual std::unique_ptr<File> open_standard_output() = 0;

  /// Creates a file to write. `path` must not exist.
  virtual std::unique_ptr<File> create(const std::string& path) = 0;

  /// Creates an unnamed file to write and read, which is deleted however the process ends.
  virtual std::unique_ptr<File> create_temporary(const std::string& directory) = 0;

  /// Removes a file, or a directory with its contents. Never follows a link.
  virtual void remove_all(const std::string& path) = 0;
};

/// A file system that also has the operations to commit outputs atomically and durably.
class CommitFileSystem : public FileSystem {
 public:
  /// As `create`, with exactly `permissions` and no access control list. If the group cannot be
  /// set, the file's group and other users get only the access that both have in `permissions`.
  virtual std::unique_ptr<File> create_with_permissions(const std::string& path,
                                                        FilePermissions permissions) = 0;

  /// Returns false if the path already exists.
  virtual bool make_directory(const std::string& path) = 0;

  /// Creates the regular file `path` if it is missing, and locks it until the result is destroyed
  /// or the process ends. Returns null if another open file holds the lock.
  virtual std::unique_ptr<File> try_lock(const std::string& path) = 0;

  /// Makes a file's bytes, or the names in a directory, durable.
  virtual void sync(const std::string& path) = 0;

  /// The same for the whole file system that holds `directory`.
  virtual void sync_disk(const std::string& directory) = 0;

  /// Renames a file or directory. Returns false, changing nothing, if `to` exists.
  virtual bool rename_to_new(const std::string& from, const std::string& to) = 0;

  virtual void remove_if_empty(const std::string& directory) = 0;
};

CommitFileSystem& local_file_system();

}  // namespace millrace
