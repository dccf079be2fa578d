#include "engine/input/directory_prefetcher.h"

#include <algorithm>
#include <utility>

#include "base/workers.h"

namespace millrace {
namespace {

constexpr std::size_t min_directories_per_thread = 4;

}  // namespace

std::string join_path(const std::string& directory, const std::string& name) {
  std::string path;
  path.reserve(directory.size() + 1 + name.size());
  path.append(directory).append(directory.ends_with('/') ? "" : "/").append(name);
  return path;
}

DirectoryPrefetcher::DirectoryPrefetcher(FileSystem& files, unsigned thread_count,
                                         ListingMemory& memory, std::stop_token stop)
    : files_(files),
      thread_count_(std::max(thread_count, 1U)),
      memory_(memory),
      stop_(std::move(stop)) {}

void DirectoryPrefetcher::prefetch(
    const std::string& root, const std::function<bool(const std::string& path)>& should_enter) {
  for (std::vector<std::string> level{root}; thread_count_ > 1 && !level.empty();) {
    std::vector<std::optional<Entries>> listings = list_directories(level);
    std::vector<std::string> next_level;
    for (std::size_t i = 0; i < level.size(); ++i) {
      if (!listings[i]) continue;
      for (const auto& [name, is_link, status] : *listings[i]) {
        if (is_link || !status || status->type != FileStatus::Type::directory) continue;
        std::string path = join_path(level[i], name);
        if (status->readable && should_enter(path)) next_level.push_back(std::move(path));
      }
      prefetched_[std::move(level[i])] = std::move(*listings[i]);
    }
    level = std::move(next_level);
  }
}

void DirectoryPrefetcher::for_each_entry(
    const std::string& directory, const std::function<void(const DirectoryEntry&)>& on_entry) {
  check_stop(stop_);
  auto prefetched = prefetched_.extract(directory);
  const Entries entries =
      prefetched ? std::move(prefetched.mapped()) : list_directory(directory, thread_count_);
  std::size_t memory_size = 0;
  for (const DirectoryEntry& entry : entries) {
    on_entry(entry);
    memory_size += entry.get_memory_size();
  }
  memory_.release(memory_size);
}

std::vector<std::optional<DirectoryPrefetcher::Entries>> DirectoryPrefetcher::list_directories(
    const std::vector<std::string>& directories) {
  std::vector<std::optional<Entries>> listings(directories.size());
  const auto prefetch_one = [&](std::size_t i, unsigned thread_count) {
    if (memory_.allows_prefetch()) listings[i] = list_directory(directories[i], thread_count);
  };
  const auto thread_count =
      std::min<std::size_t>(thread_count_, directories.size() / min_directories_per_thread);
  if (thread_count > 1) {
    Workers workers(thread_count, stop_, [] {});
    workers.for_each(directories.size(),
                     [&](std::size_t i, unsigned /*worker*/) { prefetch_one(i, 1); });
  } else {
    for (std::size_t i = 0; i < directories.size(); ++i) prefetch_one(i, thread_count_);
  }
  return listings;
}

DirectoryPrefetcher::Entries DirectoryPrefetcher::list_directory(const std::string& directory,
                                                                 unsigned thread_count) {
  const auto reserve_memory = [&](std::size_t bytes) {
    check_stop(stop_);
    memory_.reserve(bytes);
  };
  return files_.list_directory(directory, {thread_count, stop_, reserve_memory});
}

}  // namespace millrace
