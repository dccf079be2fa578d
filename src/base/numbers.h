#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace millrace {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t gib = 1024 * mib;

/// Parses a decimal number from `min` to `max`. Errors refer to it as `what`.
std::uint64_t parse_count(std::string_view what, std::string_view text, std::uint64_t min,
                          std::uint64_t max);

/// A positive number of bytes: "4096", "64M", "1.5GiB". Units are powers of 1024.
std::uint64_t parse_size(std::string_view what, std::string_view text);

/// "512 B", "1.5 GiB".
std::string format_size(std::uint64_t bytes);

}  // namespace millrace
