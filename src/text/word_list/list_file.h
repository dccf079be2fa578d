#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <millrace/lists.h>

namespace millrace {

using ListEntryCallback = std::function<void(const ListEntry&)>;

inline constexpr std::string_view delimiter_scope_hint =
    ". To affect only this list, put that option before it and `list_delimiter` '' after it";

/// Counts the entries that have one feature, and keeps the first for a message.
struct FeatureCount {
  void add(const ListEntry& entry) {
    if (count++ > 0) return;
    first_line = entry.line;
    first_text = entry.text;
  }

  std::size_t count = 0;
  std::uint64_t first_line = 0;
  std::string first_text;
};

/// A decoded list and its options.
struct ListFile {
  /// Returns whether `character`, one UTF-8 sequence, separates entries.
  bool has_delimiter(std::string_view character) const {
    return format.delimiters.contains(character);
  }

  /// Returns whether the user disabled the detection of comments, markers, quotes and separators.
  bool is_literal() const { return has_delimiter("\n"); }

  /// Throws Error(limit) for a very long `category`. Every entry of a row repeats the row's
  /// category, so an unbounded one would take quadratic time.
  void validate_category(std::string_view category, std::uint64_t line) const;

  /// Returns "path:line: 'excerpt' description", for an error or a warning. If `description` names
  /// `list_delimiter`, appends how to set it for one list.
  std::string describe_line(std::uint64_t line, std::string_view excerpt,
                            std::string_view description) const;

  /// Returns the `list_delimiter` option with `character` added, as a message shows it.
  std::string format_delimiter_option(std::string_view character) const;

  std::string_view text;  ///< Valid UTF-8.
  std::string_view path;
  ListFormat format;
};

}  // namespace millrace
