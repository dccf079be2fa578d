#include "formats/json/json_tokens.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include <simdjson.h>

#include "formats/json/simd/find_delimiter.h"

namespace millrace {
namespace {

bool is_json_delimiter(char byte) {
  return byte == ',' || byte == ':' || byte == ' ' || byte == '\t' || byte == '\n' ||
         byte == '\r' || byte == '{' || byte == '}' || byte == '[' || byte == ']';
}

/// Returns the size of the string that starts `json`, with its quotes, or of all of an unclosed
/// one.
std::size_t measure_json_string(std::string_view json) {
  for (std::size_t quote = json.find('"', 1); quote != json.npos;
       quote = json.find('"', quote + 1)) {
    const std::size_t backslash_count = quote - 1 - json.find_last_not_of('\\', quote - 1);
    if (backslash_count % 2 == 0) return quote + 1;
  }
  return json.size();
}

bool starts_with_comment(std::string_view json) {
  return json.starts_with("//") || json.starts_with("/*");
}

/// Removes and returns the first token or comment of `json`, or else its first byte.
std::string_view pop_token(std::string_view& json) {
  std::size_t size = 1;
  if (json[0] == '"') {
    size = measure_json_string(json);
  } else if (starts_with_comment(json)) {
    size = json[1] == '/' ? std::min(json.find_first_of("\r\n"), json.size())
                          : std::min(json.find("*/", 2), json.size() - 2) + 2;
  } else if (!is_json_delimiter(json[0])) {
    while (size < json.size() && !is_json_delimiter(json[size]) && json[size] != '"') ++size;
  }
  const std::string_view token = json.substr(0, size);
  json.remove_prefix(size);
  return token;
}

template <class Number>
bool is_out_of_range(std::string_view token) {
  Number number{};
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), number);
  return error == std::errc::result_out_of_range && end == token.data() + token.size();
}

bool is_json_literal(std::string_view token) {
  double number = 0;
  const char* const end = token.data() + token.size();
  return token == "true" || token == "false" || token == "null" ||
         std::from_chars(token.data(), end, number).ptr == end;
}

int get_depth_change(char byte) {
  return (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
}

/// Returns the text of a string token, or the token if it is malformed.
std::string decode_json_key(std::string_view token) {
  if (!token.contains('\\')) return std::string(token.substr(1, token.size() - 2));
  simdjson::dom::parser parser;
  std::string_view text;
  return std::string(
      parser.parse(token.data(), token.size()).get(text) == simdjson::SUCCESS ? text : token);
}

}  // namespace

std::string_view JsonTokenCursor::seek(std::size_t index) {
  while (true) {
    const std::string_view token = pop_token(remainder_);
    if (!is_json_delimiter(token[0]) && next_index_++ == index) return token;
  }
}

std::size_t find_json_delimiter(std::string_view json, std::size_t begin, char delimiter,
                                char alternative) {
  if (const auto offset = simd::try_find_json_delimiter(json, begin, delimiter, alternative)) {
    return *offset;
  }
  std::ptrdiff_t depth = 0;
  for (std::string_view remainder = json.substr(begin); !remainder.empty();) {
    const char first = pop_token(remainder)[0];
    const bool is_delimiter = depth == 0 && (first == delimiter || first == alternative);
    depth += get_depth_change(first);
    if (is_delimiter || depth < 0) return json.size() - remainder.size() - 1;
  }
  return json.size();
}

std::size_t find_json_record_end(std::string_view json, std::size_t begin) {
  for (std::size_t end = begin;; ++end) {
    end = find_json_delimiter(json, end, '\n', '\r');
    if (end == json.size() || json[end] == '\n' || json[end] == '\r') return end;
  }
}

bool starts_with_wildcard(std::string_view path) {
  return path == "*" || path.starts_with("*.");
}

bool starts_with_index(std::string_view path) {
  const std::string_view step = path.substr(0, path.find('.'));
  return !step.empty() && step.find_first_not_of("0123456789") == step.npos;
}

std::optional<JsonArrayStart> find_json_array(std::string_view json, std::string_view path) {
  if (path.empty()) return json.starts_with('[') ? std::optional(JsonArrayStart{1}) : std::nullopt;
  const bool is_array = json.starts_with('[');
  if (!is_array && !json.starts_with('{')) return std::nullopt;
  for (std::size_t offset = 0, index = 0;; ++index) {
    std::string_view member = json.substr(offset + 1);
    member.remove_prefix(skip_json_comments(member));
    if (member.empty()) return std::nullopt;
    std::string step = std::to_string(index);
    if (!is_array) {
      if (member[0] != '"') return std::nullopt;
      step = decode_json_key(pop_token(member));
      member.remove_prefix(std::min(member.find_first_not_of(": \t\r\n"), member.size()));
    }
    if (path.starts_with(step += '.')) {
      if (const auto start = find_json_array(member, path.substr(step.size()))) {
        return JsonArrayStart{json.size() - member.size() + start->offset, start->depth + 1};
      }
    }
    offset = find_json_delimiter(json, offset + 1, ',', ',');
    if (!json.substr(offset).starts_with(',')) return std::nullopt;
  }
}

