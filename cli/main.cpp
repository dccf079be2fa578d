#include <array>
#include <cstdio>
#include <string>
#include <string_view>

#include <millrace/command.h>
#include <millrace/utf8.h>

#include "commands.h"

namespace {

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  int (*run)(int argc, char** argv);
};

constexpr std::array subcommands = {
    Subcommand{"count", "count words, and print each with its count",
               millrace::cli::run_count_command},
    Subcommand{"wordcount", "the same, with the operands and output of Hadoop's WordCount",
               millrace::cli::run_wordcount_command},
    Subcommand{"screen", "find listed words and phrases", millrace::cli::run_screen_command},
};

std::string format_usage() {
  std::string text =
      "Usage: millrace COMMAND [OPTIONS] [INPUT...]\n\nMapReduce for text.\n\nCommands:\n";
  for (const Subcommand& command : subcommands) {
    constexpr std::size_t name_width = 11;
    text.append("  ").append(command.name).append(name_width - command.name.size(), ' ');
    text.append(command.summary) += '\n';
  }
  return text + R"(
Examples:
  millrace count --top 20 articles/
  millrace wordcount -r 4 input output
  millrace screen --terms spam.txt articles/

'millrace COMMAND --help' lists a command's options, and 'millrace --version' prints the version.
)";
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view name = argc > 1 ? argv[1] : "";
  for (const Subcommand& command : subcommands) {
    if (name == command.name) return command.run(argc - 1, argv + 1);
  }
  if (name == "--version") return millrace::Command({.name = "millrace"}).run(2, argv, nullptr);
  if (name == "--help" || name == "-h" || name == "help") {
    return std::fputs(format_usage().c_str(), stdout) >= 0 && std::fflush(stdout) == 0 ? 0 : 2;
  }
  if (argc > 1) {
    std::fprintf(stderr, "millrace: unknown command \"%s\"\n\n",
                 millrace::escape_control_characters(name).c_str());
  }
  std::fputs(format_usage().c_str(), stderr);
  return 2;
}
