#include <millrace/command.h>
#include <millrace/detail/strings.h>

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <utility>

#include <millrace/job.h>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/unicode/simd/scan.h"
#include "command/common_flags.h"
#include "command/flag_parser.h"
#include "command/signals.h"
#include "command/status_line.h"
#include "io/file_system.h"
#include "runner/hadoop/child.h"
#include "runner/hadoop_keys.h"

namespace millrace {
namespace {

constexpr int failure_status = 2;
constexpr int closed_pipe_status = 128 + SIGPIPE;

std::string format_help(const Command::Help& help, std::span<const Command::Flag> own_flags,
                        std::span<const Command::Flag> common) {
  std::string text = str_format("Usage: {} [OPTIONS] {}\n\n", help.name, help.operands);
  if (!help.about.empty()) text += help.about + "\n";
  text += "An INPUT is a file, a directory, a glob, or - for standard input.\n";
  if (!help.examples.empty()) text += "\nExamples:\n" + help.examples;
  if (!own_flags.empty()) text += "\nOptions:\n" + describe_flags(own_flags);
  return text + "\nOptions of every job:\n" + describe_flags(common);
}

std::vector<Input> make_inputs(const std::vector<std::string>& operands,
                               const Input::Query& query) {
  if (query.url.empty() != query.sql.empty())
    fail(Error::Kind::usage, "--db and --query go together; give both");
  std::vector<Input> inputs;
  if (!query.url.empty()) inputs.push_back(Input::database(query.url, query.sql));
  inputs.insert(inputs.end(), operands.begin(), operands.end());
  if (inputs.empty()) inputs.emplace_back("-");
  return inputs;
}

void print_stats(const Report& report, StatusLine& status) {
  status.print(str_format("Job: {}", report.name));
  status.print(str_format("Outcome: {}", report.succeeded ? "SUCCEEDED" : "FAILED"));
  status.print(str_format("Time: {:.3f} s (map {:.3f} s, sort and reduce {:.3f} s)", report.seconds,
                          report.map_seconds, report.reduce_seconds));
  if (!report.succeeded) return;
  if (report.threads != 0) status.print(str_format("Threads: {}", report.threads));
  status.print(str_format("Shuffle: {}", report.shuffle));
  status.print("Counters:");
  for (const auto& [name, value] : report.counters)
    status.print(str_format("  {}={}", name, value));
}

void connect_to_terminal(Invocation& invocation, StatusLine& status,
                         const std::function<void(std::string_view)>& print_message) {
  Options& options = invocation.options;
  options.escape_controls = ::isatty(STDOUT_FILENO) != 0;
  if (invocation.quiet) return;
  options.on_warning = print_message;
  if (::isatty(STDERR_FILENO) == 0) return;
  options.on_progress = [&status](const Progress& progress) { status.show(progress); };
  // Results that reach the terminal, even through a pipe, must not overwrite the progress line.
  const auto results = local_file_system().get_standard_output_status();
  if (!results || results->type != FileStatus::Type::regular) {
    options.on_output = [&status] { status.stop(); };
  }
}

}  // namespace

Command::Command(Help help) : help_(std::move(help)) {}

void Command::add(Flag flag) {
  flags_.push_back(std::move(flag));
}

void Command::add_switch(std::string names, std::string help, bool& is_on) {
  add({std::move(names), "", std::move(help), [&is_on](std::string_view) { is_on = true; }});
}

void Command::add_number(std::string names, std::string help, std::uint64_t& number) {
  auto apply = [&number, name = std::string(get_long_name(names))](std::string_view value) {
    number = parse_count(name, value, 1, INT64_MAX);
  };
  add({std::move(names), "N", std::move(help), apply});
}

void Command::add_choice(std::string names, std::vector<std::string> choices, std::string help,
                         std::string& chosen) {
  std::string value_name = detail::join(choices, "|");
  auto apply = [&chosen, name = std::string(get_long_name(names)), choices = std::move(choices)](
                   std::string_view value) { chosen = parse_choice(name, value, choices); };
  add({std::move(names), std::move(value_name), std::move(help), apply});
}

int Command::run(int argc, char** argv, const std::function<Report(Options&)>& body) {
  StatusLine status;
  std::optional<SignalHandler> signals;
  Invocation invocation;
  const std::vector<Flag> common = make_common_flags(invocation);
  std::vector<Flag> all = flags_;
  all.insert(all.end(), common.begin(), common.end());

  const auto print_message = [&](std::string_view message) {
    status.print(str_format("{}: {}", help_.name, spell_options_as_flags(std::string(message))));
  };
  std::optional<Report> report;
  int exit_status = 0;
  try {
    const std::vector<std::string> operands = parse_flags(all, argc, argv);
    hadoop::run_if_task();
    if (invocation.help || invocation.version) {
      local_file_system().open_standard_output()->write(
          invocation.help
              ? format_help(help_, flags_, common)
              : str_format("millrace {} ({})\n", MILLRACE_VERSION, simd::get_target_name()));
      return 0;
    }
    Options& options = invocation.options;
    options.inputs = make_inputs(operands, invocation.query);
    options.stop = signals.emplace().stop_token();
    const std::stop_callback erase_progress(options.stop, [&] { status.stop(); });
    options.on_commit = [&signals] { signals->mark_committed(); };
    apply_hadoop_keys(options);  // Before `body` reads the options that the keys set.
    connect_to_terminal(invocation, status, print_message);
    report = body(options);
    signals->mark_succeeded();
  } catch (const std::exception& exception) {
    if (const auto* failed = dynamic_cast<const JobFailed*>(&exception)) report = failed->report();
    const auto* error = dynamic_cast<const Error*>(&exception);
    if (error != nullptr && error->kind() == Error::Kind::closed_pipe) return closed_pipe_status;
    if (!invocation.options.stop.stop_requested()) {
      print_message(exception.what());
    }
    exit_status = failure_status;
  }
  status.stop();
  // As Hadoop's own client does.
  const bool showed_cluster_progress =
      report && !report->tracking_url.empty() && invocation.options.on_progress;
  if (report && (invocation.stats || showed_cluster_progress)) print_stats(*report, status);
  return exit_status;
}

int main(const AnyJob& job, int argc, char** argv) {
  const std::string& name = job.spec().name;
  Command command({.name = program_invocation_short_name,
                   .about = name.empty() ? "" : str_format("Runs the job \"{}\".", name)});
  return command.run(argc, argv, [&](const Options& options) { return run(job, options); });
}

}  // namespace millrace
