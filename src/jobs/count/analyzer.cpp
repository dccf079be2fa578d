#include "jobs/count/analyzer.h"

#include <algorithm>
#include <vector>

#include <millrace/count.h>
#include <millrace/utf8.h>

#include "base/messages.h"
#include "jobs/attached_dictionaries.h"
#include "jobs/count/settings.h"
#include "jobs/excerpt.h"

namespace millrace::jobs {
namespace {

WordRule make_word_rule(TaskContext& context) {
  using Words = CountOptions::Words;
  if (const auto delimiter = context.config().find(count_settings::delimiter)) {
    return WordRule::delimited_by(*delimiter);
  }
  const auto rule = static_cast<Words>(context.config().integer(count_settings::words, 0));
  if (rule == Words::unicode) return make_unicode_word_rule(context, count_settings::dictionaries);
  return rule == Words::letters ? WordRule::letters() : WordRule::whitespace();
}

}  // namespace

const Analyzer& Analyzer::get_shared(TaskContext& context) {
  return context.side_data<Analyzer>("the word lists", [&] { return Analyzer(context); });
}

Analyzer::Analyzer(TaskContext& context)
    : rule_(make_word_rule(context)),
      min_length_(context.config().integer(count_settings::min_length, 1)),
      has_filter_(min_length_ > 1),
      stops_at_sentence_end_(context.config().flag(count_settings::within_sentences)) {
  if (context.config().flag(count_settings::ignore_case)) rule_ = rule_.ignoring_case();
  for (const AttachedList& list : get_attached_lists(context, count_settings::stop_words)) {
    read_stop_list(context, list);
    has_filter_ = true;
  }
}

void Analyzer::read_stop_list(TaskContext& context, const AttachedList& list) {
  constexpr std::size_t reservation_step = 64 * 1024;
  const bool ignore_case = context.config().flag(count_settings::ignore_case);
  std::size_t reserved_bytes = 0;
  std::size_t entry_count = 0;
  std::size_t phrase_count = 0;
  read_attached_list(context, list, [&](const ListEntry& entry) {
    const std::string word = ignore_case ? fold_case(entry.text) : std::string(entry.text);
    if (const std::size_t peak = stop_words_.get_peak_bytes_to_add(word); peak > reserved_bytes) {
      reserved_bytes = peak + reservation_step;
      context.reserve_memory("the table of stop words", reserved_bytes);
    }
    stop_words_.add(word);
    ++entry_count;
    phrase_count += entry.text.contains(' ') ? 1 : 0;
  });
  // Real lists have a few phrases such as "no one". A list of mostly phrases would match nothing.
  if (2 * phrase_count > entry_count && !list.has_entries &&
      !context.config().find(count_settings::delimiter)) {
    fail(Error::Kind::input,
         "{}: its lines hold spaces, so they match no word; put one word on each line, or split "
         "them with `list_delimiter` ' '",
         escape_control_characters(list.file->path));
  }
}

std::size_t Analyzer::count_characters(std::string_view word) {
  return std::ranges::count_if(word, starts_character);
}

}  // namespace millrace::jobs
