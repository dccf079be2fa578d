#include "formats/json/json_parser.h"

#include <algorithm>
#include <charconv>
#include <new>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/unicode/utf8.h"
#include "formats/columns.h"
#include "formats/json/json_source_map.h"
#include "formats/json/json_tokens.h"
#include "formats/json/simd/unescape.h"

namespace millrace {
namespace {

using simdjson::dom::element;

static_assert(simdjson::SIMDJSON_PADDING <= PaddedView::padding);

constexpr std::size_t max_collected_names = 64;
constexpr int max_nesting_depth = 8;

/// The memory budget does not cover an additional copy of a longer record.
constexpr std::size_t max_unescape_ahead_size = 256 * kib;

bool is_container(element value) {
  return value.is_object() || value.is_array();
}

void collect_paths(element value, const std::string& path, std::vector<std::string>& names) {
  if (names.size() >= max_collected_names) return;
  if (value.is_object()) {
    for (const auto [key, member] : simdjson::dom::object(value)) {
      collect_paths(member, (path.empty() ? "" : path + ".") + std::string(key), names);
    }
  } else if (element first; value.at(0).get(first) == simdjson::SUCCESS) {
    collect_paths(first, path + (path.empty() ? "*" : ".*"), names);
  } else if (!std::ranges::contains(names, path)) {
    names.push_back(path);
  }
}

/// Calls one of the two functions for each token of `value`, in source order.
template <class KeyCallback, class ScalarCallback>
void for_each_token(element value, const KeyCallback& on_key, const ScalarCallback& on_scalar) {
  if (value.is_object()) {
    for (const auto [key, member] : simdjson::dom::object(value)) {
      on_key(key);
      for_each_token(member, on_key, on_scalar);
    }
  } else if (value.is_array()) {
    for (const element member : simdjson::dom::array(value)) {
      for_each_token(member, on_key, on_scalar);
    }
  } else {
    on_scalar(value);
  }
}

std::size_t count_tokens(element value) {
  std::size_t count = 0;
  const auto increment = [&count](auto /*token*/) { ++count; };
  for_each_token(value, increment, increment);
  return count;
}

std::string_view describe_json_error(simdjson::error_code error) {
  switch (error) {
    case simdjson::UNCLOSED_STRING:
      return "a string is not closed; the file may be truncated";
    case simdjson::TAPE_ERROR:
      return "a comma, colon or bracket is missing or extra; the file may be truncated, or have "
             "comments or records that do not each start a line";
    default:
      return simdjson::error_message(error);
  }
}

}  // namespace

// The memory budget allows five copies of a long record, and the block is one of them.
JsonParser::JsonParser(const InputSource& source, std::size_t max_record_size,
                       std::string_view position_label)
    : source_(source), memory_limit_(4 * max_record_size), position_label_(position_label) {
  if (parser_.allocate(16 * kib) != simdjson::SUCCESS) throw std::bad_alloc();
}

void JsonParser::parse(PaddedView json, std::uint64_t line) {
  if (!try_parse(json, line)) fail_as_malformed();
}

bool JsonParser::try_parse(PaddedView json, std::uint64_t line) {
  json_ = json;
  line_ = line;
  selected_fields_.clear();
  selection_.clear();
  has_nested_json_ = false;
  malformed_map_.reset();
  check_memory();
  const PaddedView input = unescape_ahead();
  error_ = parser_.parse(input.data(), input.size(), false).get(root_);
  if (error_ != simdjson::SUCCESS) error_ = parse_repaired();
  if (error_ == simdjson::MEMALLOC) throw std::bad_alloc();
  return error_ == simdjson::SUCCESS;
}

void JsonParser::parse_leniently(PaddedView json, std::uint64_t line, bool is_element) {
  if (try_parse(json, line)) return select_root();
  const auto parts = split_malformed_json(json, is_element);
  if (!parts) fail_as_malformed();
  joiner_.clear();
  malformed_map_.emplace();
  for (const std::string_view part : *parts) {
    const bool is_string = part.starts_with('"');
    std::string_view text = is_string ? part.substr(1, part.size() - 2) : part;
    if (text.empty()) continue;
    const auto offset = static_cast<std::uint64_t>(part.data() - json.data());
    if (is_string && text.contains('\\')) {
      error_ = parser_.parse(part.data(), part.size(), false).get(text);
      if (error_ != simdjson::SUCCESS) fail_as_malformed();
    }
    const std::size_t text_offset = joiner_.append(decode_nested(text));
    if (is_string) {
      append_json_segments(part, text_offset, offset, *malformed_map_);
    } else {
      malformed_map_->push_back({text_offset, part.size(), offset, part.size()});
    }
  }
}

/// `text` must be padded. So is the result, which is valid until the next call.
std::string_view JsonParser::decode_nested(std::string_view text) {
  if (!source_.is_exhaustive() || !may_be_escaped_json(text)) return text;
  if (nesting_depth_ == max_nesting_depth) {
    fail_record(str_format("JSON is encoded in strings more than {} times", max_nesting_depth),
                Error::Kind::limit);
  }
  if (!nested_parser_) {
    nested_parser_ = std::make_unique<JsonParser>(source_, memory_limit_ / 4, position_label_);
    nested_parser_->nesting_depth_ = nesting_depth_ + 1;
  }
  if (!nested_parser_->try_parse({text.data(), text.size()}, line_)) return text;
  has_nested_json_ = true;
  nested_parser_->select_root();
  return nested_parser_->get_text();
}

void JsonParser::fail_as_malformed() const {
  fail_record(str_format("the record is not valid JSON: {}", describe_json_error(error_)));
}

void JsonParser::require_object() const {
  if (root_.is_object()) return;
  fail_record(
      str_format("the record is not a JSON object, so it has no fields; omit `field` and "
                 "`id_field` to read all its strings{}",
                 root_.is_array() ? ", or start each name with \"*.\" to read every element" : ""));
}

void JsonParser::require_unique(std::string_view field) {
  find(field, CountTokens::no);
}

bool JsonParser::select_field(std::string_view field) {
  const std::span<const Match> matches = find(field, CountTokens::no);
  selected_fields_.push_back(field);
  add_to_selection(matches);
  return !matches.empty();
}

void JsonParser::select_root() {
  select_field("");
}

void JsonParser::add_to_selection(std::span<const Match> matches) {
  for (const Match& match : matches) {
    const bool is_named = !match.field.empty();
    if (is_named && !source_.is_exhaustive()) require_scalar(match);
    if (!is_named || !source_.is_exhaustive() || !match.value.is_null())
      selection_.push_back(match);
  }
}

/// Calls `callback(text, get_token)` for each non-empty value, where `get_token()` returns the
/// value's source text.
template <class Callback>
void JsonParser::for_each_selected_value(const Callback& callback) {
  selection_.clear();
  for (const std::string_view field : selected_fields_) {
    add_to_selection(find(field, CountTokens::yes));
  }
  std::ranges::sort(selection_, {}, &Match::token_index);

  JsonTokenCursor cursor(json_);
  const bool is_exhaustive = source_.is_exhaustive();
  std::size_t index = 0;
  std::size_t first_unvisited_index = 0;  // Fields may repeat, or contain one another.
  const auto visit = [&](std::optional<std::string_view> text, bool is_text) {
    if (is_text && index >= first_unvisited_index) {
      const std::string_view token = text ? std::string_view() : cursor.seek(index);
      const auto get_token = [&] { return text ? cursor.seek(index) : token; };
      if (text != "") callback(text.value_or(token), get_token);
    }
    first_unvisited_index = std::max(first_unvisited_index, ++index);
  };
  for (const Match& match : selection_) {
    index = match.token_index;
    const bool is_named_scalar = !match.field.empty() && !is_container(match.value);
    const auto on_scalar = [&](element value) {
      if (std::string_view text; value.get(text) == simdjson::SUCCESS) return visit(text, true);
      visit(std::nullopt, is_named_scalar ? !value.is_null() : is_exhaustive && value.is_number());
    };
    for_each_token(
        match.value, [&](std::string_view key) { visit(key, is_exhaustive); }, on_scalar);
  }
}

PaddedView JsonParser::get_text() {
  if (malformed_map_) return joiner_.get_text();
  joiner_.clear();
  // A single string needs no copy, since the parser's string buffer is padded.
  if (std::string_view text;
      selection_.size() == 1 && selection_[0].value.get(text) == simdjson::SUCCESS) {
    text = decode_nested(text);
    return {text.data(), text.size()};
  }
  for_each_selected_value([&](std::string_view text, const auto& /*get_token*/) {
    joiner_.append(decode_nested(text));
  });
  return joiner_.get_text();
}

SourceMap JsonParser::get_source_map(std::uint64_t source_offset) {
  if (has_nested_json_) {
    fail_record(
        "`mask` cannot rewrite a record in which a string is itself JSON with escapes; "
        "decode that string first, as jq's fromjson does");
  }
  SourceMap map = malformed_map_.value_or(SourceMap());
  for (SourceSegment& segment : map) segment.source_offset += source_offset;
  std::size_t text_offset = 0;
  for_each_selected_value([&](std::string_view text, const auto& get_token) {
    const std::string_view token = get_token();
    append_json_segments(token, text_offset, source_offset + (token.data() - json_.data()), map);
    text_offset += text.size() + ValueJoiner::separator.size();
  });
  return map;
}

std::optional<std::string_view> JsonParser::get_scalar(std::string_view field,
                                                       std::string& buffer) {
  const std::span<const Match> matches = find(field, CountTokens::no);
  if (matches.empty()) return std::nullopt;
  if (matches.size() == 1) {
    const element value = matches[0].value;
    if (std::string_view text; value.get(text) == simdjson::SUCCESS) return text;
    if (value.is_null()) return "";
    if (bool flag = false; value.get(flag) == simdjson::SUCCESS) return flag ? "true" : "false";
    // An integer has one spelling, except that 0 may be -0 or a repaired number.
    if (std::int64_t number = 0; value.get(number) == simdjson::SUCCESS && number != 0) {
      return buffer = std::to_string(number);
    }
  }
  buffer.clear();
  JsonTokenCursor cursor(json_);
  for (const Match& match : find(field, CountTokens::yes)) {
    require_scalar(match);
    if (match.value.is_null()) continue;
    std::string_view text;
    if (match.value.get(text) != simdjson::SUCCESS) text = cursor.seek(match.token_index);
    buffer.append(buffer.empty() ? "" : ", ").append(text);
  }
  return buffer;
}

void JsonParser::collect_field_names(std::string_view prefix,
                                     std::vector<std::string>& names) const {
  collect_paths(root_, std::string(prefix.substr(0, prefix.rfind('.'))), names);
}

PaddedView JsonParser::unescape_ahead() {
  if (json_.size() > max_unescape_ahead_size) return json_;
  unescaped_.resize(std::max(unescaped_.size(), json_.size() + PaddedView::padding));
  const std::size_t size = simd::unescape_wide_characters(json_, unescaped_.data());
  return size == 0 ? json_ : PaddedView(unescaped_.data(), size);
}

simdjson::error_code JsonParser::parse_repaired() {
  std::string repaired = repair_json_numbers(json_);
  const std::size_t surrogate_count = replace_lone_surrogates(repaired);
  if (surrogate_count > 0 && !source_.replaces_bad_bytes()) {
    fail_record(R"(a \u escape is an unpaired surrogate; `bad_bytes` replace reads it as U+FFFD)");
  }
  replacement_count_ += surrogate_count;
  repaired.reserve(repaired.size() + simdjson::SIMDJSON_PADDING);
  return parser_.parse(repaired).get(root_);
}

/// The parser copies the strings and needs up to 24 bytes for each value. A repair or the joined
/// text takes up to two more copies.
void JsonParser::check_memory() const {
  if (27 * json_.size() <= memory_limit_) return;
  const std::size_t value_count = std::ranges::count_if(
      json_, [](char byte) { return byte == ',' || byte == ':' || byte == '['; });
  if (3 * json_.size() + 24 * value_count <= memory_limit_) return;
  fail_record(str_format("the record has too many values to parse in {}; raise `memory`, or divide "
                         "it into several records",
                         format_size(memory_limit_)),
              Error::Kind::limit);
}

/// Returns the matches in source order. They are valid until the next call.
std::span<const JsonParser::Match> JsonParser::find(std::string_view field, CountTokens count) {
  matches_.clear();
  const Match root{.value = root_, .field = field};
  if (field.empty()) {
    matches_.push_back(root);
  } else {
    append_matches(root, field, count);
  }
  return matches_;
}

/// Returns whether `path` has a match below `parent`.
bool JsonParser::append_matches(const Match& parent, std::string_view path, CountTokens count) {
  const bool is_wildcard = starts_with_wildcard(path);
  bool has_match = false;
  std::size_t token_index = parent.token_index;
  const auto descend = [&](element member, std::string_view remainder) {
    const Match child{member, token_index, parent.field};
    if (remainder.empty()) {
      matches_.push_back(child);
    } else if (remainder[0] != '.' || !append_matches(child, remainder.substr(1), count)) {
      return;
    }
    if (has_match && !is_wildcard) fail_record(str_format("the record has \"{}\" twice", path));
    has_match = true;
  };
  if (parent.value.is_object()) {
    for (const auto [key, member] : simdjson::dom::object(parent.value)) {
      ++token_index;
      if (is_wildcard || path.starts_with(key)) {
        descend(member, path.substr(is_wildcard ? 1 : key.size()));
      }
      if (count == CountTokens::yes) token_index += count_tokens(member);
    }
  } else if (parent.value.is_array()) {
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(path.data(), path.data() + path.size(), index);
    if (error != std::errc() && !is_wildcard) return false;
    for (const element member : simdjson::dom::array(parent.value)) {
      if (is_wildcard) {
        descend(member, path.substr(1));
      } else if (index-- == 0) {
        descend(member, path.substr(end - path.data()));
        break;
      }
      if (count == CountTokens::yes) token_index += count_tokens(member);
    }
  }
  return has_match;
}

void JsonParser::require_scalar(const Match& match) const {
  if (!is_container(match.value)) return;
  std::vector<std::string> names;
  collect_paths(match.value, std::string(match.field), names);
  fail_record(str_format("\"{}\" is an {}, not text; it holds {}",
                         escape_control_characters(match.field),
                         match.value.is_array() ? "array" : "object", format_names(names)));
}

void JsonParser::fail_record(std::string_view reason, Error::Kind kind) const {
  fail(kind, "{}{}{}: {}", source_.path, position_label_, line_, reason);
}

}  // namespace millrace
