#include "text/word_list/json_list.h"

#include <algorithm>
#include <new>
#include <optional>

#include <millrace/utf8.h>
#include <simdjson.h>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "text/word_list/column_names.h"
#include "text/word_list/list_decoder.h"
#include "text/word_list/string_utils.h"

namespace millrace {
namespace {

namespace dom = simdjson::dom;

std::string get_scalar_text(dom::element value) {
  return value.is_string() ? std::string(std::string_view(value)) : simdjson::minify(value);
}

class JsonListReader {
 public:
  JsonListReader(const ListFile& list, const ListEntryCallback& on_entry)
      : list_(list), on_entry_(on_entry) {}

  void read_array(dom::array elements, std::string_view category) {
    for (const dom::element element : elements) {
      ++element_count_;
      element.is_object() ? read_record(dom::object(element), category) : emit(element, category);
    }
  }

  /// Beside an array that is named like the entry column, scalars are metadata.
  void read_categories(dom::object members) {
    bool has_entry_array = false;
    std::optional<std::string_view> non_array_key;
    for (const auto [key, value] : members) {
      const ColumnType type = classify_column_name(key, list_.format.is_pattern_list);
      const bool is_entry_name = type == ColumnType::entry;
      if (type == ColumnType::replacement) throw_invalid_replacement(key);
      if (value.is_array()) {
        has_entry_array |= is_entry_name;
        read_array(dom::array(value), is_entry_name ? std::string_view() : trim(key));
      } else if (value.is_object()) {
        throw_nested_member(key);
      } else if (!non_array_key) {
        non_array_key = key;
      }
    }
    if (non_array_key && !has_entry_array) {
      fail(Error::Kind::input,
           "{}: the JSON member \"{}\" is not an array; write an array of terms, or an object that "
           "maps each category to one",
           escape_control_characters(list_.path),
           escape_control_characters(truncate_excerpt(*non_array_key)));
    }
  }

 private:
  void read_record(dom::object members, std::string_view category) {
    const ColumnType label_type =
        list_.format.is_dictionary ? ColumnType::frequency : ColumnType::category;
    std::optional<dom::element> entries;
    std::string label;
    std::string replacement;
    for (const auto [key, value] : members) {
      const ColumnType type = classify_column_name(key, list_.format.is_pattern_list);
      if (type == ColumnType::entry && entries) throw_invalid_element();
      if (type == ColumnType::entry) entries = value;
      if (type != ColumnType::entry &&
          (value.is_object() || (value.is_array() && type == ColumnType::unknown))) {
        throw_nested_member(key);
      }
      if (type == ColumnType::replacement && !value.is_null()) {
        if (!value.is_string() && !value.is_int64()) throw_invalid_replacement(key);
        replacement = get_scalar_text(value);
      }
      if (type == label_type && (value.is_string() || value.is_number())) {
        label = get_scalar_text(value);
        category = trim(label);
      }
    }
    if (!entries) throw_invalid_element();
    if (!entries->is_array()) return emit(*entries, category, trim(replacement));
    for (const dom::element entry : dom::array(*entries)) emit(entry, category, trim(replacement));
  }

  /// Rejects floating-point numbers, because parsing loses their spelling: 6.40 becomes 6.4.
  void emit(dom::element value, std::string_view category,
            std::string_view replacement = {}) const {
    if (value.is_null()) return;
    if (!value.is_string() && !value.is_int64()) throw_invalid_element();
    const std::string digits = value.is_string() ? "" : std::to_string(std::int64_t(value));
    const std::string_view text = value.is_string() ? std::string_view(value) : digits;
    list_.validate_category(category, element_count_);
    validate_list_text(text, list_.path, element_count_);
    if (const std::string_view entry = trim(text); !entry.empty()) {
      on_entry_({entry, category, element_count_, replacement});
    }
  }

  [[noreturn]] void throw_nested_member(std::string_view key) const {
    fail(Error::Kind::input,
         "{}: the JSON member \"{}\" has nested values that may be terms; move them into the array "
         "of terms, or remove the member",
         escape_control_characters(list_.path), escape_control_characters(truncate_excerpt(key)));
  }

  [[noreturn]] void throw_invalid_replacement(std::string_view key) const {
    fail(Error::Kind::input,
         "{}: the JSON member \"{}\" is not the replacement of one element; write it as a string "
         "beside the \"term\" member of each element",
         escape_control_characters(list_.path), escape_control_characters(truncate_excerpt(key)));
  }

  [[noreturn]] void throw_invalid_element() const {
    fail(Error::Kind::input,
         "{}: JSON element {} is not a term; write a string, or an object with one \"term\" member",
         escape_control_characters(list_.path), element_count_);
  }

  const ListFile& list_;
  const ListEntryCallback& on_entry_;
  std::uint64_t element_count_ = 0;
};

/// Returns `text` without the comment lines above it, or a Markdown code fence around it.
std::string_view remove_json_wrapper(std::string_view text) {
  text = trim(text);
  while (!consume_any_prefix(text, {"```", "//", "# "}).empty()) {
    text = trim(text.substr(std::min(text.find_first_of("\r\n"), text.size())));
  }
  if (text.ends_with("```")) text.remove_suffix(3);
  return text;
}

}  // namespace

bool is_json_list(const ListFile& list) {
  const std::string_view text = remove_json_wrapper(list.text);
  // An array in source code is invalid JSON. Splitting it at commas would lose its first term.
  const std::string_view first_line = text.substr(0, text.find_first_of("\r\n"));
  const bool is_assignment = first_line.contains("= [\"") || first_line.contains("= ['");
  if (is_assignment && !list.is_literal() && is_ascii_letter(text[0])) return true;
  if (!text.starts_with('[') && !text.starts_with('{')) return false;
  if (ends_with_ignoring_case(list.path, ".json")) return true;
  const std::string_view content = trim(text.substr(1));
  return !list.is_literal() && content.size() > 2 &&
         std::string_view("\"'{").contains(content[0]) &&
         content.contains(text[0] == '[' ? ']' : '}');
}

void read_json_list(const ListFile& list, const ListEntryCallback& on_entry) {
  dom::parser parser;
  dom::element root;
  const std::string_view text = remove_json_wrapper(list.text);
  const simdjson::error_code error = parser.parse(text.data(), text.size()).get(root);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error != simdjson::SUCCESS) {
    fail(Error::Kind::input,
         "{}: the list is not valid JSON; write one array such as [\"a\", \"b\"], with double "
         "quotes and no trailing comma, or a text file with one term on each line ({})",
         escape_control_characters(list.path), simdjson::error_message(error));
  }
  JsonListReader reader(list, on_entry);
  root.is_array() ? reader.read_array(dom::array(root), {})
                  : reader.read_categories(dom::object(root));
}

}  // namespace millrace
