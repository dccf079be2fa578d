#include "command/flag_parser.h"

#include <getopt.h>
#include <strings.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include <millrace/detail/strings.h>

#include "base/messages.h"

namespace millrace {
namespace {

/// getopt_long returns a flag's short name, or this plus its index if its long name was used.
constexpr int first_long_code = 256;
constexpr int operand_code = 1;

char get_short_name(const Command::Flag& flag) {
  return flag.names[1] == '-' ? '\0' : flag.names[1];
}

const Command::Flag* find_flag(std::span<const Command::Flag> flags, int code) {
  if (code >= first_long_code) return &flags[code - first_long_code];
  const auto found = std::ranges::find(flags, code, get_short_name);
  return code == 0 || found == flags.end() ? nullptr : &*found;
}

[[noreturn]] void fail_on_flag(const Command::Flag* flag, std::string_view argument) {
  if (flag == nullptr) {
    // Its value may be a database's URL, with a password.
    const std::string name = optopt != 0 ? str_format("-{:c}", optopt)
                                         : std::string(argument.substr(0, argument.find('=')));
    fail(Error::Kind::usage, "unknown option {}; --help lists them", name);
  }
  if (flag->value.empty())
    fail(Error::Kind::usage, "{} takes no value", get_long_name(flag->names));
  fail(Error::Kind::usage, "{} needs a value: {}", get_long_name(flag->names), flag->value);
}

}  // namespace

std::string_view get_long_name(std::string_view names) {
  return names.substr(names.rfind(' ') + 1);
}

std::vector<std::string> parse_flags(std::span<const Command::Flag> flags, int argc, char** argv) {
  // The dash preserves the order of the arguments, and the colon suppresses getopt's messages.
  std::string short_options = "-:";
  std::deque<std::string> names;
  std::vector<option> long_options;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const bool takes_value = !flags[i].value.empty();
    if (const char letter = get_short_name(flags[i]))
      short_options.append(1, letter).append(takes_value, ':');
    if (const std::string_view name = get_long_name(flags[i].names); name.starts_with("--")) {
      long_options.push_back({names.emplace_back(name.substr(2)).c_str(),
                              takes_value ? required_argument : no_argument, nullptr,
                              first_long_code + static_cast<int>(i)});
    }
  }
  long_options.push_back({});

  std::vector<std::string> operands;
  std::set<const Command::Flag*> used_flags;
  optind = 0;
  while (true) {
    const int index = std::max(optind, 1);
    const std::string_view argument = index < argc ? argv[index] : "";
    const int code = ::getopt_long(argc, argv, short_options.c_str(), long_options.data(), nullptr);
    if (code == -1) break;
    if (code == '?' || code == ':') fail_on_flag(find_flag(flags, optopt), argv[optind - 1]);
    if (code == operand_code) {
      operands.emplace_back(optarg);
      continue;
    }
    const Command::Flag& flag = *find_flag(flags, code);
    // getopt_long accepts any unique prefix, which a new option could make ambiguous.
    const std::string_view typed_name = argument.substr(0, argument.find('='));
    if (code >= first_long_code && typed_name != get_long_name(flag.names)) {
      fail(Error::Kind::usage, "unknown option {}; did you mean {}?", typed_name,
           get_long_name(flag.names));
    }
    if (flag.is_single_use && !used_flags.insert(&flag).second) {
      fail(Error::Kind::usage, "{} is given twice, and takes one value; remove one",
           get_long_name(flag.names));
    }
    flag.apply(optarg == nullptr ? "" : optarg);
  }
  operands.insert(operands.end(), argv + std::min(optind, argc), argv + argc);
  return operands;
}

std::string describe_flags(std::span<const Command::Flag> flags) {
  constexpr std::size_t help_column = 28;
  std::string text;
  for (const Command::Flag& flag : flags) {
    std::string usage =
        str_format("  {}{}", get_short_name(flag) == '\0' ? "    " : "", flag.names);
    if (!flag.value.empty()) usage += " " + flag.value;
    if (usage.size() + 2 > help_column) text += std::exchange(usage, "") + "\n";
    text += str_format("{:{}}{}\n", usage, help_column, flag.help);
  }
  return text;
}

std::string parse_choice(std::string_view what, std::string_view value,
                         std::span<const std::string> choices) {
  for (const std::string& choice : choices) {
    if (::strcasecmp(choice.c_str(), std::string(value).c_str()) == 0) return choice;
  }
  fail(Error::Kind::usage, "{} takes one of {}, not '{}'", what, detail::join(choices, ", "),
       value);
}

}  // namespace millrace
