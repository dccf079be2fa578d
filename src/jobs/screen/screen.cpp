#include <millrace/screen.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/unicode/ascii.h"
#include "engine/input/skip_policy.h"
#include "engine/task/counter_names.h"
#include "io/file_system.h"
#include "jobs/attached_lists.h"
#include "jobs/builtin_job.h"
#include "jobs/report/screen_page.h"
#include "jobs/screen/document_reducer.h"
#include "jobs/screen/hit_mapper.h"
#include "jobs/screen/hit_reducer.h"
#include "jobs/screen/hit_totals.h"
#include "jobs/screen/schema.h"
#include "jobs/screen/settings.h"
#include "jobs/screen/totals.h"
#include "runner/hadoop/paths.h"

namespace millrace::jobs {
namespace {

using By = ScreenOptions::By;

/// Throws if a result with no hits would wrongly imply that all input is clean.
void check_all_inputs_read(const ScreenSummary& summary) {
  std::string all_reasons;
  std::string unread_reasons;
  std::uint64_t unread_count = 0;
  for (std::size_t index = 0; index < skip_reasons.size(); ++index) {
    const auto& [reason, leaves_text_unread] = skip_reasons.at(index);
    const std::uint64_t file_count =
        summary.report.counter(str_format("{} ({})", counters::files_skipped, reason)) +
        summary.report.counter(get_skipped_members_counter(static_cast<SkipReason>(index)));
    if (file_count == 0) continue;
    const auto append_reason = [&](std::string& reasons) {
      reasons += str_format("{}{} {}", reasons.empty() ? "" : ", ", file_count, reason);
    };
    append_reason(all_reasons);
    if (!leaves_text_unread) continue;
    append_reason(unread_reasons);
    unread_count += file_count;
  }
  if (unread_count != 0) {
    fail(Error::Kind::input,
         "found nothing, but could not read {} input{} ({}); make each one a readable file, or "
         "name it as an input",
         unread_count, unread_count == 1 ? "" : "s", unread_reasons);
  }
  if (summary.document_count == 0 && !all_reasons.empty()) {
    fail(Error::Kind::input, "read no document, and skipped {}; name the files to screen{}",
         all_reasons, all_reasons.contains("hidden") ? ", or add `hidden`" : "");
  }
}

ScreenSummary summarize_screening(const Report& report) {
  return {.document_count = report.counter(counters::documents_read),
          .flagged_document_count = report.counter(screen_counters::flagged_documents),
          .skipped_file_count = report.counter(counters::files_skipped),
          .hit_count = report.counter(screen_counters::hits),
          .report = report};
}

detail::JobSpec make_screen_job(const ScreenOptions& screen, const Options& options) {
  const auto add_masking = [](const auto& job) -> detail::JobSpec {
    return job.masking(get_listed_phrases).spec();
  };
  if (screen.by == By::hit) return add_masking(job<HitMapper>("screen").reducer<HitReducer>());
  const bool needs_deltas = !screen.report.empty() || !options.keep_field.empty();
  if (screen.by == By::verdict || (screen.by == By::document && needs_deltas)) {
    return add_masking(job<HitMapper>("screen").reducer<DocumentReducer>());
  }
  if (!needs_deltas) {
    return add_masking(job<TotalsMapper>("screen").combiner<Sum>().reducer<TotalsReducer>());
  }
  const auto totals = job<HitTotalsMapper>().combiner<Sum>().reducer<TotalsReducer>();
  return add_masking(job<HitMapper>("screen").reducer<HitTotalsReducer>().then(totals));
}

/// A list that cannot be read twice, or only on a cluster, is assumed to have them if it is a
/// table.
bool predict_replacements(const ListSource& list, std::string_view default_delimiters) {
  constexpr std::uint64_t max_preview_size = 16 * mib;
  if (list.entries) {
    return !std::ranges::all_of(*list.entries, &std::string::empty,
                                &ListSource::Entry::replacement);
  }
  std::string bytes = list.bytes.value_or("");
  if (!list.bytes) {
    FileSystem& files = local_file_system();
    const auto status = hadoop::has_scheme(list.path) ? std::nullopt : files.get_status(list.path);
    if (!status || status->type != FileStatus::Type::regular || status->size > max_preview_size) {
      return std::ranges::any_of(std::array{".csv", ".tsv", ".xlsx"}, [&](std::string_view suffix) {
        return ends_with_ignoring_case(list.path, suffix);
      });
    }
    bytes.resize(status->size);
    bytes.resize(files.open(list.path)->read_at(0, bytes.data(), bytes.size()));
  }
  bool has_replacements = false;
  read_list(bytes, list.path,
            {.encoding = list.encoding,
             .delimiters = list.delimiters ? *list.delimiters : default_delimiters,
             .has_shared_delimiters = !list.delimiters},
            [&](const ListEntry& entry) { has_replacements |= !entry.replacement.empty(); });
  return has_replacements;
}

void validate_screen_options(const ScreenOptions& screen, const Options& options) {
  const auto require = [](bool condition, std::string_view message) {
    if (!condition) fail(Error::Kind::usage, "{}", message);
  };
  require(!screen.terms.empty() || !screen.patterns.empty(),
          "name a list of terms with `terms`, or of patterns with `patterns`");
  require(screen.dictionaries.empty() || screen.whole_words,
          "`dictionary` applies only with `whole_words`");
  require(options.reducers != 0, "`reducers` is 0, but screening requires 1 or more");
  require(!options.replace || !options.mask.empty(), "`replace` applies only with `mask`");
  require(options.keep_field.empty() || (screen.by != By::term && screen.by != By::category),
          "`keep_field` needs rows of one document each; set `by` to hit, document or verdict");
  if (screen.context > ScreenOptions::max_context) {
    fail(Error::Kind::usage, "`context` is at most {} characters", ScreenOptions::max_context);
  }
}

void require_row_type(const ScreenOptions& screen, std::string_view row_type) {
  const std::string_view expected = screen.by == By::hit       ? "HitRow"
                                    : screen.by == By::verdict ? "VerdictRow"
                                                               : "HitTotalRow";
  if (row_type == expected) return;
  fail(Error::Kind::usage, "`by` is {}, so the callback must take a {}",
       ScreenOptions::by_names.at(std::to_underlying(screen.by)), expected);
}

ScreenSummary run_screen(const ScreenOptions& screen, const Options& caller_options,
                         const EncodedRowCallback& on_row) {
  namespace key = screen_settings;
  Options options = resolve_options(caller_options, key::prefix);
  options.listing = Options::Listing::exhaustive;
  validate_screen_options(screen, options);

  detail::JobSpec job = make_screen_job(screen, options);
  attach_lists(job, key::terms, screen.terms, screen.list_delimiter);
  attach_lists(job, key::allow, screen.allow, screen.list_delimiter);
  attach_lists(job, key::patterns, screen.patterns, "");
  attach_lists(job, key::dictionaries, screen.dictionaries, screen.list_delimiter);
  add_setting(job, key::whole_words, screen.whole_words);
  add_setting(job, key::loose, screen.loose);
  add_setting(job, key::by, std::to_underlying(screen.by));
  add_setting(job, key::has_report, !screen.report.empty());
  if (screen.context) add_setting(job, key::context, *screen.context);
  set_kept_fields(job.settings, options.keep_field);
  if (!on_row) {
    // A header is written before any task has read the lists, and the rows must agree with it.
    const bool has_hit_header = screen.by == By::hit && screen.format == OutputFormat::csv;
    const bool has_replacements =
        has_hit_header && std::ranges::any_of(screen.terms, [&](const ListSource& list) {
          return predict_replacements(list, screen.list_delimiter);
        });
    if (has_hit_header) add_setting(job, key::has_replacements, has_replacements);
    set_text_format(job, key::format, screen.format,
                    make_screen_schema(job.settings, has_replacements));
  }

  ScreenStatistics statistics;
  screen_statistics_accumulator.merge_into(options, statistics);
  if (!screen.report.empty()) add_report_page(job, options, make_screen_page(screen, statistics));

  prepend_pre_commit_check(options, [](const Report& report) {
    const ScreenSummary summary = summarize_screening(report);
    if (summary.hit_count == 0) check_all_inputs_read(summary);
  });
  return summarize_screening(run_builtin_job(job, options, on_row));
}

}  // namespace
}  // namespace millrace::jobs

namespace millrace {

ScreenSummary screen(const ScreenOptions& screen_options, const Options& options) {
  return jobs::run_screen(screen_options, options, {});
}

ScreenSummary screen(const ScreenOptions& screen_options, const Options& options,
                     const std::function<void(const HitRow&)>& on_hit) {
  jobs::require_row_type(screen_options, "HitRow");
  return jobs::run_screen(screen_options, options, jobs::make_row_decoder(on_hit));
}

ScreenSummary screen(const ScreenOptions& screen_options, const Options& options,
                     const std::function<void(const HitTotalRow&)>& on_total) {
  jobs::require_row_type(screen_options, "HitTotalRow");
  return jobs::run_screen(screen_options, options, jobs::make_row_decoder(on_total));
}

ScreenSummary screen(const ScreenOptions& screen_options, const Options& options,
                     const std::function<void(const VerdictRow&)>& on_verdict) {
  jobs::require_row_type(screen_options, "VerdictRow");
  return jobs::run_screen(screen_options, options, jobs::make_row_decoder(on_verdict));
}

}  // namespace millrace
