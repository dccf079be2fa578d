// The steps that `count` and `screen` share in the submitting process.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <millrace/job.h>

#include "base/messages.h"
#include "formats/output_format.h"

namespace millrace::jobs {

/// Receives a row in the encoding of its Codec. It is empty if rows are written as text.
using EncodedRowCallback = std::function<void(std::string_view)>;

template <class Row>
EncodedRowCallback make_row_decoder(const std::function<void(const Row&)>& on_row) {
  return [&on_row, decoder = Decoder()](std::string_view encoded) mutable {
    on_row(decoder.read<Row>(encoded));
  };
}

/// Returns `options` with Hadoop's keys applied. Throws Error(usage) if a key of its settings
/// starts with `internal_prefix`, since that would override one of the job's typed options.
Options resolve_options(Options options, std::string_view internal_prefix);

template <class Value>
void add_setting(detail::JobSpec& job, const char* key, const Value& value) {
  job.settings.set(key, str_format("{}", value));
}

/// Makes the job's RowOutput write text in `format`.
void set_text_format(detail::JobSpec& job, const char* format_key, OutputFormat format,
                     const RowSchema& schema);

/// Makes `check` run before any `pre_commit_check` that `options` already has.
void prepend_pre_commit_check(Options& options, std::function<void(const Report&)> check);

/// Runs the job. Without part files, it uses one reducer so that the rows form one sorted list.
Report run_builtin_job(const detail::JobSpec& job, Options options,
                       const EncodedRowCallback& on_row);

}  // namespace millrace::jobs
