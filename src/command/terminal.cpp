#include <millrace/terminal.h>

#include <sys/ioctl.h>

#include <cstdint>

#include <millrace/utf8.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

namespace millrace {
namespace {

std::size_t get_display_width(UChar32 character) {
  if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const int east_asian = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return east_asian == U_EA_WIDE || east_asian == U_EA_FULLWIDTH ? 2 : 1;
}

}  // namespace

TerminalText fit_to_terminal(std::string_view text, std::size_t max_width) {
  const std::string escaped = escape_control_characters(text);
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(escaped.data());
  std::size_t width = 0;
  // The longest prefix that leaves one column for the ellipsis.
  std::size_t prefix_size = 0;
  std::size_t prefix_width = 0;
  for (std::size_t offset = 0; offset < escaped.size();) {
    UChar32 character = 0;
    U8_NEXT_UNSAFE(bytes, offset, character);
    width += get_display_width(character);
    if (width > max_width) return {escaped.substr(0, prefix_size) + "…", prefix_width + 1};
    if (width < max_width) {
      prefix_size = offset;
      prefix_width = width;
    }
  }
  return {escaped, width};
}

std::size_t get_terminal_width(int descriptor) {
  winsize size{};
  return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace millrace
