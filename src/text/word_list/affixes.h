// Parsers for the text that may surround the term of an entry: a list marker, a terminator and
// quotes. They examine one entry; structure.h decides from the whole list whether to apply them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <millrace/lists.h>

namespace millrace {

/// A bullet or an item number at the start of an entry.
struct ListMarker {
  enum class Confidence : std::uint8_t {
    low,     ///< Many terms start like this: "7 eleven", "163.com", "e. coli".
    medium,  ///< A bullet without a space, or a number that continues a sequence.
    high,    ///< "- ", "•", "1. ", "(1)", "①".
  };

  Confidence confidence = Confidence::low;
  std::optional<std::uint64_t> number = {};
  bool follows_sequence = false;      ///< `number` is the previous number plus 1.
  std::string_view punctuation = {};  ///< What follows the number. Points to static storage.
  ListEntry remainder = {};           ///< The entry without the marker.
};

/// Parses the markers of consecutive entries, whose numbers it compares.
class MarkerParser {
 public:
  std::optional<ListMarker> parse(const ListEntry& entry);

 private:
  std::uint64_t next_number_ = 1;
  std::size_t previous_remainder_hash_ = 0;
};

/// Returns `text` without a final comma, semicolon or similar, or nullopt if it has none.
std::optional<std::string_view> remove_terminator(std::string_view text);

/// Returns the content of `text` if one pair of quotes or Markdown emphasis encloses all of it.
std::optional<std::string_view> remove_quotes(std::string_view text);

/// Returns whether `text` looks like a wildcard pattern or a regular expression.
bool is_pattern(std::string_view text);

}  // namespace millrace
