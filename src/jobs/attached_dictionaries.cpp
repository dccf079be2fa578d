#include "jobs/attached_dictionaries.h"

#include <deque>
#include <string>
#include <vector>

#include <millrace/user_dictionary.h>

#include "base/messages.h"
#include "jobs/attached_lists.h"

namespace millrace::jobs {
namespace {

/// UserDictionary parses only files, so this converts `ListSource::entries` to a table.
std::string format_dictionary(TaskContext& context, const AttachedList& list) {
  std::string text = "word\tfrequency\n";
  read_attached_list(context, list, [&](const ListEntry& entry) {
    text += str_format("{}\t{}\n", entry.text, entry.category);
  });
  return text;
}

}  // namespace

WordRule make_unicode_word_rule(TaskContext& context, std::string_view key) {
  const std::vector<AttachedList> lists = get_attached_lists(context, key);
  if (lists.empty()) return WordRule::unicode();
  const ListFormat format{.delimiters = lists.front().format.delimiters};
  std::vector<UserDictionary::File> files;
  std::deque<std::string> converted_lists;
  for (const AttachedList& list : lists) {
    const auto& [path, bytes] = *list.file;
    if (list.format.delimiters != format.delimiters) {
      fail(Error::Kind::usage, "{}: all dictionaries need the same `list_delimiter`", path);
    }
    reserve_decoding_memory(context, list);
    files.push_back(
        {list.has_entries ? converted_lists.emplace_back(format_dictionary(context, list)) : bytes,
         path, list.format.encoding});
  }
  context.reserve_memory("compiling the dictionaries",
                         UserDictionary::estimate_build_memory(files, format));
  const UserDictionary dictionary(files, format);
  for (const std::string& warning : dictionary.warnings()) context.warn(warning);
  if (dictionary.skipped_entry_count() != 0) {
    context.warn(
        str_format("skipped {} of the dictionary's entries: a word must have a letter, digit or "
                   "Han character, no space, kana or Thai, and at most 32 characters",
                   dictionary.skipped_entry_count()));
  }
  return WordRule::unicode(dictionary);
}

}  // namespace millrace::jobs
