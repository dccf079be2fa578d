// The flags that the subcommands have in common. Every variable and object that they set must
// outlive `Command::run`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <millrace/command.h>
#include <millrace/list_source.h>
#include <millrace/output_format.h>

namespace millrace::cli {

/// A flag whose choices are the names of the values of Enum, in order.
template <class Enum>
class EnumFlag {
 public:
  template <class Names>
  EnumFlag(Command& command, std::string flag, const Names& names, std::string help)
      : names_(names.begin(), names.end()) {
    command.add_choice(std::move(flag), names_, std::move(help), chosen_name_);
  }

  /// Returns nothing if the flag was not given.
  std::optional<Enum> get_value() const {
    if (chosen_name_.empty()) return std::nullopt;
    return static_cast<Enum>(std::ranges::find(names_, chosen_name_) - names_.begin());
  }

 private:
  std::vector<std::string> names_;
  std::string chosen_name_;
};

EnumFlag<OutputFormat> add_format_flag(Command& command);

/// Adds a flag that names an output, and that may be given once.
void add_output_flag(Command& command, std::string flag, std::string value_name, std::string help,
                     std::string& path);

void add_report_flag(Command& command, std::string& path);

/// Replaces the escapes \t and \n, since those characters are difficult to type in a shell.
std::string unescape_delimiters(std::string_view characters);

/// The flags that name lists, and those that describe their format.
class ListFlags {
 public:
  /// Adds a repeatable flag that appends to `lists`.
  void add_list_flag(Command& command, std::string flag, std::string help,
                     std::vector<ListSource>& lists);

  /// Adds --list-encoding and --list-delimiter.
  void add_format_flags(Command& command);

  /// Call it after parsing. A single --list-encoding or --list-delimiter applies to all lists. If
  /// there are several, each applies to the lists that follow it, and it is an error if none does
  /// and its value is not empty. Returns the delimiters that several lists share.
  std::string resolve_formats();

 private:
  /// The occurrences of one format flag.
  struct FormatFlag {
    struct Occurrence {
      std::string value;
      bool has_list = false;
    };

    /// Returns the value for a list at the current position of the command line, if there is one.
    std::optional<std::string> use_current_value();
    void validate_usage() const;

    std::string name;
    std::vector<Occurrence> occurrences = {};
  };

  FormatFlag encoding_{"--list-encoding"};
  FormatFlag delimiter_{"--list-delimiter"};
  std::vector<std::vector<ListSource>*> list_groups_;
};

}  // namespace millrace::cli
