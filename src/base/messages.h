#pragma once

#include <format>
#include <string>
#include <string_view>

#include <millrace/error.h>

namespace millrace {

/// std::vformat, compiled once.
std::string str_vformat(std::string_view format, std::format_args args);

/// std::format for the library's sources. A direct call would instantiate every standard formatter
/// in the calling translation unit, which triples its compile time.
template <class... Args>
std::string str_format(std::format_string<Args...> format, Args&&... args) {
  return str_vformat(format.get(), std::make_format_args(args...));
}

/// Throws an Error with a formatted message. See Error for how a message names an option.
template <class... Args>
[[noreturn]] void fail(Error::Kind kind, std::format_string<Args...> format, Args&&... args) {
  throw Error(kind, str_vformat(format.get(), std::make_format_args(args...)));
}

/// Rewrites each option name in backquotes, such as `skip_unreadable`, as its command-line flag.
std::string spell_options_as_flags(std::string message);

/// Returns the system's description of an errno value.
std::string describe_errno(int code);

}  // namespace millrace
