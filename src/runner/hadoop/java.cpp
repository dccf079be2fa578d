#include "runner/hadoop/java.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <sstream>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "base/messages.h"
#include "runner/hadoop/whole_files.h"

namespace millrace::embedded {
std::string_view adapter_sources_zip();
}

namespace millrace::hadoop {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view missing_hadoop_hint =
    "this job requires a Hadoop client: put hadoop on the PATH, set HADOOP_HOME, or list its jars "
    "and conf directory in `hadoop_classpath`";

std::string get_environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// Returns `home`/bin/`name`, or `name` for a PATH search if `home` is empty.
std::string get_tool_path(const std::string& home, const std::string& name) {
  return home.empty() ? name : fs::absolute(fs::path(home) / "bin" / name).string();
}

std::string get_hadoop_path() {
  return get_tool_path(get_environment_variable("HADOOP_HOME"), "hadoop");
}

struct JavaEnvironment {
  std::string java_home;
  std::string class_path;
};

/// Asks Hadoop's launcher, since hadoop-env.sh may override JAVA_HOME.
JavaEnvironment query_java_environment(Workspace& workspace) {
  JavaEnvironment environment;
  std::istringstream variables(workspace.run({get_hadoop_path(), "envvars"}, missing_hadoop_hint));
  for (std::string line; std::getline(variables, line);) {
    constexpr std::string_view prefix = "JAVA_HOME='";
    if (!line.starts_with(prefix)) continue;
    environment.java_home = line.substr(prefix.size(), line.rfind('\'') - prefix.size());
  }
  // Warnings may precede the class path.
  std::istringstream lines(workspace.run({get_hadoop_path(), "classpath"}, missing_hadoop_hint));
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty()) environment.class_path = line;
  }
  return environment;
}

JavaEnvironment make_java_environment(const std::string& class_path) {
  return {get_environment_variable("JAVA_HOME"), make_paths_absolute(class_path) + ":"};
}

fs::path compile_adapter(const std::string& class_path, Workspace& workspace) {
  constexpr std::string_view hint =
      "the first job compiles millrace's Hadoop adapter, which requires a JDK (set JAVA_HOME) and "
      "Hadoop 3's client jars (check `hadoop_classpath`)";
  const JavaEnvironment java =
      class_path.empty() ? query_java_environment(workspace) : make_java_environment(class_path);
  const std::string jar_tool = get_tool_path(java.java_home, "jar");
  const fs::path& directory = workspace.directory();
  write_file(directory / "sources.zip", embedded::adapter_sources_zip());
  workspace.run({jar_tool, "xf", "sources.zip"}, hint);

  std::vector<std::string> javac = {get_tool_path(java.java_home, "javac"), "-cp", java.class_path};
  javac.insert(javac.end(), {"-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none"});
  javac.insert(javac.end(), {"-J-Duser.language=en", "-Xmaxerrs", "1"});
  // A cluster's nodes may have an older Java than this machine. JDK 8 has no --release option.
  javac.insert(javac.end(), {"-source", "8", "-target", "8"});
  for (const auto& source : fs::directory_iterator(directory / "millrace")) {
    javac.push_back(source.path());
  }
  try {
    workspace.run(javac, hint);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::usage) check_class_file_version(workspace);
    throw;
  }
  workspace.run({jar_tool, "cf", "adapter.jar", "millrace"}, hint);
  return directory / "adapter.jar";
}

/// Creates `cached_path` atomically, because other jobs may read it. A failure is harmless.
void try_to_cache(const fs::path& jar, const fs::path& cached_path) {
  const fs::path temporary_path = str_format("{}.{}", cached_path.string(), ::getpid());
  std::error_code error;
  fs::create_directories(cached_path.parent_path(), error);
  if (fs::copy_file(jar, temporary_path, error)) fs::rename(temporary_path, cached_path, error);
  fs::remove(temporary_path, error);
}

/// A package installs the jar beside this library, for machines that have no JDK.
fs::path find_or_compile_adapter(const std::string& class_path, Workspace& workspace) {
  const std::string name = "millrace-adapter-" MILLRACE_ADAPTER_VERSION ".jar";
  std::error_code error;
  if (Dl_info library; ::dladdr(embedded::adapter_sources_zip().data(), &library) != 0) {
    fs::path packaged_path = fs::absolute(library.dli_fname).replace_filename(name);
    if (fs::exists(packaged_path, error)) return packaged_path;
  }
  fs::path cache = get_environment_variable("XDG_CACHE_HOME");
  if (cache.empty()) cache = fs::path(get_environment_variable("HOME")) / ".cache";
  if (!cache.is_absolute()) return compile_adapter(class_path, workspace);
  fs::path cached_path = cache / "millrace" / name;
  if (fs::exists(cached_path, error)) return cached_path;
  fs::path jar = compile_adapter(class_path, workspace);
  try_to_cache(jar, cached_path);
  return jar;
}

/// Returns the options that Hadoop's launcher would pass to `java`.
std::vector<std::string> get_jvm_options() {
  // The first option makes Java 8 ignore the others.
  std::vector<std::string> options = {"-XX:+IgnoreUnrecognizedVMOptions",
                                      "--enable-native-access=ALL-UNNAMED"};
  for (const std::string_view package :
       {"java.io", "java.lang", "java.lang.reflect", "java.math", "java.net", "java.text",
        "java.util", "java.util.concurrent", "java.util.zip", "sun.security.util",
        "sun.security.x509"}) {
    options.push_back(str_format("--add-opens=java.base/{}=ALL-UNNAMED", package));
  }
  std::istringstream user_options(get_environment_variable("HADOOP_OPTS") + " " +
                                  get_environment_variable("HADOOP_CLIENT_OPTS"));
  options.insert(options.end(), std::istream_iterator<std::string>(user_options), {});
  return options;
}

}  // namespace

void start_client_jvm(const std::string& class_path, int socket_fd, Workspace& workspace) {
  constexpr const char* main_class = "millrace.Client";
  const std::string jar = find_or_compile_adapter(class_path, workspace);
  if (class_path.empty()) {
    workspace.start({get_hadoop_path(), "jar", jar, main_class}, socket_fd, missing_hadoop_hint);
    return;
  }
  const JavaEnvironment java = make_java_environment(class_path);
  std::vector<std::string> command = get_jvm_options();
  command.insert(command.begin(), get_tool_path(java.java_home, "java"));
  command.insert(command.end(), {"-cp", java.class_path + jar, main_class});
  workspace.start(std::move(command), socket_fd, "put java on the PATH or set JAVA_HOME");
}

void check_class_file_version(const Workspace& workspace) {
  constexpr int java_to_class_file_version = 44;
  const std::string output = workspace.read_output();
  // The JVM prints "(class file version 61.0), ... up to 55.0", and javac prints
  // "class file has wrong version 61.0, should be 55.0".
  for (const std::string_view prefix : {"(class file version ", "class file has wrong version "}) {
    const std::size_t offset = output.find(prefix);
    if (offset == std::string::npos) continue;
    int required = 0;
    int supported = 0;
    const char* const versions = output.c_str() + offset + prefix.size();
    if (std::sscanf(versions, "%4d.%*d%*[^0-9]%4d", &required, &supported) != 2) continue;
    fail(Error::Kind::usage,
         "this Hadoop requires Java {} or later, but was started on Java {}; set JAVA_HOME to a "
         "newer JDK, in hadoop-env.sh if that sets it",
         required - java_to_class_file_version, supported - java_to_class_file_version);
  }
}

}  // namespace millrace::hadoop
