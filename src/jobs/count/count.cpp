#include <millrace/count.h>

#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "engine/task/counter_names.h"
#include "jobs/attached_lists.h"
#include "jobs/builtin_job.h"
#include "jobs/count/grouping.h"
#include "jobs/count/mappers.h"
#include "jobs/count/ranking.h"
#include "jobs/count/reducers.h"
#include "jobs/count/rows.h"
#include "jobs/count/settings.h"
#include "jobs/count/statistics.h"
#include "jobs/report/count_page.h"

namespace millrace::jobs {
namespace {

bool sorts_by_count(const CountOptions& count) {
  return count.top != 0 || count.sort == CountOptions::Sort::count;
}

/// Whether the reducer only has to add up, as in Hadoop's WordCount.
bool is_plain_sum(const CountOptions& count) {
  const bool has_filter = !count.stop_words.empty() || count.min_length > 1 || count.min_count > 1;
  return !has_filter && !sorts_by_count(count) && !count.documents && !count.is_grouped() &&
         count.format == OutputFormat::tsv && count.report.empty();
}

void validate_options(const CountOptions& count, const Options& options, bool is_plain) {
  constexpr auto usage = Error::Kind::usage;
  if (count.words && count.delimiter) fail(usage, "choose one of `words` and `delimiter`");
  if (count.delimiter) WordRule::delimited_by(*count.delimiter);  // Throws if it is invalid.
  if (!count.dictionaries.empty() && count.words != CountOptions::Words::unicode) {
    fail(usage, "`dictionary` needs `words` unicode");
  }
  if (count.top != 0 && count.sort == CountOptions::Sort::word) {
    fail(usage, "`top` sorts by count; omit `sort` word");
  }
  if (count.top != 0 && !count.is_grouped() && options.reducers > 1)
    fail(usage, "`top` requires one reducer; omit `reducers`");
  if (count.ngram == 0 || count.ngram > CountOptions::max_ngram) {
    fail(usage, "`ngram` is {}, but must be at least 1 and at most {}", count.ngram,
         CountOptions::max_ngram);
  }
  if (!count.group_by.empty() && count.group_by_file) {
    fail(usage, "choose one of `group_by` and `group_by_file`");
  }
  if (count.is_grouped() && !count.report.empty()) {
    fail(usage, "`report` cannot show groups; omit it, or omit `{}`",
         count.group_by_file ? "group_by_file" : "group_by");
  }
  if (!is_plain && options.reducers == 0) {
    fail(usage,
         "`reducers` is 0, but grouping, filtering, sorting and formatting require 1 or more");
  }
}

template <class M>
auto make_counting_job() {
  return job<M>("word count").template combiner<Sum>();
}

template <class M>
detail::JobSpec make_filtering_job(const CountOptions& count) {
  const auto counting = make_counting_job<M>();
  if (!sorts_by_count(count)) {
    return counting.template reducer<TermStatsReducer<M, CountRowOutput>>().spec();
  }
  if (count.top != 0) {
    return counting.template reducer<TermStatsReducer<M, TopCandidateOutput>>()
        .then(make_top_job())
        .spec();
  }
  return counting.template reducer<TermStatsReducer<M, TermStatsOutput>>()
      .then(make_ranking_job())
      .spec();
}

/// M writes the same types as the mapper `Ungrouped`, whose reducers it shares.
template <class M, class Ungrouped, class P>
detail::JobSpec make_grouped_job(const CountOptions& count) {
  const auto counting = make_counting_job<M>();
  if (sorts_by_count(count)) {
    return counting.template reducer<TermStatsReducer<Ungrouped, TermStatsOutput>>()
        .then(make_group_ranking_job())
        .spec();
  }
  return counting.template partitioner<P>()
      .template reducer<TermStatsReducer<Ungrouped, CountRowOutput>>()
      .spec();
}

detail::JobSpec make_count_job(const CountOptions& count, bool is_plain) {
  if (is_plain) return make_counting_job<CountMapper>().reducer<Sum>().spec();
  if (!count.is_grouped()) {
    return count.documents ? make_filtering_job<DocumentMapper<>>(count)
                           : make_filtering_job<CountMapper>(count);
  }
  return count.documents
             ? make_grouped_job<DocumentMapper<GroupedTermExtractor>, DocumentMapper<>,
                                GroupedDocumentPartitioner>(count)
             : make_grouped_job<GroupedCountMapper, CountMapper, GroupPartitioner>(count);
}

void add_count_settings(detail::JobSpec& job, const CountOptions& count, const Options& options) {
  namespace key = count_settings;
  const auto add_limit = [&](const char* name, std::uint64_t limit) {
    add_setting(job, name, std::min<std::uint64_t>(limit, INT64_MAX));
  };
  if (count.words) add_setting(job, key::words, std::to_underlying(*count.words));
  if (count.delimiter) add_setting(job, key::delimiter, *count.delimiter);
  add_setting(job, key::ignore_case, count.ignore_case);
  attach_lists(job, key::dictionaries, count.dictionaries, count.list_delimiter);
  attach_lists(job, key::stop_words, count.stop_words, count.list_delimiter);
  add_limit(key::min_length, count.min_length);
  add_limit(key::ngram, count.ngram);
  add_limit(key::min_count, count.min_count);
  add_limit(key::top, count.top);
  add_setting(job, key::within_sentences, count.within_sentences);
  add_setting(job, key::is_grouped, count.is_grouped());
  add_setting(job, key::group_by_file, count.group_by_file);
  add_setting(job, key::documents, count.documents);
  add_setting(job, key::separator, options.separator);
  add_setting(job, key::has_report, !count.report.empty());
  add_setting(job, key::samples_script,
              count.warn_of_unspaced_chinese && !count.words && !count.delimiter);
}

CountSummary run_count(const CountOptions& count, const Options& caller_options,
                       const EncodedRowCallback& on_row) {
  Options options = resolve_options(caller_options, count_settings::prefix);
  const bool is_plain = !on_row && is_plain_sum(count);
  validate_options(count, options, is_plain);
  if (!count.group_by.empty()) options.keep_field.push_back(count.group_by);

  detail::JobSpec job = make_count_job(count, is_plain);
  add_count_settings(job, count, options);
  if (!on_row) {
    set_text_format(job, count_settings::format, count.format, make_count_schema(job.settings));
  }

  CountStatistics statistics(!count.report.empty());
  count_statistics_accumulator.merge_into(options, statistics);
  ScriptSample script_sample;
  script_sample_accumulator.merge_into(options, script_sample);
  if (!count.report.empty()) add_report_page(job, options, make_count_page(count, statistics));

  const auto summarize = [&](const Report& report) -> CountSummary {
    if (!is_plain) return {statistics.total_count, statistics.distinct_count, report};
    return {report.counter(counters::map_output_records),
            report.counter(counters::reduce_input_groups), report};
  };
  prepend_pre_commit_check(options, [&](const Report& report) {
    if (count.on_summary) count.on_summary(summarize(report));
    if (script_sample.is_mostly_unspaced_chinese() && options.on_warning) {
      options.on_warning(
          "this is mostly Chinese with no spaces; `words` unicode cuts it into words");
    }
  });
  return summarize(run_builtin_job(job, options, on_row));
}

}  // namespace
}  // namespace millrace::jobs

namespace millrace {

CountSummary count(const CountOptions& count_options, const Options& options) {
  return jobs::run_count(count_options, options, {});
}

CountSummary count(const CountOptions& count_options, const Options& options,
                   const std::function<void(const CountRow&)>& on_row) {
  return jobs::run_count(count_options, options, jobs::make_row_decoder(on_row));
}

}  // namespace millrace
