// Transfers ListSources to tasks, as side files and settings named after one key.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/job.h>
#include <millrace/list_source.h>
#include <millrace/lists.h>

namespace millrace::jobs {

void attach_lists(detail::JobSpec& job, std::string_view key, std::span<const ListSource> lists,
                  std::string_view delimiters);

/// A task's view of a ListSource. It is valid until the job ends.
struct AttachedList {
  const SideFile* file;
  ListFormat format;
  bool has_entries;  ///< Whether `file` holds encoded `ListSource::entries`.
};

std::vector<AttachedList> get_attached_lists(TaskContext& context, std::string_view key);

/// Reserves the memory that `read_list` needs for its UTF-8 copy of `list`.
void reserve_decoding_memory(TaskContext& context, const AttachedList& list);

/// Calls `on_entry` with each entry, and sends the list's warnings to `context`.
void read_attached_list(TaskContext& context, const AttachedList& list,
                        const std::function<void(const ListEntry&)>& on_entry);

}  // namespace millrace::jobs
