#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace millrace {

/// A file, a directory, a glob, "-" for standard input, text in memory, or the rows of a query.
struct Input {
  struct Query {
    std::string url;  ///< sqlite:PATH, postgresql://… or mysql://…. It may hold a password.
    std::string sql;
  };

  Input(std::string input_path) : path(std::move(input_path)) {}
  Input(const char* input_path) : path(input_path) {}

  /// `bytes` are not copied, and must remain valid until the job ends.
  static Input memory(std::string_view bytes, std::string name = "memory") {
    Input input(std::move(name));
    input.text = bytes;
    return input;
  }

  /// Each row is a document.
  static Input database(std::string url, std::string sql) {
    Input input("database");
    input.query = {std::move(url), std::move(sql)};
    return input;
  }

  std::string path;
  std::optional<std::string_view> text;
  std::optional<Query> query;
};

/// Field names. A single name converts to a list of one, and "" to an empty list.
struct FieldList : std::vector<std::string> {
  using vector::vector;

  FieldList() = default;

  FieldList(std::vector<std::string> names) : vector(std::move(names)) {}
  FieldList(const std::convertible_to<std::string_view> auto& name) {
    if (!std::string_view(name).empty()) emplace_back(name);
  }
};

/// What a job reads, and how. docs/inputs.md describes the matching flags.
struct InputOptions {
  enum class BadBytes { fail, replace };
  enum class Format { by_suffix, text, jsonl, csv, tsv, html, markdown, xml, docx, xlsx, archive };

  /// How the text of a record's field or a database column is read.
  enum class Markup {
    automatic,  ///< As written. `Listing::exhaustive` adds `Document::rendered`.
    html,       ///< As a browser shows it.
    none,       ///< As written.
  };

  /// The policy for what is read. docs/inputs.md has the details.
  enum class Listing {
    articles,  ///< Skips hidden names and Hadoop's metadata.
    hadoop,    ///< As Hadoop: skips names that start with `.` or `_`, and reads JSON as plain text.
    exhaustive,  ///< Also reads hidden files, and all of a record that has none of `field`.
  };

  std::vector<Input> inputs;
  Listing listing = Listing::articles;
  bool subfolders = true;
  bool hidden = false;               ///< Also reads the names that `listing` skips.
  std::vector<std::string> include;  ///< If any, only the files of a directory that match one.
  std::vector<std::string> exclude;
  bool skip_unreadable = false;
  std::string encoding;  ///< Of files with no byte order mark. If empty, UTF-8.
  BadBytes bad_bytes = BadBytes::fail;
  FieldList field;  ///< If any, files hold records, and these fields of each form one document.
  std::string id_field;
  FieldList keep_field;  ///< Fields whose values go to `Document::kept_values`.
  Format input_format = Format::by_suffix;
  Markup markup = Markup::automatic;
  bool quotes = true;      ///< Whether cells of CSV and TSV may be quoted.
  std::string csv_escape;  ///< The escape character of CSV and TSV. If empty, quotes are doubled.
  std::string pre;         ///< A command that gets a file's path and prints its text.
  std::vector<std::string> pre_glob;  ///< If any, `pre` applies only to the files that match one.
  std::optional<std::uint64_t> min_split;
  std::optional<std::uint64_t> max_split;
};

}  // namespace millrace
