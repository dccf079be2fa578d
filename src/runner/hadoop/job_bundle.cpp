#include "runner/hadoop/job_bundle.h"

#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>

#include "base/messages.h"
#include "runner/hadoop/loaded_code.h"
#include "runner/hadoop/paths.h"
#include "runner/hadoop/whole_files.h"

namespace millrace::hadoop {
namespace {

namespace fs = std::filesystem;

constexpr const char* bundle_variable = "MILLRACE_JOB_BUNDLE";

/// This process's arguments after the first, quoted for the shell.
std::string quote_arguments() {
  const std::string all = read_file("/proc/self/cmdline");
  std::string quoted;
  bool starts_word = true;
  for (const char byte : std::string_view(all).substr(all.find('\0') + 1)) {
    if (starts_word) quoted += " '";
    quoted += byte == '\0' ? "'" : byte == '\'' ? "'\\''" : std::string(1, byte);
    starts_word = byte == '\0';
  }
  return quoted;
}

/// The program's own DT_RPATH is disabled, since it would take precedence over the bundle.
std::string make_start_script(std::string_view arguments) {
  return str_format(
      "exec {}<&0 {}>&1 </dev/null >&2\n"
      "bundle=$PWD/${{0%/*}}\n"
      "unset LD_PRELOAD\n"
      "{}=$bundle exec \"$bundle/loader\" --inhibit-rpath '' --library-path \"$bundle\" "
      "\"$bundle/program\"{}\n",
      replies_descriptor, requests_descriptor, bundle_variable, arguments);
}

fs::path get_side_file_path(const fs::path& bundle, std::size_t index) {
  return bundle / str_format("side-{}", index);
}

/// Returns the `millrace` executable that was built or installed with `library`.
std::optional<fs::path> find_command(const LoadedObject& library) {
  if (library.role != LoadedObject::Role::library) return std::nullopt;
  const fs::path directory = fs::canonical(library.path).parent_path();
  for (const char* const relative_path : {MILLRACE_INSTALLED_COMMAND, "../millrace"}) {
    std::error_code ignored;
    if (fs::is_regular_file(directory / relative_path, ignored)) return directory / relative_path;
  }
  return std::nullopt;
}

/// A job whose code is all in this library runs in the `millrace` executable, since the calling
/// program may be an interpreter. Any other job runs in the calling program, with its arguments.
void add_code(const fs::path& bundle, const detail::JobSpec& job) {
  load_on_demand_libraries();
  std::vector<LoadedObject> objects = get_library_objects();
  const bool is_built_in = get_code_builds(job) == std::set{objects.front().build};
  const auto command = is_built_in ? find_command(objects.front()) : std::nullopt;
  if (!command) objects = get_loaded_objects();

  fs::create_symlink(command.value_or(str_format("/proc/{}/exe", ::getpid())), bundle / "program");
  // Any subcommand becomes a task once its flags are parsed.
  write_file(bundle / "start", make_start_script(command ? " count" : quote_arguments()));
  for (const LoadedObject& object : objects) {
    if (object.role == LoadedObject::Role::program) continue;
    const fs::path file = fs::absolute(object.path);
    const bool is_loader = object.role == LoadedObject::Role::loader;
    fs::create_symlink(file, bundle / (is_loader ? "loader" : file.filename()));
  }
}

}  // namespace

void write_job_bundle(const fs::path& bundle, const SerializedJob& job, FileSystem& cluster_files) {
  CommitFileSystem& local = local_file_system();
  local.make_directory(bundle);
  add_code(bundle, job.spec);
  write_file(bundle / "job", encode_job(job));
  // Side files are copied rather than linked, since one may be a pipe.
  for (std::size_t index = 0; const auto& [name, file] : job.spec.side_files) {
    const auto copy = local.create(get_side_file_path(bundle, index++));
    if (file.contents) {
      copy->write(file.contents->bytes);
    } else {
      read_chunks(*(has_scheme(file.path) ? cluster_files : local).open(file.path),
                  job.options.stop, [&](std::string_view chunk) { copy->write(chunk); });
    }
    copy->close();
  }
}

std::optional<fs::path> find_job_bundle() {
  // The variable is only set in a task, which runs one job.
  const char* const value = std::getenv(bundle_variable);
  if (value == nullptr) return std::nullopt;
  fs::path bundle = value;
  ::unsetenv(bundle_variable);
  return bundle;
}

SerializedJob read_job_bundle(const fs::path& bundle) {
  SerializedJob job = decode_job(read_file(bundle / "job"));
  for (std::size_t index = 0; auto& [name, file] : job.spec.side_files) {
    file.contents =
        std::make_shared<SideFile>(file.path, read_file(get_side_file_path(bundle, index++)));
  }
  return job;
}

}  // namespace millrace::hadoop
