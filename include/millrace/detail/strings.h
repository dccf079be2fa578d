#pragma once

#include <ranges>
#include <span>
#include <string>
#include <string_view>

namespace millrace::detail {

/// Returns `strings` concatenated, with `separator` between each two.
inline std::string join(std::span<const std::string> strings, std::string_view separator) {
  return strings | std::views::join_with(separator) | std::ranges::to<std::string>();
}

}  // namespace millrace::detail