std::size_t skip_json_comments(std::string_view json) {
  for (std::string_view remainder = json;; pop_token(remainder)) {
    remainder.remove_prefix(std::min(remainder.find_first_not_of(" \t\r\n"), remainder.size()));
    if (!starts_with_comment(remainder)) return json.size() - remainder.size();
  }
}

std::optional<std::vector<std::string_view>> split_malformed_json(std::string_view json,
                                                                  bool is_element) {
  const std::size_t begin = skip_json_comments(json);
  if (!is_element && begin < json.size() && get_depth_change(json[begin]) != 1) return std::nullopt;
  std::vector<std::string_view> parts;
  std::ptrdiff_t depth = 0;
  for (bool is_in_run = false; !json.empty();) {
    const std::string_view token = pop_token(json);
    depth += get_depth_change(token[0]);
    if (is_json_delimiter(token[0])) continue;
    const bool is_string = token[0] == '"';
    if (is_string ? token.size() == 1 || !token.ends_with('"')
                  : token.contains('\\') && !starts_with_comment(token)) {
      return std::nullopt;
    }
    if (is_in_run && !is_string) {
      parts.back() = {parts.back().data(), json.data()};
    } else {
      parts.push_back(token);
    }
    is_in_run = !is_string;
  }
  if (depth > 0) return std::nullopt;
  return parts;
}

JsonLikeness classify_json_prefix(std::string_view prefix, bool is_whole_text) {
  prefix.remove_prefix(std::min(prefix.find_first_not_of(" \t\r\n"), prefix.size()));
  const bool is_container = prefix.starts_with('{') || prefix.starts_with('[');
  if (!is_container && !prefix.starts_with('"')) return JsonLikeness::none;
  bool has_string = false;
  bool has_escape = false;
  for (std::ptrdiff_t depth = 0; !prefix.empty();) {
    const std::string_view token = pop_token(prefix);
    depth += get_depth_change(token[0]);
    bool is_valid = false;
    if (token[0] == '"') {
      is_valid = !token.contains('\n');
      has_string |= is_valid;
      has_escape |= is_valid && token.contains('\\');
    } else if (is_json_delimiter(token[0])) {
      is_valid = depth > 0 || (token != "," && token != ":");
    } else {
      const bool is_cut = prefix.empty() && !is_whole_text;
      is_valid = is_cut || (depth > 0 && (is_json_literal(token) || starts_with_comment(token)));
    }
    if (!is_valid) return is_container && has_escape ? JsonLikeness::partial : JsonLikeness::none;
  }
  return has_escape || (is_container && has_string && !is_whole_text) ? JsonLikeness::whole
                                                                      : JsonLikeness::none;
}

std::string repair_json_numbers(std::string_view json) {
  std::string repaired;
  repaired.reserve(json.size() + 128);
  while (!json.empty()) {
    const std::string_view token = pop_token(json);
    if (token == "NaN" || token == "Infinity" || token == "-Infinity") {
      repaired += "null";
    } else if (is_out_of_range<std::int64_t>(token) || is_out_of_range<double>(token)) {
      repaired += '0';
    } else {
      repaired += token;
    }
  }
  return repaired;
}

std::size_t replace_lone_surrogates(std::string& json) {
  std::size_t count = 0;
  for (std::size_t offset = json.find('\\'); offset != json.npos;
       offset = json.find('\\', offset + 2)) {
    const std::string_view escape = std::string_view(json).substr(offset);
    if (starts_with_surrogate_pair(escape)) {
      offset += unit_escape_size;
    } else if ((parse_unit_escape(escape) & 0xF800) == 0xD800) {
      json.replace(offset, unit_escape_size, "\\uFFFD");
      ++count;
    }
  }
  return count;
}

unsigned parse_unit_escape(std::string_view json) {
  unsigned unit = 0;
  if (json.size() >= unit_escape_size && json.starts_with("\\u")) {
    std::from_chars(json.data() + 2, json.data() + unit_escape_size, unit, 16);
  }
  return unit;
}

bool starts_with_surrogate_pair(std::string_view json) {
  return (parse_unit_escape(json) & 0xFC00) == 0xD800 &&
         (parse_unit_escape(json.substr(unit_escape_size)) & 0xFC00) == 0xDC00;
}

}  // namespace millrace
