#pragma once

#include <vector>

#include <millrace/command.h>

namespace millrace {

/// The values of the flags that every job has.
struct Invocation {
  Options options;
  Input::Query query;
  bool stats = false;
  bool quiet = false;
  bool help = false;
  bool version = false;
};

/// Returns the flags that every job has. They set `invocation`.
std::vector<Command::Flag> make_common_flags(Invocation& invocation);

}  // namespace millrace
