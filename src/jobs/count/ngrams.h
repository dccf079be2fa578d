#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <vector>

#include <millrace/buffer.h>
#include <millrace/document.h>
#include <millrace/text.h>

#include "jobs/count/analyzer.h"
#include "jobs/count/sentences.h"

namespace millrace::jobs {

/// Extracts the n-grams of accepted words within each line or sentence.
///
/// A long line spans several blocks, and an n-gram belongs to the block where it starts. `cut` ends
/// a block only where the rest of every such n-gram lies within the margin, so none is lost.
class NGramExtractor {
 public:
  NGramExtractor(const Analyzer& analyzer, std::size_t ngram_size)
      : analyzer_(&analyzer),
        ngram_size_(ngram_size),
        word_offsets_(batch_bytes / 2 + 2 * ngram_size + 2) {}

  std::size_t margin() const { return 8192 + 256 * ngram_size_; }
  std::size_t cut(std::string_view text) const;

  /// Calls `on_ngram` with each n-gram that starts in `text`, its words joined by one space.
  template <class Callback>
  void for_each(const Lines& text, Callback on_ngram) {
    for (const PaddedView line : lines(text)) {
      const PaddedView extended = line.end() == text.end() ? extend_line(line, text.after()) : line;
      for (std::size_t start = 0, end = 0; start < line.size(); start = end) {
        end = analyzer_->stops_at_sentence_end()
                  ? find_sentence_end(extended, start, analyzer_->rule())
                  : extended.size();
        start_sequence();
        const PaddedView sequence = line.slice(start, std::min(end, line.size()) - start);
        for (const Word word : words(sequence, analyzer_->rule())) {
          append_word(word);
          if (joined_.size() >= flush_threshold_) flush(on_ngram);
        }
        if (end > line.size()) complete_ngrams_from(extended.slice(line.size(), end - line.size()));
        emit_ngrams(on_ngram);
      }
    }
  }

 private:
  static constexpr std::size_t batch_bytes = 8192;

  /// Returns the last `line` of a block, extended by its continuation in the adjacent `after`.
  static PaddedView extend_line(PaddedView line, PaddedView after);

  void start_sequence() {
    joined_.clear();
    word_count_ = 0;
    flush_threshold_ = batch_bytes;
  }

  /// Also copies a rejected word, to be overwritten, which is faster than a branch.
  void append_word(Word word) {
    const auto accepted = static_cast<std::size_t>(analyzer_->accepts(word));
    constexpr std::size_t fixed_copy_size =
        32;  // Both buffers are padded, and a fixed size inlines.
    char* const destination = joined_.ensure_capacity(word.size() + 1);
    std::memcpy(destination, word.data(), fixed_copy_size);
    if (word.size() > fixed_copy_size) word.copy(destination, word.size());
    destination[word.size()] = ' ';
    joined_.set_end(destination + accepted * (word.size() + 1));
    word_count_ += accepted;
    word_offsets_[word_count_] = joined_.size();
  }

  template <class Callback>
  void emit_ngrams(const Callback& on_ngram) const {
    for (std::size_t end = ngram_size_; end <= word_count_; ++end) {
      const std::size_t start = word_offsets_[end - ngram_size_];
      on_ngram(joined_.view().slice(start, word_offsets_[end] - 1 - start));
    }
  }

  template <class Callback>
  void flush(const Callback& on_ngram) {
    emit_ngrams(on_ngram);
    retain_incomplete_ngrams();
  }

  void retain_incomplete_ngrams();
  void complete_ngrams_from(PaddedView after);
  bool can_complete_ngrams_from(std::string_view after) const;

  const Analyzer* analyzer_;
  std::size_t ngram_size_;
  Buffer joined_;                          ///< The latest words, each followed by a space.
  std::vector<std::size_t> word_offsets_;  ///< Of each word in `joined_`, and of its end.
  std::size_t word_count_ = 0;
  std::size_t flush_threshold_ = 0;
};

}  // namespace millrace::jobs
