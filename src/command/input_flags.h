#pragma once

#include <vector>

#include <millrace/command.h>
#include <millrace/input_options.h>

namespace millrace {

/// The flags that say what to read, and how. They set `options` and `query`.
std::vector<Command::Flag> make_input_flags(InputOptions& options, Input::Query& query);

}  // namespace millrace
