// Any arguments, one a line, are understood or refused. Nothing is opened or run.
#include <string>
#include <vector>

#include "command/common_flags.h"
#include "command/flag_parser.h"
#include "engine/output/part_file.h"
#include "formats/database/database_url.h"
#include "fuzz/fuzz.h"
#include "runner/job_setup.h"
#include "support/jobs.h"

namespace millrace::test {

void fuzz(FuzzInput input) {
  Invocation invocation;
  const std::vector<Command::Flag> flags = make_common_flags(invocation);
  std::vector<std::string> arguments = {"millrace"};
  while (!input.rest.empty()) {
    // The fuzzer cannot see into getopt to learn the names, so a high byte stands for one.
    if (static_cast<unsigned char>(input.rest[0]) >= 0x80) {
      arguments.emplace_back(get_long_name(flags[input.byte() % flags.size()].names));
    } else {
      arguments.emplace_back(input.take_until('\n'));
    }
  }
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  const auto operands = parse_flags(flags, static_cast<int>(arguments.size()), argv.data());
  invocation.options.inputs.assign(operands.begin(), operands.end());
  detail::JobSpec spec = word_count().spec();
  prepare_job(local_file_system(), spec, invocation.options, false);
  require(operands.size() < arguments.size() && invocation.options.reducers <= max_reducer_count);
  DatabaseUrl::parse(invocation.query.url);
}

}  // namespace millrace::test
