#include "base/numbers.h"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "base/messages.h"

namespace millrace {
namespace {

constexpr std::array<std::string_view, 5> units = {"B", "KiB", "MiB", "GiB", "TiB"};

/// How many bytes "", "b", "k", "kb", "kib" and so on stand for; 0 for anything else.
double parse_unit(std::string unit) {
  for (char& c : unit) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  if (unit.empty() || unit == "B") return 1;
  for (std::size_t power = 1; power < units.size(); ++power) {
    const std::string letter(1, units[power][0]);
    if (unit == letter || unit == letter + "B" || unit == letter + "IB") {
      return std::pow(1024, power);
    }
  }
  return 0;
}

}  // namespace

std::uint64_t parse_count(std::string_view what, std::string_view text, std::uint64_t min,
                          std::uint64_t max) {
  std::uint64_t value = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || rest != text.end() || value < min || value > max) {
    const std::string range = max == UINT64_MAX ? str_format("of {} or more", min)
                                                : str_format("from {} to {}", min, max);
    fail(Error::Kind::usage, "{} takes a whole number {}, not '{}'", what, range, text);
  }
  return value;
}

std::uint64_t parse_size(std::string_view what, std::string_view text) {
  double number = 0;
  const auto [rest, error] =
      std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  const double bytes = number * parse_unit({rest, text.end()});
  // Hadoop's "no limit" is 2^63 - 1, which a double rounds up to 2^63.
  if (error != std::errc() || !(bytes >= 1 && bytes <= 0x1p63)) {
    fail(Error::Kind::usage, "{} takes a size such as 4096, 64M or 1.5G, not '{}'", what, text);
  }
  return static_cast<std::uint64_t>(bytes);
}

std::string format_size(std::uint64_t bytes) {
  auto number = static_cast<double>(bytes);
  std::size_t power = 0;
  for (; number >= 1024 && power + 1 < units.size(); ++power) number /= 1024;
  const int decimals = number < 10 && number != std::floor(number) ? 1 : 0;
  return str_format("{:.{}f} {}", number, decimals, units[power]);
}

}  // namespace millrace
