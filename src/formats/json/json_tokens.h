// A scanner of JSON source text, for what simdjson's DOM does not keep or rejects. A token is a
// key, a string, a number or another literal.
//
// simdjson's On Demand API has source positions too, but it does not validate the values that it
// skips, so a corrupt record would pass.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

/// Finds the tokens of well-formed JSON by their index, in one forward pass.
class JsonTokenCursor {
 public:
  explicit JsonTokenCursor(std::string_view json) : remainder_(json) {}

  /// Returns the token with its quotes. `index` must exist, and must increase with each call.
  std::string_view seek(std::size_t index);

 private:
  std::string_view remainder_;
  std::size_t next_index_ = 0;
};

/// Returns the offset of the first `delimiter`, `alternative` or closing bracket that is outside
/// all the strings, comments and brackets that start at or after `begin`, or `json.size()`.
std::size_t find_json_delimiter(std::string_view json, std::size_t begin, char delimiter,
                                char alternative);

/// Returns the offset of the first CR or LF at or after `begin` that is outside all brackets, or
/// `json.size()`.
std::size_t find_json_record_end(std::string_view json, std::size_t begin);

/// Whether the first step of a dotted path is `*`, or a number.
bool starts_with_wildcard(std::string_view path);
bool starts_with_index(std::string_view path);

struct JsonArrayStart {
  std::size_t offset = 0;  ///< After the opening bracket.
  std::size_t depth = 0;   ///< The number of objects and arrays around it.
};

/// Finds the array at `path` in the first value of `json`, which may be incomplete. Each step of
/// `path` ends with a dot.
std::optional<JsonArrayStart> find_json_array(std::string_view json, std::string_view path);

/// Returns the offset of the first byte of `json` that is neither white space nor in a comment.
std::size_t skip_json_comments(std::string_view json);

/// Divides a malformed object, array or array element into its strings, with their quotes, and the
/// runs of other text between them. Returns nothing for other text, if a string or bracket is
/// unclosed, as in a truncated file, or if a backslash is outside all strings and comments.
std::optional<std::vector<std::string_view>> split_malformed_json(std::string_view json,
                                                                  bool is_element);

enum class JsonLikeness {
  none,     ///< Not JSON, or JSON without escapes, which can be read as plain text.
  partial,  ///< JSON with escapes, followed by other text.
  whole,    ///< JSON that has escapes, or may have them after the prefix.
};

/// Classifies a text by the tokens of its `prefix`.
JsonLikeness classify_json_prefix(std::string_view prefix, bool is_whole_text);

/// Replaces the numbers that do not fit 64 bits with 0, and Python's NaN and Infinity with null.
/// Token indexes are unchanged, so a number's text is still found in the original.
std::string repair_json_numbers(std::string_view json);

/// Replaces each `\u` escape of an unpaired surrogate with `\uFFFD`, and returns their number.
std::size_t replace_lone_surrogates(std::string& json);

inline constexpr std::size_t unit_escape_size = 6;

/// Returns the UTF-16 code unit of the \uXXXX escape that starts `json`, or 0 if there is none.
unsigned parse_unit_escape(std::string_view json);

/// Whether `json` starts with the two escapes of a surrogate pair.
bool starts_with_surrogate_pair(std::string_view json);

}  // namespace millrace
