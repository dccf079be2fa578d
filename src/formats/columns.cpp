#include "formats/columns.h"

#include <algorithm>
#include <cstdint>
#include <set>

#include <unicode/unistr.h>

#include "base/messages.h"
#include "base/unicode/utf8.h"

namespace millrace {
namespace {

constexpr std::size_t max_listed_names = 40;
constexpr std::size_t max_listed_name_size = 60;

icu::UnicodeString fold_column_name(std::string_view name) {
  return icu::UnicodeString::fromUTF8({name.data(), static_cast<std::int32_t>(name.size())})
      .trim()
      .foldCase();
}

std::string truncate_name(std::string_view name) {
  if (name.size() <= max_listed_name_size) return escape_control_characters(name);
  return escape_control_characters(truncate_utf8(name, max_listed_name_size)) + "...";
}

}  // namespace

bool is_same_column_name(std::string_view left, std::string_view right) {
  return left == right || fold_column_name(left) == fold_column_name(right);
}

std::size_t find_column(std::span<const std::string> names, std::string_view requested_name,
                        std::string_view option, std::string_view location) {
  const bool has_exact_match = std::ranges::contains(names, requested_name);
  std::vector<std::size_t> matches;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (has_exact_match ? names[column] == requested_name
                        : is_same_column_name(names[column], requested_name)) {
      matches.push_back(column);
    }
  }
  if (matches.empty()) {
    fail(Error::Kind::input, "{}: no column is named \"{}\" ({}); the columns are {}", location,
         escape_control_characters(requested_name), option, format_names(names));
  }
  if (matches.size() > 1) {
    fail(Error::Kind::input, "{}: columns {} and {} are both named \"{}\" ({}); rename one",
         location, matches[0] + 1, matches[1] + 1, escape_control_characters(requested_name),
         option);
  }
  return matches[0];
}

std::vector<std::size_t> find_columns(std::span<const std::string> names,
                                      std::span<const std::string> requested_names,
                                      std::string_view option, std::string_view location) {
  std::set<std::size_t> columns;
  for (const std::string& name : requested_names) {
    columns.insert(find_column(names, name, option, location));
  }
  return {columns.begin(), columns.end()};
}

std::vector<std::size_t> find_kept_columns(std::span<const std::string> names,
                                           std::span<const std::string> kept_names,
                                           std::string_view location) {
  std::vector<std::size_t> columns;
  for (const std::string& name : kept_names) {
    columns.push_back(find_column(names, name, keep_field_option, location));
  }
  return columns;
}

std::string format_names(std::span<const std::string> names) {
  std::string list;
  for (const std::string& name : names.first(std::min(names.size(), max_listed_names))) {
    list += str_format("{}\"{}\"", list.empty() ? "" : ", ", truncate_name(name));
  }
  if (names.size() > max_listed_names) list += " and more";
  return list.empty() ? "none" : list;
}

}  // namespace millrace
