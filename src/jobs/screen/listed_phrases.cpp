#include "jobs/screen/listed_phrases.h"

#include <utility>

#include "base/messages.h"
#include "jobs/attached_dictionaries.h"
#include "jobs/attached_lists.h"
#include "jobs/screen/settings.h"

namespace millrace::jobs {
namespace {

/// The default category of "lists/spam.txt" is "spam".
std::string_view get_category(const AttachedList& list, const ListEntry& entry) {
  if (!entry.category.empty()) return entry.category;
  const std::string_view list_path = list.file->path;
  const std::string_view name = list_path.substr(list_path.rfind('/') + 1);
  const std::size_t dot_offset = name.rfind('.');
  return dot_offset == 0 ? name : name.substr(0, dot_offset);
}

/// Calls `add_entry` with each entry, and adds the entry's position to an input error from it.
template <class AddEntry>
void read_phrases(TaskContext& context, const AttachedList& list, const AddEntry& add_entry) {
  read_attached_list(context, list, [&](const ListEntry& entry) {
    try {
      add_entry(entry);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::input) throw;
      fail(error.kind(), "{}:{}: {}", list.file->path, entry.line, error.what());
    }
  });
}

Phrases build_phrases(TaskContext& context) {
  using enum Phrases::Matching;
  std::size_t reserved_bytes = 0;
  Phrases::Builder builder(context.config().flag(screen_settings::loose) ? loose : strict,
                           [&](std::size_t added_bytes) {
                             reserved_bytes += added_bytes;
                             context.reserve_memory("the index of the lists", reserved_bytes);
                           });
  for (const AttachedList& list : get_attached_lists(context, screen_settings::terms)) {
    read_phrases(context, list, [&](const ListEntry& entry) {
      builder.add(entry.text, get_category(list, entry), entry.replacement);
    });
  }
  for (AttachedList& list : get_attached_lists(context, screen_settings::patterns)) {
    list.format = {.encoding = list.format.encoding, .delimiters = "\n", .is_pattern_list = true};
    read_phrases(context, list, [&](const ListEntry& entry) {
      builder.add_pattern(entry.text, get_category(list, entry), entry.replacement);
    });
  }
  if (context.config().flag(screen_settings::whole_words)) {
    builder.require_whole_words(make_unicode_word_rule(context, screen_settings::dictionaries));
  }
  for (AttachedList& list : get_attached_lists(context, screen_settings::allow)) {
    list.format.is_allow_list = true;
    read_phrases(context, list, [&](const ListEntry& entry) { builder.allow(entry.text); });
  }
  return std::move(builder).build();
}

}  // namespace

const Phrases& get_listed_phrases(TaskContext& context) {
  // The wrapper hides `Phrases::memory_bytes`, which `side_data` would reserve a second time.
  struct ReservedPhrases {
    Phrases phrases;
  };
  const auto build = [&] { return ReservedPhrases{build_phrases(context)}; };
  return context.side_data<ReservedPhrases>("the lists", build).phrases;
}

}  // namespace millrace::jobs
