#include "io/local_directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <utility>

#include "base/workers.h"
#include "io/local_file.h"

namespace millrace {
namespace {

using Kind = Error::Kind;

constexpr std::size_t batch_size = 1024;

std::vector<DirectoryEntry> read_names(const std::string& directory,
                                       const ListingOptions& listing) {
  std::vector<DirectoryEntry> entries;
  std::size_t unreserved_bytes = 0;
  const auto add_entry = [&](const char* name, unsigned char type) {
    const bool is_link = type == DT_UNKNOWN
                             ? std::filesystem::is_symlink(std::filesystem::path(directory) / name)
                             : type == DT_LNK;
    entries.push_back({name, is_link, {}});
    unreserved_bytes += entries.back().get_memory_size();
    if (entries.size() % batch_size == 0)
      listing.reserve_memory(std::exchange(unreserved_bytes, 0));
  };
  if (!for_each_directory_entry(directory, add_entry))
    fail_system_call(Kind::input, "list", directory);
  listing.reserve_memory(unreserved_bytes);
  return entries;
}

void load_statuses(std::span<DirectoryEntry> entries, const std::string& directory,
                   const ListingOptions& listing) {
  const auto load_batch = [&](std::size_t batch_index, unsigned /*worker*/) {
    check_stop(listing.stop);
    // Threads that shared a descriptor would contend for its reference count.
    const int descriptor = open_or_fail(directory, O_PATH | O_DIRECTORY, Kind::input, "list");
    const LocalFile closer(descriptor, directory);
    const std::size_t end = std::min(entries.size(), (batch_index + 1) * batch_size);
    for (std::size_t i = batch_index * batch_size; i < end; ++i) {
      entries[i].status = get_status_at(descriptor, entries[i].name.c_str(), directory);
    }
  };
  const std::size_t batch_count = (entries.size() + batch_size - 1) / batch_size;
  if (listing.threads > 1 && batch_count > 1) {
    Workers workers(std::min<std::size_t>(listing.threads, batch_count), listing.stop, [] {});
    return workers.for_each(batch_count, load_batch);
  }
  for (std::size_t batch_index = 0; batch_index < batch_count; ++batch_index)
    load_batch(batch_index, 0);
}

}  // namespace

std::optional<FileStatus> get_status_at(int directory, const char* name,
                                        const std::string& display_name) {
  struct stat native{};
  if (::fstatat(directory, name, &native, 0) != 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP) return std::nullopt;
    fail_system_call(Kind::input, "read", display_name);
  }
  FileStatus status = to_file_status(native);
  constexpr mode_t all_read_bits = S_IRUSR | S_IRGRP | S_IROTH;
  status.readable = (native.st_mode & all_read_bits) == all_read_bits ||
                    ::faccessat(directory, name, R_OK, AT_EACCESS) == 0;
  return status;
}

bool for_each_directory_entry(const std::string& directory,
                              const std::function<void(const char*, unsigned char)>& on_entry) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(directory.c_str()), ::closedir);
  if (!stream) return false;
  while (true) {
    errno = 0;
    const dirent* entry = ::readdir(stream.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") on_entry(entry->d_name, entry->d_type);
  }
  if (errno != 0) fail_system_call(Kind::input, "list", directory);
  return true;
}

std::vector<DirectoryEntry> list_local_directory(const std::string& directory,
                                                 const ListingOptions& listing) {
  std::vector<DirectoryEntry> entries = read_names(directory, listing);
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  load_statuses(entries, directory, listing);
  return entries;
}

}  // namespace millrace
