#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/detail/export.h>

namespace millrace {

/// The options for reading one list of terms, stop words or dictionary words.
struct ListFormat {
  /// The encoding of a list that has no byte order mark and is not clearly UTF-8. Empty means
  /// UTF-8.
  std::string_view encoding = {};

  /// Characters that separate entries within a line. "\n" among them makes the entries literal: it
  /// disables the detection of comments, numbering, bullets, quotes and other separators.
  std::string_view delimiters = {};

  /// Yields a table's frequencies instead of its categories, and ignores a part of speech after
  /// one.
  bool is_dictionary = false;

  /// Never shortens an entry by inference, since a shorter phrase would suppress more hits. Only an
  /// unambiguous number or bullet, and a category that a tab or a header declares, are removed.
  bool is_allow_list = false;

  /// `delimiters` was given for all lists and may be meant for another one. A space in it then does
  /// not split an allow list, and "\n" in it is an error if the list has structure.
  bool has_shared_delimiters = false;

  /// The entries are regular expressions, so a header may name their column "pattern", and a comma
  /// that divides one is an error. Requires `delimiters` to be "\n".
  bool is_pattern_list = false;
};

/// Trimmed, valid UTF-8. The views are valid until the callback returns.
struct ListEntry {
  std::string_view text;              ///< Never empty.
  std::string_view category;          ///< May be empty.
  std::uint64_t line = 0;             ///< From 1. In JSON, the number of the array element.
  std::string_view replacement = {};  ///< From a column named "replacement". May be empty.
};

/// Calls `on_entry` with each entry of the list file `bytes`, including duplicates. The list is
/// JSON, text, or a table if `path` ends in `.csv` or `.tsv`; `path` also appears in messages.
/// Structure that most entries share, such as numbering or `term=category`, is parsed. Throws
/// Error(input), possibly after some calls, if the list does not decode, is empty, or is ambiguous.
/// Returns warnings for the user. Time and memory are linear in the size of `bytes`.
MILLRACE_API std::vector<std::string> read_list(
    std::string_view bytes, std::string_view path, const ListFormat& format,
    const std::function<void(const ListEntry&)>& on_entry);

}  // namespace millrace
