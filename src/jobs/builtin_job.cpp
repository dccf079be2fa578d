#include "jobs/builtin_job.h"

#include <utility>

#include "runner/hadoop_keys.h"

namespace millrace::jobs {

Options resolve_options(Options options, std::string_view internal_prefix) {
  for (const auto& [key, value] : options.settings.all()) {
    if (!key.starts_with(internal_prefix)) continue;
    fail(Error::Kind::usage,
         "the setting {} is internal to this job; use the job's options instead", key);
  }
  apply_hadoop_keys(options);
  return options;
}

void set_text_format(detail::JobSpec& job, const char* format_key, OutputFormat format,
                     const RowSchema& schema) {
  add_setting(job, format_key, std::to_underlying(format));
  job.header = make_row_writer(format, schema)->format_header();
}

void prepend_pre_commit_check(Options& options, std::function<void(const Report&)> check) {
  options.pre_commit_check = [first = std::move(check),
                              second = std::move(options.pre_commit_check)](const Report& report) {
    first(report);
    if (second) second(report);
  };
}

Report run_builtin_job(const detail::JobSpec& job, Options options,
                       const EncodedRowCallback& on_row) {
  if (options.output.empty() && options.reducers > 1) options.reducers = 1;
  if (!on_row) return run(AnyJob(job), options);
  return detail::run_for_pairs(job, options, [&](std::string_view pairs) {
    detail::for_each_pair(pairs, [&](detail::Pair pair) { on_row(pair.key); });
  });
}

}  // namespace millrace::jobs
