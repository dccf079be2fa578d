#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/document.h>
#include <millrace/error.h>
#include <simdjson.h>

#include "formats/input_source.h"
#include "formats/record.h"

namespace millrace {

/// Parses one JSON value at a time, because simdjson's stream parser ignores a truncated last
/// record. A field is a dotted path, whose keys may contain dots themselves. The step `*` matches
/// every element or member, and an empty path is the root.
///
/// The selected values form the record's text, in source order. A selected object or array
/// contributes its strings, and in an exhaustive read also its keys and numbers. An exhaustive read
/// also decodes a string that is itself JSON with escapes.
class JsonParser {
 public:
  /// Errors start with the source's path, `position_label` and the record's line.
  JsonParser(const InputSource& source, std::size_t max_record_size,
             std::string_view position_label = ":");

  void set_position_label(std::string_view label) { position_label_ = label; }

  /// Parses `json` and selects nothing. All earlier results become invalid.
  void parse(PaddedView json, std::uint64_t line);

  /// As `parse`, but returns false if `json` is malformed.
  bool try_parse(PaddedView json, std::uint64_t line);

  /// Parses `json` and selects its root. If it is malformed but complete, as JSON with comments is,
  /// selects its decoded strings and the text between them.
  void parse_leniently(PaddedView json, std::uint64_t line, bool is_element = false);

  /// Throws unless the record is an object.
  void require_object() const;

  /// Throws if the record has `field` twice.
  void require_unique(std::string_view field);

  /// Selects `field`, or returns false if the record has none. `field` must outlive the selection.
  bool select_field(std::string_view field);
  void select_root();

  /// In an exhaustive read, a field that is null adds nothing to the selection.
  bool has_selection() const { return !selection_.empty() || malformed_map_; }

  /// Returns the selected text. It is valid until the next call of `get_text` or `parse`.
  PaddedView get_text();

  std::span<const std::size_t> get_value_offsets() const { return joiner_.get_value_offsets(); }

  /// Returns the map of that text. `source_offset` is the record's offset in its file.
  SourceMap get_source_map(std::uint64_t source_offset);

  /// Returns a string's text, or a number or Boolean as written. It is empty for null. Several
  /// values are joined with commas. The result may refer to `buffer`.
  std::optional<std::string_view> get_scalar(std::string_view field, std::string& buffer);

  /// Adds the record's field names to `names`, each after `prefix`, for error messages.
  void collect_field_names(std::string_view prefix, std::vector<std::string>& names) const;

  /// The number of escapes replaced with U+FFFD in all records.
  std::uint64_t get_replacement_count() const { return replacement_count_; }

 private:
  using Element = simdjson::dom::element;

  struct Match {
    Element value;
    std::size_t token_index = 0;  ///< Of its first token. Computed only with CountTokens::yes.
    std::string_view field = {};  ///< Empty for the root.
  };
  enum class CountTokens : bool { no, yes };

  std::string_view decode_nested(std::string_view text);
  [[noreturn]] void fail_as_malformed() const;
  PaddedView unescape_ahead();
  simdjson::error_code parse_repaired();
  void check_memory() const;
  std::span<const Match> find(std::string_view field, CountTokens count);
  bool append_matches(const Match& parent, std::string_view path, CountTokens count);
  void add_to_selection(std::span<const Match> matches);
  void require_scalar(const Match& match) const;
  template <class Callback>
  void for_each_selected_value(const Callback& callback);
  [[noreturn]] void fail_record(std::string_view reason,
                                Error::Kind kind = Error::Kind::input) const;

  const InputSource& source_;
  std::size_t memory_limit_;
  std::string_view position_label_;
  simdjson::dom::parser parser_;
  std::string unescaped_;
  ValueJoiner joiner_;
  std::unique_ptr<JsonParser> nested_parser_;
  int nesting_depth_ = 0;
  std::uint64_t replacement_count_ = 0;

  PaddedView json_{nullptr, 0};
  std::uint64_t line_ = 0;
  Element root_;
  std::vector<Match> matches_;  ///< The result of `find`.
  std::vector<std::string_view> selected_fields_;
  std::vector<Match> selection_;
  simdjson::error_code error_ = simdjson::SUCCESS;
  bool has_nested_json_ = false;
  std::optional<SourceMap> malformed_map_;  ///< Set if `joiner_` holds a malformed record's text.
};

/// Whether `text` starts as a JSON object, array or string does, and contains a backslash.
inline bool may_be_escaped_json(std::string_view text) {
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) <= ' ') continue;
    return (byte == '{' || byte == '[' || byte == '"') && text.contains('\\');
  }
  return false;
}

}  // namespace millrace
