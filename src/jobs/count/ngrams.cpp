#include "jobs/count/ngrams.h"

#include <algorithm>
#include <string>

#include <millrace/utf8.h>

namespace millrace::jobs {

std::size_t NGramExtractor::cut(std::string_view text) const {
  for (std::size_t end = text.size(); end > margin();) {
    end = analyzer_->rule().last_boundary(text.substr(0, end - margin()));
    if (end != 0 && can_complete_ngrams_from(text.substr(end, margin()))) return end;
  }
  return 0;
}

bool NGramExtractor::can_complete_ngrams_from(std::string_view after) const {
  // `cut` receives unvalidated bytes. The mapper only receives them once they are repaired.
  std::string whole_words;
  append_repaired_utf8(after.substr(0, analyzer_->rule().last_boundary(after)), whole_words);
  std::size_t missing_word_count = ngram_size_ - 1;
  for (const Word word : words(whole_words, analyzer_->rule())) {
    if (analyzer_->accepts(word) && --missing_word_count == 0) return true;
  }
  return false;
}

PaddedView NGramExtractor::extend_line(PaddedView line, PaddedView after) {
  return {line.data(), line.size() + std::min(after.find_first_of("\r\n"), after.size())};
}

void NGramExtractor::complete_ngrams_from(PaddedView after) {
  const std::size_t target_word_count = word_count_ + ngram_size_ - 1;
  for (const Word word : words(after, analyzer_->rule())) {
    append_word(word);
    if (word_count_ == target_word_count) return;
  }
}

void NGramExtractor::retain_incomplete_ngrams() {
  const std::size_t first = word_count_ - std::min(word_count_, ngram_size_ - 1);
  const std::size_t discarded_size = word_offsets_[first];
  word_count_ -= first;
  for (std::size_t index = 0; index <= word_count_; ++index) {
    word_offsets_[index] = word_offsets_[first + index] - discarded_size;
  }
  std::memmove(joined_.data(), joined_.data() + discarded_size, word_offsets_[word_count_]);
  joined_.truncate(word_offsets_[word_count_]);
  flush_threshold_ = joined_.size() + batch_bytes;
}

}  // namespace millrace::jobs
