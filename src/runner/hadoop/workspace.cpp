#include "runner/hadoop/workspace.h"

#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <system_error>
#include <utility>

#include "base/messages.h"
#include "base/workers.h"
#include "runner/hadoop/whole_files.h"

namespace millrace::hadoop {
namespace {

constexpr const char* stdout_file_name = "stdout";
constexpr const char* stderr_file_name = "stderr";

std::filesystem::path create_workspace_directory(const std::filesystem::path& parent) {
  std::string path = std::filesystem::absolute(parent / "millrace-XXXXXX");
  if (::mkdtemp(path.data()) == nullptr) {
    fail(Error::Kind::output, "cannot create a directory in {}: {}", parent.string(),
         describe_errno(errno));
  }
  return path;
}

/// Returns Hadoop's path variables with absolute entries, since subprocesses run in the workspace.
std::vector<std::string> get_absolute_path_variables() {
  std::vector<std::string> variables;
  for (const char* name : {"HADOOP_CLASSPATH", "HADOOP_CONF_DIR", "HADOOP_HOME", "JAVA_HOME"}) {
    if (const char* const value = std::getenv(name)) {
      variables.push_back(str_format("{}={}", name, make_paths_absolute(value)));
    }
  }
  return variables;
}

}  // namespace

std::string make_paths_absolute(const std::string& paths) {
  std::string absolute_paths;
  std::istringstream entries(paths);
  for (std::string entry; std::getline(entries, entry, ':');) {
    if (entry.empty()) continue;
    absolute_paths +=
        (absolute_paths.empty() ? "" : ":") + std::filesystem::absolute(entry).string();
  }
  return absolute_paths;
}

Workspace::Workspace(const std::filesystem::path& parent, std::stop_token stop)
    : directory_(create_workspace_directory(parent)),
      stop_(std::move(stop)),
      clean_up_on_stop_(stop_, [this] { clean_up(); }) {}

void Workspace::start(std::vector<std::string> command, Subprocess::Redirection input,
                      std::string_view hint) {
  const std::lock_guard lock(mutex_);
  check_stop(stop_);
  try {
    process_ = std::make_unique<Subprocess>(
        std::move(command), Subprocess::Options{.working_directory = directory_,
                                                .input = std::move(input),
                                                .output = stdout_file_name,
                                                .error = stderr_file_name,
                                                .environment = get_absolute_path_variables()});
  } catch (const std::system_error& error) {
    fail(Error::Kind::usage, "{}; {}", error.what(), hint);
  }
}

int Workspace::wait() {
  const int exit_status = process_->wait();
  check_stop(stop_);
  return exit_status;
}

std::string Workspace::run(const std::vector<std::string>& command, std::string_view hint) {
  start(command, "/dev/null", hint);
  if (wait() != 0) fail(Error::Kind::usage, "{} failed; {}{}", command[0], hint, get_output_tail());
  return read_file(directory_ / stdout_file_name);
}

std::string Workspace::read_output() const {
  // A JVM that cannot start prints the cause on standard output.
  return read_file(directory_ / stdout_file_name) + read_file(directory_ / stderr_file_name);
}

std::string Workspace::get_output_tail() const {
  constexpr std::size_t max_length = 2000;
  constexpr std::string_view separator = " | ";
  std::istringstream lines(read_output());
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    const bool is_stack_frame = line.starts_with('\t');
    if (!line.empty() && !is_stack_frame) text.append(text.empty() ? "" : separator).append(line);
  }
  if (const std::size_t offset = text.rfind(separator, text.size() - max_length);
      text.size() > max_length && offset != std::string::npos) {
    text.erase(0, offset + separator.size());
  }
  return text.empty() ? "" : ". It printed: " + text;
}

void Workspace::clean_up() {
  const std::lock_guard lock(mutex_);
  if (process_) process_->terminate();
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

}  // namespace millrace::hadoop
