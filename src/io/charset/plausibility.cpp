#include "io/charset/plausibility.h"

#include <array>
#include <bitset>
#include <string>

#include <unicode/uchar.h>

#include "base/unicode/utf8.h"
#include "io/charset/transcoder.h"

namespace millrace {
namespace {

/// The rows of a national standard that hold its frequent characters.
struct FrequentRows {
  std::string_view encoding_name;
  unsigned first_code;
  unsigned last_code;
  unsigned min_trail_byte;
};

constexpr auto frequent_rows = std::to_array<FrequentRows>({
    {"GB18030", 0xB0A1, 0xF7FE, 0xA1},
    {"Big5", 0xA440, 0xC67E, 0x40},
    {"EUC-JP", 0xB0A1, 0xCFD3, 0xA1},
    {"EUC-KR", 0xB0A1, 0xC8FE, 0xA1},
});

using BmpSet = std::bitset<0x10000>;

BmpSet build_frequent_set() {
  BmpSet set;
  for (const auto& [encoding_name, first_code, last_code, min_trail_byte] : frequent_rows) {
    std::string bytes;
    for (unsigned code = first_code; code <= last_code; ++code) {
      const unsigned trail = code & 0xFF;
      if (trail < min_trail_byte || (trail > 0x7E && trail < 0xA1) || trail == 0xFF) continue;
      bytes += {static_cast<char>(code >> 8), static_cast<char>(trail)};
    }
    std::string text;
    Transcoder::decoder(Encoding::from_name(encoding_name, ""), true).append(bytes, true, text);
    for (std::string_view remainder = text; !remainder.empty();) {
      const auto [code_point, size] = decode_first_character(remainder);
      if (code_point >= 0x4E00 && code_point <= 0xD7A3) set.set(code_point);
      remainder.remove_prefix(size);
    }
  }
  return set;
}

}  // namespace

bool is_common_cjk(int code_point) {
  const auto is_in = [&](int first, int last) { return code_point >= first && code_point <= last; };
  if (!is_in(0x4E00, 0xD7A3)) return is_in(0x3000, 0x30FF) || is_in(0xFF01, 0xFF9F);
  static const BmpSet frequent_set = build_frequent_set();
  return frequent_set[code_point];
}

bool is_plausible_text(std::string_view text) {
  constexpr std::string_view separators = " \t\r\n.,;:!?'\"()-/";
  for (int previous = 0; !text.empty();) {
    const auto [code_point, size] = decode_first_character(text);
    if (code_point < 0) return false;
    const bool is_alphabetic =
        code_point < 0x2000 &&
        (U_GET_GC_MASK(code_point) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK)) != 0;
    if (!is_alphabetic && !separators.contains(text[0]) && !is_common_cjk(code_point)) return false;
    if ((previous | code_point) >= 0x80 && u_islower(previous) != 0 && u_isupper(code_point) != 0) {
      return false;
    }
    previous = code_point;
    text.remove_prefix(size);
  }
  return true;
}

}  // namespace millrace
