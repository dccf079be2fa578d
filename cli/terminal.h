#pragma once

#include <unistd.h>

#include <cstdio>
#include <string_view>

#include <millrace/error.h>

namespace millrace::cli {

inline bool is_terminal(int descriptor) {
  return ::isatty(descriptor) != 0;
}

/// Writes to standard output and flushes it, so that a failure precedes the job's commit.
inline void write_to_terminal(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(Error::Kind::output, "cannot write to the terminal");
  }
}

}  // namespace millrace::cli
