#include "base/messages.h"

#include <algorithm>
#include <system_error>

namespace millrace {

std::string str_vformat(std::string_view format, std::format_args args) {
  return std::vformat(format, args);
}

std::string spell_options_as_flags(std::string message) {
  for (std::size_t begin = 0; (begin = message.find('`', begin)) != std::string::npos; ++begin) {
    const std::size_t end = message.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", begin + 1);
    if (end == std::string::npos || end == begin + 1 || message[end] != '`') continue;
    std::string name = message.substr(begin + 1, end - begin - 1);
    std::ranges::replace(name, '_', '-');
    message.replace(begin, end + 1 - begin, "--" + name);
  }
  return message;
}

std::string describe_errno(int code) {
  return std::generic_category().message(code);
}

}  // namespace millrace
