#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace millrace {

/// A list of terms, allowed phrases, stop words or dictionary words for `count` or `screen`.
struct ListSource {
  struct Entry {
    std::string text;
    std::string category = {};     ///< In a dictionary, the frequency. May be empty.
    std::string replacement = {};  ///< The text to write instead of a term. May be empty.
  };

  /// A file in one of the layouts of docs/lists.md.
  ListSource(std::string file_path, std::string file_encoding = {})
      : path(std::move(file_path)), encoding(std::move(file_encoding)) {}
  ListSource(const char* file_path) : path(file_path) {}

  /// The contents of such a file. `name` stands for its path.
  static ListSource from_bytes(std::string contents, std::string name = "memory") {
    ListSource source(std::move(name));
    source.bytes = std::move(contents);
    return source;
  }

  /// UTF-8 entries that are used verbatim: none is split or interpreted as a header.
  static ListSource from_entries(std::vector<Entry> list_entries, std::string name = "memory") {
    ListSource source(std::move(name));
    source.entries = std::move(list_entries);
    return source;
  }

  /// Messages show it, its suffix selects the layout, and its stem is the default category.
  std::string path;
  std::string encoding;  ///< Applies if there is no byte order mark. Empty means UTF-8.
  /// Characters that separate entries within a line. Overrides the job's `list_delimiter`.
  std::optional<std::string> delimiters;
  std::optional<std::string> bytes;
  std::optional<std::vector<Entry>> entries;
};

}  // namespace millrace
