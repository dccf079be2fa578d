#include "jobs/report/page.h"

#include <algorithm>
#include <ctime>
#include <deque>
#include <memory>
#include <utility>

#include <millrace/detail/strings.h>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "engine/task/counter_names.h"
#include "engine/task/side_output.h"
#include "formats/json/json_row_writer.h"
#include "jobs/excerpt.h"

namespace millrace::embedded {

std::string_view page_html();
std::string_view components_js();
std::string_view labels_js();
std::string_view style_css();

}  // namespace millrace::embedded

namespace millrace::jobs {
namespace {

/// Retains the latest warnings, because the last ones are the summaries.
class WarningLog {
 public:
  void append(std::string_view message) {
    constexpr std::size_t max_warnings = 20;
    warnings_.push_back(spell_options_as_flags(std::string(message)));
    if (warnings_.size() <= max_warnings) return;
    warnings_.pop_front();
    ++discarded_count_;
  }

  std::vector<std::string> get_lines() const {
    std::vector<std::string> lines(warnings_.begin(), warnings_.end());
    if (discarded_count_ != 0) {
      lines.push_back(str_format("and {} earlier warnings", discarded_count_));
    }
    return lines;
  }

 private:
  std::deque<std::string> warnings_;
  std::uint64_t discarded_count_ = 0;
};

void validate_report_path(const std::string& path) {
  if (!ends_with_ignoring_case(path, ".html") && !ends_with_ignoring_case(path, ".htm")) {
    fail(Error::Kind::usage, "`report` needs a file name that ends in .html, not '{}'", path);
  }
  if (path.contains("://")) fail(Error::Kind::usage, "`report` needs a local file, not {}", path);
}

/// Whether the regular file `path` starts as the reports of every release do: with page.html up to
/// the end of its title.
bool is_earlier_report(FileSystem& files, const std::string& path) {
  const std::string_view html = embedded::page_html();
  const std::string_view signature = html.substr(0, html.find("</title>"));
  std::string prefix(signature.size(), '\0');
  prefix.resize(files.open(path)->read_at(0, prefix.data(), prefix.size()));
  return prefix == signature;
}

StagedOutput& stage_report(const SideOutputContext& context, const std::string& path) {
  const std::optional<FileStatus> status = context.files.get_status(path);
  if (status &&
      (status->type != FileStatus::Type::regular || !is_earlier_report(context.files, path))) {
    fail(Error::Kind::output,
         "`report` replaces only an earlier report, and {} is {}; choose another path", path,
         status->type == FileStatus::Type::directory ? "a directory" : "another file");
  }
  return context.transaction.add_file(path, status);
}

std::string describe_inputs(const Options& options) {
  constexpr std::size_t max_named_inputs = 3;
  std::string text;
  for (std::size_t index = 0; index < options.inputs.size(); ++index) {
    if (index == max_named_inputs) {
      return str_format("{} and {} more", text, options.inputs.size() - index);
    }
    const std::string& path = options.inputs[index].path;
    text += (index == 0 ? "" : ", ") + (path == "-" ? "standard input" : path);
  }
  return text;
}

std::string format_page_strings(std::vector<std::string> texts) {
  for (std::string& text : texts) text = format_page_string(text);
  return str_format("[{}]", detail::join(texts, ","));
}

class ReportOutput final : public SideOutput {
 public:
  ReportOutput(const SideOutputContext& context, ReportPage page,
               std::shared_ptr<const WarningLog> warnings)
      : page_(std::move(page)),
        inputs_(describe_inputs(context.options)),
        warnings_(std::move(warnings)),
        file_(stage_report(context, page_.path)) {}

  void write(const Report& report) override {
    const std::string data = str_format(
        R"({{"time":{},"inputs":{},"flags":{},"warnings":{},"files":{},"skipped":{},"bytes":{},{}}})",
        start_time_, format_page_string(inputs_), format_page_strings(page_.flags),
        format_page_strings(warnings_->get_lines()), report.counter(counters::files_read),
        report.counter(counters::files_skipped), report.counter(counters::bytes_read),
        page_.format_data(report));
    const std::string_view style = embedded::style_css();
    const std::string_view labels = embedded::labels_js();
    const std::string_view components = embedded::components_js();
    try {
      file_.write(
          str_vformat(embedded::page_html(),
                      std::make_format_args(style, data, labels, components, page_.script)));
    } catch (const Error& error) {
      fail(error.kind(), "cannot write the report {}: {}", page_.path, error.what());
    }
  }

 private:
  ReportPage page_;
  std::time_t start_time_ = std::time(nullptr);
  std::string inputs_;
  std::shared_ptr<const WarningLog> warnings_;
  StagedOutput& file_;
};

}  // namespace

void add_report_page(detail::JobSpec& job, Options& options, ReportPage page) {
  validate_report_path(page.path);
  const auto warnings = std::make_shared<WarningLog>();
  options.on_warning = [warnings, next = std::move(options.on_warning)](std::string_view message) {
    if (next) next(message);
    warnings->append(message);
  };
  job.side_outputs.emplace_back(
      [warnings, content = std::move(page)](const SideOutputContext& context) {
        return std::make_unique<ReportOutput>(context, content, warnings);
      });
}

std::string format_page_string(std::string_view text) {
  std::string json;
  append_json_string(make_excerpt(text), json);
  return json;
}

}  // namespace millrace::jobs
