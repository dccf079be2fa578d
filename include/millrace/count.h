// `millrace count` as a function. docs/counting.md describes each option under its flag's name.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/detail/export.h>
#include <millrace/list_source.h>
#include <millrace/options.h>
#include <millrace/output_format.h>
#include <millrace/report.h>

namespace millrace {

/// One result. Its views are valid until the callback returns.
struct CountRow {
  std::string_view word;  ///< A word, or an n-gram with one space between its words.
  std::uint64_t count = 0;
  std::uint64_t document_count = 0;  ///< 0 unless `CountOptions::documents` is set.
  std::string_view group = {};       ///< Empty unless the count is grouped.
};

/// Totals after `stop_words` and `min_length` are applied, and before `min_count` and `top`.
struct CountSummary {
  std::uint64_t total_count = 0;
  /// The number of distinct words, summed over the groups if any. 0 if `Options::reducers` is 0.
  std::uint64_t distinct_count = 0;
  Report report = {};
};

struct CountOptions {
  enum class Words { whitespace, letters, unicode };
  enum class Sort { word, count };

  /// The name of each value of Words.
  static constexpr std::array<std::string_view, 3> words_names{"whitespace", "letters", "unicode"};
  static constexpr std::uint64_t max_ngram = 1000;

  bool is_grouped() const { return !group_by.empty() || group_by_file; }

  std::optional<Words> words = {};            ///< The default is `whitespace`.
  std::optional<std::string> delimiter = {};  ///< Field separators, as an alternative to `words`.
  bool ignore_case = false;
  std::vector<ListSource> dictionaries = {};  ///< These require Words::unicode.
  std::vector<ListSource> stop_words = {};
  std::string list_delimiter = {};  ///< The default for `ListSource::delimiters`.
  std::uint64_t min_length = 1;     ///< In code points.
  std::uint64_t ngram = 1;
  bool within_sentences = false;  ///< N-grams stop at sentence-ending punctuation.

  /// If not empty, the field or column whose value is a record's group. Each group is then counted,
  /// filtered and ranked separately. A record without a value is in the group "".
  std::string group_by = {};
  bool group_by_file = false;  ///< The same, with `Document::path` as the group.

  std::uint64_t min_count = 1;
  bool documents = false;         ///< Also counts the documents that contain each word.
  std::optional<Sort> sort = {};  ///< The default is `word`, or `count` with `top`.
  std::uint64_t top = 0;          ///< The maximum number of rows in each group. 0 means no limit.
  OutputFormat format = OutputFormat::tsv;
  std::string report = {};  ///< If not empty, the path of an HTML report to write.

  /// Warns if the text is mostly unspaced Chinese and neither `words` nor `delimiter` is set.
  bool warn_of_unspaced_chinese = false;

  /// Called after the last row and before any output is committed. An exception fails the job.
  std::function<void(const CountSummary&)> on_summary = {};
};

/// Counts the words of `options.inputs`, and writes the rows in `count_options.format` to
/// `options.output` or standard output. Throws Error(usage) for invalid options, and otherwise as
/// `run` does.
MILLRACE_API CountSummary count(const CountOptions& count_options, const Options& options);

/// The same, but passes each row to `on_row`, in order. The calls come from the job's threads, one
/// at a time. `options.output` must be empty.
MILLRACE_API CountSummary count(const CountOptions& count_options, const Options& options,
                                const std::function<void(const CountRow&)>& on_row);

}  // namespace millrace
