#include "jobs/attached_lists.h"

#include <cstdint>
#include <memory>

#include <millrace/utf8.h>

#include "base/messages.h"

template <>
struct millrace::Codec<millrace::ListSource::Entry>
    : Fields<&ListSource::Entry::text, &ListSource::Entry::category,
             &ListSource::Entry::replacement> {};

namespace millrace::jobs {
namespace {

/// Returns null for a list that is read from its path.
std::shared_ptr<const SideFile> make_side_file(const ListSource& list) {
  if (!list.entries)
    return list.bytes ? std::make_shared<SideFile>(list.path, *list.bytes) : nullptr;
  if (list.entries->empty()) {
    fail(Error::Kind::usage, "{}: the list has no entries; add one, or omit the list", list.path);
  }
  Buffer encoded;
  for (const ListSource::Entry& entry : *list.entries) {
    Codec<ListSource::Entry>::encode(entry, encoded, false);
  }
  return std::make_shared<SideFile>(list.path, std::string(encoded.view()));
}

}  // namespace

void attach_lists(detail::JobSpec& job, std::string_view key, std::span<const ListSource> lists,
                  std::string_view delimiters) {
  job.settings.set(std::string(key), std::to_string(lists.size()));
  for (std::size_t index = 0; const ListSource& list : lists) {
    const std::string name = str_format("{}.{}", key, index++);
    job.side_files[name] = {list.path, make_side_file(list)};
    job.settings.set(name + ".encoding", list.encoding);
    job.settings.set(name + ".delimiters", list.delimiters.value_or(std::string(delimiters)));
    job.settings.set(name + ".has-shared-delimiters", list.delimiters ? "false" : "true");
    job.settings.set(name + ".has-entries", list.entries ? "true" : "false");
  }
}

std::vector<AttachedList> get_attached_lists(TaskContext& context, std::string_view key) {
  const Config& config = context.config();
  std::vector<AttachedList> lists(config.integer(key, 0));
  for (std::size_t index = 0; AttachedList& list : lists) {
    const std::string name = str_format("{}.{}", key, index++);
    list = {.file = &context.side_file(name),
            .format = {.encoding = config.text(name + ".encoding"),
                       .delimiters = config.text(name + ".delimiters"),
                       .has_shared_delimiters = config.flag(name + ".has-shared-delimiters")},
            .has_entries = config.flag(name + ".has-entries")};
  }
  return lists;
}

void reserve_decoding_memory(TaskContext& context, const AttachedList& list) {
  // In UTF-8, text from UTF-16 grows at most 1.5 times, and from a single-byte encoding 3 times.
  const std::size_t size = list.file->bytes.size();
  context.reserve_memory("decoding a list",
                         list.format.encoding.empty() ? size + size / 2 : 3 * size);
}

void read_attached_list(TaskContext& context, const AttachedList& list,
                        const std::function<void(const ListEntry&)>& on_entry) {
  const auto& [path, bytes] = *list.file;
  if (!list.has_entries) {
    reserve_decoding_memory(context, list);
    for (const std::string& warning : read_list(bytes, path, list.format, on_entry)) {
      context.warn(warning);
    }
    return;
  }
  Decoder decoder{bytes, {}};
  std::string repaired;
  for (std::uint64_t number = 1; !decoder.bytes.empty(); ++number) {
    const auto [text, category, replacement] = Codec<ListSource::Entry>::decode(decoder, false);
    repaired.clear();
    if (append_repaired_utf8(text, repaired) + append_repaired_utf8(category, repaired) +
            append_repaired_utf8(replacement, repaired) !=
        0) {
      fail(Error::Kind::input, "{}: entry {} is not UTF-8; convert it", path, number);
    }
    on_entry({text, category, number, replacement});
  }
}

}  // namespace millrace::jobs
