#include "command/common_flags.h"

#include "base/messages.h"
#include "base/numbers.h"
#include "command/flag_actions.h"
#include "command/input_flags.h"
#include "engine/output/part_file.h"

namespace millrace {
namespace {

using Value = std::string_view;

constexpr unsigned max_thread_count = 4096;

void add_setting(Config& settings, Value definition) {
  const std::size_t equals = definition.find('=');
  if (equals == 0 || equals == Value::npos) {
    fail(Error::Kind::usage, "-D takes KEY=VALUE, not '{}'", definition);
  }
  settings.set(std::string(definition.substr(0, equals)),
               std::string(definition.substr(equals + 1)));
}

}  // namespace

std::vector<Command::Flag> make_common_flags(Invocation& invocation) {
  using enum Options::Engine;
  Options& options = invocation.options;
  std::vector<Command::Flag> flags{
      {"-o, --output", "DIR", "write part files and _SUCCESS to this new directory",
       set_text("--output", options.output), true},
      {"-r, --reducers", "N", "number of part files (default 1)",
       [&](Value value) {
         options.reducers = parse_count("--reducers", value, 0, max_reducer_count);
       }},
      {"--compress", "NAME", "compress part files: gzip, deflate, bzip2, zstd or xz",
       set_text("--compress", options.compression)},
  };
  flags.append_range(make_input_flags(options, invocation.query));
  flags.append_range(std::vector<Command::Flag>{
      {"-j, --threads", "N", "worker threads (default: all CPUs)",
       [&](Value value) {
         options.threads = parse_count("--threads", value, 1, max_thread_count);
       }},
      {"--memory", "SIZE", "memory budget, such as 512M (default: half of all)",
       [&](Value value) { options.memory = parse_size("--memory", value); }},
      {"--temp-dir", "DIR", "where to spill (default: $TMPDIR or /tmp)",
       set_text("--temp-dir", options.temp_dir)},
      {"--min-split", "SIZE", "minimum input size of one map task",
       [&](Value value) { options.min_split = parse_size("--min-split", value); }},
      {"--max-split", "SIZE", "maximum input size of one map task (default 32M)",
       [&](Value value) { options.max_split = parse_size("--max-split", value); }},
      {"-D", "KEY=VALUE", "a setting of the job's, or one of Hadoop's",
       [&](Value value) { add_setting(options.settings, value); }},
      {"--engine", "local|hadoop", "where to run (default: hadoop if a path is hdfs://...)",
       set_choice("--engine", options.engine, {"local", "hadoop"}, {local, hadoop})},
      {"--hadoop-classpath", "PATHS", "Hadoop's jars and conf (default: `hadoop classpath`)",
       set_text("--hadoop-classpath", options.hadoop_classpath)},
      {"--name", "TEXT", "the job's name", set_text("--name", options.name)},
      {"--stats", "", "print the job's name, outcome, time and counters",
       set_true(invocation.stats)},
      {"-q, --quiet", "", "print no progress or warnings", set_true(invocation.quiet)},
      {"--version", "", "print the version and the vector instructions in use",
       set_true(invocation.version)},
      {"-h, --help", "", "print this help", set_true(invocation.help)},
  });
  return flags;
}

}  // namespace millrace
