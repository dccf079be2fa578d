#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <millrace/detail/export.h>

namespace millrace {

/// Text that is safe to print on a terminal, and the number of columns that it occupies there.
struct TerminalText {
  std::string text;
  std::size_t width = 0;
};

/// Escapes the control characters of `text`, and truncates it with an ellipsis if it is wider than
/// `max_width` columns. East Asian wide characters take two columns, and combining marks none.
MILLRACE_API TerminalText fit_to_terminal(std::string_view text, std::size_t max_width);

/// Returns the number of columns of the terminal at `descriptor`, or 80 if that is unknown.
MILLRACE_API std::size_t get_terminal_width(int descriptor);

}  // namespace millrace
