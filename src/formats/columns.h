#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

/// How messages name `InputOptions::keep_field`, which `CountOptions::group_by` sets too.
inline constexpr std::string_view keep_field_option = "`keep_field` or `group_by`";

/// Whether two names differ only in letter case and the white space around them.
bool is_same_column_name(std::string_view left, std::string_view right);

/// Returns the index of the column `requested_name`, preferring an exact match. If there is none or
/// more than one, the error starts with `location`, and names `option` and the columns.
std::size_t find_column(std::span<const std::string> names, std::string_view requested_name,
                        std::string_view option, std::string_view location);

/// The same for several columns. The indexes ascend, and none repeats.
std::vector<std::size_t> find_columns(std::span<const std::string> names,
                                      std::span<const std::string> requested_names,
                                      std::string_view option, std::string_view location);

/// Returns the index of the column for each of `InputOptions::keep_field`, in that order.
std::vector<std::size_t> find_kept_columns(std::span<const std::string> names,
                                           std::span<const std::string> kept_names,
                                           std::string_view location);

/// Returns a list such as `"id", "text"`, escaped for a terminal and of bounded length.
std::string format_names(std::span<const std::string> names);

}  // namespace millrace
