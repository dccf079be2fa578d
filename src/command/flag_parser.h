#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/command.h>

namespace millrace {

/// Applies the options among the arguments, in order, and returns the operands.
std::vector<std::string> parse_flags(std::span<const Command::Flag> flags, int argc, char** argv);

/// The flags as `--help` lists them.
std::string describe_flags(std::span<const Command::Flag> flags);

/// The last and longest of a flag's names, such as "--ignore-case".
std::string_view get_long_name(std::string_view names);

/// Returns the element of `choices` that equals `value`, ignoring letter case.
std::string parse_choice(std::string_view what, std::string_view value,
                         std::span<const std::string> choices);

}  // namespace millrace
