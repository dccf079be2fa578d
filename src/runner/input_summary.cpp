#include "runner/input_summary.h"

#include <map>
#include <string>
#include <utility>

#include "base/messages.h"
#include "engine/task/counter_names.h"
#include "formats/columns.h"

namespace millrace {
namespace {

void warn(const Options& options, const std::string& message) {
  if (options.on_warning) options.on_warning(message);
}

/// Warns unless `skip_counts` has only markers, which every job's output has and which hold no
/// text. Returns their sum.
std::uint64_t summarize_skips(const Options& options, std::uint64_t read_count,
                              std::string_view noun,
                              const std::map<SkipReason, std::uint64_t>& skip_counts) {
  std::uint64_t total = 0;
  std::string details;
  for (const auto& [reason, count] : skip_counts) {
    details += str_format("{}{} {}", total == 0 ? "" : ", ", count,
                          skip_reasons.at(std::to_underlying(reason)).name);
    total += count;
  }
  if (skip_counts.size() > skip_counts.count(SkipReason::marker)) {
    warn(options, str_format("read {} {}{} and skipped {}: {}", read_count, noun,
                             read_count == 1 ? "" : "s", total, details));
  }
  return total;
}

void warn_about_skipped_members(const Options& options, const Report& report) {
  std::map<SkipReason, std::uint64_t> skip_counts;
  for (std::size_t index = 0; index < skip_reasons.size(); ++index) {
    const auto reason = static_cast<SkipReason>(index);
    if (const std::uint64_t count = report.counter(get_skipped_members_counter(reason))) {
      skip_counts[reason] = count;
    }
  }
  summarize_skips(options, report.counter(members_read_counter), "archive member", skip_counts);
  // The listing makes this check for files, but cannot see into an archive.
  if (report.counter(counters::documents_read) == 0 && report.counter(members_read_counter) == 0 &&
      (skip_counts.contains(SkipReason::excluded) ||
       skip_counts.contains(SkipReason::not_included))) {
    fail(Error::Kind::usage, "`include` and `exclude` leave no file to read");
  }
}

}  // namespace

void report_listing(const Listing& listing, const Options& options, Report& report) {
  report.skipped = listing.warnings;
  for (const std::string& skipped : report.skipped) warn(options, "skipped " + skipped);

  for (const auto& [reason, count] : listing.skip_counts) {
    const std::string_view reason_name = skip_reasons.at(std::to_underlying(reason)).name;
    report.counters.emplace(str_format("{} ({})", counters::files_skipped, reason_name), count);
  }
  const std::size_t file_count = listing.files.size();
  report.counters.emplace(counters::files_read, file_count);
  report.counters.emplace(counters::files_skipped,
                          summarize_skips(options, file_count, "file", listing.skip_counts));
}

void warn_about_input_counters(const Options& options, const Report& report) {
  warn_about_skipped_members(options, report);
  if (const std::uint64_t count = report.counter(counters::bad_bytes_replaced)) {
    warn(options, str_format("replaced {} invalid byte sequence{} with U+FFFD", count,
                             count == 1 ? "" : "s"));
  }
  if (const std::uint64_t count = report.counter(counters::records_without_field)) {
    const bool is_exhaustive = options.listing == InputOptions::Listing::exhaustive;
    warn(options,
         str_format("{} {} no field {}, and {}", count, count == 1 ? "record has" : "records have",
                    format_names(options.field),
                    is_exhaustive ? "every value was read instead" : "counted as empty"));
  }
}

}  // namespace millrace
