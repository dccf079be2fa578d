#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/detail/export.h>
#include <millrace/options.h>
#include <millrace/report.h>

namespace millrace {

/// A program's command line: the common options and custom ones, with `--help`, the progress line,
/// messages, signal handling and the exit status. It affects the whole process, so use one at a
/// time.
class MILLRACE_API Command {
 public:
  struct Help {
    std::string name;
    std::string operands = "[INPUT...]";
    std::string about = {};
    std::string examples = {};
  };

  struct Flag {
    std::string names;  ///< "--top", or "-i, --ignore-case".
    std::string value;  ///< What `--help` calls its value; empty if it takes none.
    std::string help;
    std::function<void(std::string_view value)> apply;  ///< May throw Error(usage).
    bool is_single_use = false;  ///< Makes a second use an error, where it would discard the first.
  };

  explicit Command(Help help);

  void add(Flag flag);

  /// These set a variable, which must outlive `run`.
  void add_switch(std::string names, std::string help, bool& is_on);
  void add_number(std::string names, std::string help, std::uint64_t& number);

  /// An option whose value is one of `choices`, in any letter case.
  void add_choice(std::string names, std::vector<std::string> choices, std::string help,
                  std::string& chosen);

  /// Parses the arguments after `argv[0]` and calls `body`, which runs a job and returns its
  /// report. The operands are in `options.inputs`, or "-" if there are none.
  /// Returns 0, or 2 after printing an error, or 141 if the reader of standard output left.
  int run(int argc, char** argv, const std::function<Report(Options& options)>& body);

 private:
  Help help_;
  std::vector<Flag> flags_;
};

}  // namespace millrace
