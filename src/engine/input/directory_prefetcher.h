#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/input/listing_memory.h"
#include "io/file_system.h"

namespace millrace {

std::string join_path(const std::string& directory, const std::string& name);

/// Lists a directory tree on all threads, ahead of a sequential walk. Getting a small file's
/// status takes a third as long as reading and mapping it.
class DirectoryPrefetcher {
 public:
  DirectoryPrefetcher(FileSystem& files, unsigned thread_count, ListingMemory& memory,
                      std::stop_token stop);

  /// Lists `root` and the readable directories below it that `should_enter` accepts, while the
  /// memory limit allows. Follows no link.
  void prefetch(const std::string& root,
                const std::function<bool(const std::string& path)>& should_enter);

  /// Visits the entries of `directory`, prefetched or not, and then discards them.
  void for_each_entry(const std::string& directory,
                      const std::function<void(const DirectoryEntry&)>& on_entry);

 private:
  using Entries = std::vector<DirectoryEntry>;

  /// Returns nullopt for each directory that the memory limit does not allow to be prefetched.
  std::vector<std::optional<Entries>> list_directories(const std::vector<std::string>& directories);
  Entries list_directory(const std::string& directory, unsigned thread_count);

  FileSystem& files_;
  unsigned thread_count_;
  ListingMemory& memory_;
  std::stop_token stop_;
  std::unordered_map<std::string, Entries> prefetched_;
};

}  // namespace millrace
