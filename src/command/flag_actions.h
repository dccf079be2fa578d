// Factories for `Command::Flag::apply`. Each keeps a reference to the variable that it sets.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/messages.h"
#include "command/flag_parser.h"

namespace millrace {

inline auto set_true(bool& is_on) {
  return [&is_on](std::string_view /*none*/) { is_on = true; };
}

inline auto set_text(std::string_view name, std::string& text) {
  return [name, &text](std::string_view value) {
    if (value.empty()) fail(Error::Kind::usage, "{} needs a value that is not empty", name);
    text = value;
  };
}

inline auto add_text(std::string_view name, std::vector<std::string>& texts) {
  return [name, &texts](std::string_view value) { set_text(name, texts.emplace_back())(value); };
}

template <class T>
auto set_choice(std::string_view name, T& chosen, std::vector<std::string> names,
                std::vector<T> values) {
  return [=, &chosen](std::string_view value) {
    const auto match = std::ranges::find(names, parse_choice(name, value, names));
    chosen = values[match - names.begin()];
  };
}

}  // namespace millrace
