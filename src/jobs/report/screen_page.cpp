#include "jobs/report/screen_page.h"

#include <millrace/detail/strings.h>

#include <utility>

#include "base/messages.h"
#include "engine/task/counter_names.h"
#include "jobs/excerpt.h"
#include "jobs/screen/settings.h"

namespace millrace::embedded {
std::string_view screen_js();
}

namespace millrace::jobs {
namespace {

/// `name_count` is the number of names with hits, of which `top_names` has the highest.
std::string format_breakdown(const TopKHeap& top_names, std::uint64_t name_count) {
  std::vector<std::string> rows;
  for (const auto& [name, stats] : top_names.get_sorted()) {
    rows.push_back(str_format("[{},{}]", format_page_string(name), stats.count));
  }
  return str_format(R"({{"all":{},"rows":[{}]}})", name_count, detail::join(rows, ","));
}

std::string format_categories(const ScreenStatistics& statistics) {
  TopKHeap top_categories(max_report_rows);
  for (const auto& [name, hit_count] : statistics.hit_counts_by_category) {
    top_categories.push(make_excerpt(name), {.count = hit_count});
  }
  return format_breakdown(top_categories, statistics.hit_counts_by_category.size());
}

std::string format_samples(const HitSamples& samples) {
  std::vector<std::string> rows;
  rows.reserve(samples.by_key.size());
  for (const auto& [id, hit] : samples.by_key) {
    rows.push_back(str_format(R"({{"document":{},"line":{},"column":{},"term":{},"category":{},)"
                              R"("before":{},"match":{},"after":{},"loose":{},"replacement":{}}})",
                              format_page_string(hit.document), hit.line, hit.column,
                              format_page_string(hit.term), format_page_string(hit.category),
                              format_page_string(hit.before), format_page_string(hit.match),
                              format_page_string(hit.after), hit.is_loose,
                              format_page_string(hit.replacement)));
  }
  return str_format("[{}]", detail::join(rows, ","));
}

std::string format_verdicts(const VerdictSamples& samples) {
  std::vector<std::string> rows;
  rows.reserve(samples.by_key.size());
  for (const auto& [rank, verdict] : samples.by_key) {
    rows.push_back(str_format(
        R"({{"document":{},"status":"{}","hits":{},"terms":{},"categories":{},"kept":{}}})",
        format_page_string(verdict.document), verdict.status, verdict.hit_count,
        format_page_string(verdict.terms), format_page_string(verdict.categories),
        format_page_string(verdict.kept_values)));
  }
  return str_format("[{}]", detail::join(rows, ","));
}

/// Returns a [role, name] for each list. Entries that were given directly stand for their name.
std::string format_lists(const ScreenOptions& options) {
  std::vector<std::string> rows;
  for (const auto& [role, lists] :
       {std::pair("terms", &options.terms), std::pair("patterns", &options.patterns),
        std::pair("allow", &options.allow), std::pair("dictionary", &options.dictionaries)}) {
    for (const ListSource& list : *lists) {
      std::string name = list.path;
      for (std::size_t index = 0;
           list.entries && index < list.entries->size() && name.size() <= max_excerpt_size;
           ++index) {
        name.append(index == 0 ? ": " : ", ").append((*list.entries)[index].text);
      }
      rows.push_back(str_format(R"(["{}",{}])", role, format_page_string(name)));
    }
  }
  return str_format("[{}]", detail::join(rows, ","));
}

std::string format_term_totals(const TermTotals& totals) {
  return format_breakdown(totals.get_top_terms(), totals.matched_term_count());
}

}  // namespace

ReportPage make_screen_page(const ScreenOptions& options, const ScreenStatistics& statistics) {
  const auto format_data = [&statistics, lists = format_lists(options)](const Report& report) {
    return str_format(
        R"("lists":{},"documents":{},"flagged":{},"hits":{},"categories":{},"terms":{},)"
        R"("documentsByTerm":{},"verdicts":{},"samples":{})",
        lists, report.counter(counters::documents_read),
        report.counter(screen_counters::flagged_documents), report.counter(screen_counters::hits),
        format_categories(statistics), format_term_totals(statistics.hits_by_term),
        format_term_totals(statistics.documents_by_term),
        format_verdicts(statistics.verdict_samples), format_samples(statistics.hit_samples));
  };
  std::vector<std::string> flags;
  if (options.loose) flags.emplace_back("--loose");
  if (options.whole_words) flags.emplace_back("--whole-words");
  return {options.report, embedded::screen_js(), flags, format_data};
}

}  // namespace millrace::jobs
