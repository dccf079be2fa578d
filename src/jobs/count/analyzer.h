#pragma once

#include <cstddef>
#include <string_view>

#include <millrace/context.h>
#include <millrace/text.h>

#include "jobs/attached_lists.h"
#include "jobs/count/word_count_table.h"

namespace millrace::jobs {

/// The job's word rule and word filters.
class Analyzer {
 public:
  /// Returns the instance that all tasks of the process share.
  static const Analyzer& get_shared(TaskContext& context);

  /// Reserves memory for the lists before it allocates it, and sends their warnings to `context`.
  explicit Analyzer(TaskContext& context);

  const WordRule& rule() const { return rule_; }
  bool stops_at_sentence_end() const { return stops_at_sentence_end_; }

  /// Whether `word` has the minimum length and is not a stop word.
  template <class Text>
  bool accepts(Text word) const {
    return !has_filter_ || (has_min_length(word) && !stop_words_.contains(word));
  }

 private:
  void read_stop_list(TaskContext& context, const AttachedList& list);

  bool has_min_length(std::string_view word) const {
    return (word.size() + 3) / 4 >= min_length_ || count_characters(word) >= min_length_;
  }

  static std::size_t count_characters(std::string_view word);

  WordRule rule_;
  WordCountTable stop_words_;
  std::size_t min_length_;
  bool has_filter_;
  bool stops_at_sentence_end_;
};

}  // namespace millrace::jobs
