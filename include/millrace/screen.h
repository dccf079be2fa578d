// `millrace screen` as a function. docs/screening.md describes each option under its flag's name.
#pragma once

#include <array>
#include <cstddef>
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

/// One occurrence of a term. The views are valid until the callback returns.
struct HitRow {
  std::string_view document;     ///< As `Document::name`.
  std::uint64_t file_index = 0;  ///< As `Document::file`.
  std::uint64_t record = 0;      ///< As `Document::record`.
  std::uint64_t line = 0;        ///< From 1.
  std::uint64_t column = 0;      ///< From 1, in code points.
  std::string_view term;         ///< As first listed.
  std::string_view category;     ///< The term's categories, joined by commas.
  std::string_view context;      ///< The hit within part of its line. It may contain controls.
  std::size_t match_begin = 0;   ///< The hit's range in `context`, in bytes.
  std::size_t match_end = 0;
  bool is_loose = false;                           ///< Whether only loose matching finds the hit.
  std::string_view replacement = {};               ///< Empty unless the term's list gives one.
  std::vector<std::string_view> kept_values = {};  ///< One for each of `Options::keep_field`.
};

/// The hits of one term, category or document. The views are valid until the callback returns.
struct HitTotalRow {
  std::string_view name;
  std::uint64_t hit_count = 0;
  std::vector<std::string_view> kept_values = {};  ///< Of a document, as in HitRow.
};

/// The result for one document. The views are valid until the callback returns.
struct VerdictRow {
  /// The most names that `terms` or `categories` lists before a final "…".
  static constexpr std::size_t max_name_count = 100;

  std::string_view document;  ///< As `Document::name`.
  std::string_view status;    ///< "clean", "flagged" or "unread".
  std::uint64_t hit_count = 0;
  std::string_view terms = {};  ///< Joined by commas, starting with the one that has the most hits.
  std::string_view categories = {};                ///< Of those terms, in the same order.
  std::vector<std::string_view> kept_values = {};  ///< As in HitRow.
};

struct ScreenSummary {
  /// Whether every input was read and has no hit. If an input was not read, either there are hits
  /// or `screen` throws.
  bool is_clean() const { return hit_count == 0; }

  std::uint64_t document_count = 0;
  std::uint64_t flagged_document_count = 0;
  std::uint64_t skipped_file_count = 0;
  std::uint64_t hit_count = 0;
  Report report = {};
};

struct ScreenOptions {
  enum class By { hit, term, category, document, verdict };

  /// The name of each value of By.
  static constexpr std::array<std::string_view, 5> by_names{"hit", "term", "category", "document",
                                                            "verdict"};
  static constexpr std::uint64_t max_context = 1000;

  /// At least one list of `terms` or `patterns` is required.
  std::vector<ListSource> terms = {};
  std::vector<ListSource> patterns = {};  ///< Regular expressions in RE2's syntax.
  std::vector<ListSource> allow = {};     ///< Phrases that suppress the hits inside them.
  std::string list_delimiter = {};        ///< The default for `ListSource::delimiters`.
  bool loose = false;
  bool whole_words = false;
  std::vector<ListSource> dictionaries = {};  ///< These require `whole_words`.

  By by = By::hit;
  std::optional<std::uint64_t> context = {};  ///< In code points. The default is 48 bytes.
  OutputFormat format = OutputFormat::tsv;
  std::string report = {};  ///< If not empty, the path of an HTML report to write.
};

/// Searches `options.inputs` for the listed terms, and writes the rows in `screen_options.format`
/// to `options.output` or standard output. `options` has `mask`, `write_clean`, `write_flagged` and
/// `keep_field`, and its `listing` is always `exhaustive`.
///
/// Throws Error(usage) for invalid options, JobFailed if there is no hit but an input was not read,
/// and otherwise as `run` does.
MILLRACE_API ScreenSummary screen(const ScreenOptions& screen_options, const Options& options);

/// The same, but passes each row to a callback, in order. The calls come from the job's threads,
/// one at a time. `options.output` must be empty. `on_hit` requires By::hit, `on_verdict`
/// By::verdict, and `on_total` any other value.
MILLRACE_API ScreenSummary screen(const ScreenOptions& screen_options, const Options& options,
                                  const std::function<void(const HitRow&)>& on_hit);
MILLRACE_API ScreenSummary screen(const ScreenOptions& screen_options, const Options& options,
                                  const std::function<void(const HitTotalRow&)>& on_total);
MILLRACE_API ScreenSummary screen(const ScreenOptions& screen_options, const Options& options,
                                  const std::function<void(const VerdictRow&)>& on_verdict);

}  // namespace millrace
