#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <millrace/mapper.h>
#include <millrace/text.h>

#include "jobs/count/analyzer.h"
#include "jobs/count/ngrams.h"
#include "jobs/count/script_sample.h"
#include "jobs/count/settings.h"
#include "jobs/count/word_count_table.h"
#include "jobs/term_stats.h"
#include "jobs/whole_document.h"

namespace millrace::jobs {

/// The base of both mappers. It extracts the terms to count, which are words or n-grams.
class TermExtractor {
 public:
  void setup(TaskContext& context) {
    analyzer_ = &Analyzer::get_shared(context);
    const std::size_t ngram_size = context.config().integer(count_settings::ngram, 1);
    if (ngram_size > 1) ngrams_.emplace(*analyzer_, ngram_size);
    if (context.config().flag(count_settings::samples_script)) script_sample_.emplace();
  }

  void cleanup(TaskContext& context) const {
    if (script_sample_) script_sample_accumulator.add(context, *script_sample_);
  }

  std::size_t cut(std::string_view text) const {
    return ngrams_ ? ngrams_->cut(text) : analyzer_->rule().last_boundary(text);
  }

  std::size_t margin() const { return ngrams_ ? ngrams_->margin() : 0; }

 protected:
  /// Single words are not filtered here. The reducer filters each distinct word once.
  template <class Callback, class WordsCallback>
  void for_each_term(const Lines& text, Callback on_term, WordsCallback on_words) {
    if (script_sample_) script_sample_->add_block(text);
    if (ngrams_) return ngrams_->for_each(text, on_term);
    on_words(words(text, analyzer_->rule()));
  }

  template <class Callback>
  void for_each_term(const Lines& text, Callback on_term) {
    for_each_term(text, on_term, [&](Tokens&& terms) {
      for (const Word term : terms) on_term(term);
    });
  }

 private:
  const Analyzer* analyzer_ = nullptr;
  std::optional<NGramExtractor> ngrams_;
  std::optional<ScriptSample> script_sample_;
};

struct CountMapper : Mapper<std::string_view, std::uint64_t>, TermExtractor {
  void map(const Lines& text, Context& context) {
    for_each_term(
        text, [&context](Word term) { context.write(term, 1); },
        [&context](Tokens&& terms) { context.write_each(terms, 1); });
  }
};

/// A document's file index plus 1, and its record.
using DocumentId = std::pair<std::uint64_t, std::uint64_t>;
using TermInDocument = Ordered<std::string_view, DocumentId>;

/// The id for a document that the mapper has already added to `TermStats::document_count`.
inline constexpr DocumentId counted_document{};

/// A document that spans several blocks is counted by the reducer, which receives all its parts.
/// Most documents fit one block. Counting those here bounds the shuffle by the vocabulary size.
template <class Extractor = TermExtractor>
class DocumentMapper : public Mapper<TermInDocument, TermStats>, public Extractor {
 public:
  void map(const Lines& text, Context& context) {
    const DocumentId document{text.document().file + 1, text.document().record};
    const auto write_partial = [&](std::string_view term, std::uint64_t count) {
      context.write({term, document}, {count, 0});
    };
    bool is_whole = is_whole_document(text);
    this->for_each_term(text, [&](PaddedView term) {
      if (term_counts_.memory_bytes() + term.size() > max_table_bytes) [[unlikely]] {
        is_whole = false;
        term_counts_.drain(write_partial);
        if (term.size() > max_table_bytes) return write_partial(term, 1);
      }
      term_counts_.add(term);
    });
    if (!is_whole) return term_counts_.drain(write_partial);
    term_counts_.drain([&](std::string_view term, std::uint64_t count) {
      context.write({term, counted_document}, {count, 1});
    });
  }

 private:
  static constexpr std::size_t max_table_bytes = 700'000;

  WordCountTable term_counts_;
};

}  // namespace millrace::jobs
