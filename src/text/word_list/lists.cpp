#include <millrace/lists.h>

#include <optional>

#include <millrace/utf8.h>

#include "base/messages.h"
#include "base/unicode/utf8.h"
#include "text/word_list/json_list.h"
#include "text/word_list/list_decoder.h"
#include "text/word_list/pattern_list.h"
#include "text/word_list/residual_structure.h"
#include "text/word_list/string_utils.h"
#include "text/word_list/structure.h"
#include "text/word_list/table_reader.h"
#include "text/word_list/workbook_list.h"

namespace millrace {
namespace {

/// Throws Error(input) if the literal `list` is numbered, or has a structure that would otherwise
/// be removed.
void validate_shared_literal_option(const ListFile& list) {
  std::string delimiters(list.format.delimiters);
  std::erase(delimiters, '\n');
  ListFile non_literal = list;
  non_literal.format.delimiters = delimiters;
  try {
    std::vector<std::string> warnings;
    if (detect_structure(non_literal, detect_table_layout(non_literal), warnings).is_empty())
      return;
  } catch (const Error&) {
    // The list is rejected without the option, so the option is probably meant for it.
    ResidualStructureCheck check;
    std::size_t entry_count = 0;
    read_table(list, detect_table_layout(list), [&](const ListEntry& entry) {
      ++entry_count;
      check.add_entry(entry);
    });
    if (!check.is_numbered(entry_count)) return;
  }
  fail(Error::Kind::input,
       "{}: the entries have numbers, bullets, quotes or categories, which `list_delimiter` '\\n' "
       "for all lists would make part of the terms; put that option before each literal list and "
       "`list_delimiter` '' after it",
       escape_control_characters(list.path));
}

std::vector<std::string> read_text_list(ListFile list, const ListEntryCallback& on_entry) {
  std::string delimiters(list.format.delimiters);
  if (list.format.has_shared_delimiters && list.format.is_allow_list) {
    delimiters.clear();
    for (std::string_view rest = list.format.delimiters; !rest.empty();) {
      const char32_t character = consume_character(rest);
      if (character == '\t' || unicode::get_properties(character).kind != unicode::Kind::space) {
        unicode::append_character(character, delimiters);
      }
    }
    list.format.delimiters = delimiters;
  } else if (list.format.has_shared_delimiters && list.is_literal()) {
    validate_shared_literal_option(list);
  }
  const TableLayout layout = detect_table_layout(list);
  if (list.format.is_pattern_list) validate_pattern_list(list, layout);
  std::vector<std::string> structure_warnings;
  StructureRemover remover(detect_structure(list, layout, structure_warnings));
  std::vector<std::string> warnings = read_table(list, layout, [&](const ListEntry& raw_entry) {
    if (const std::optional<ListEntry> entry = remover.remove(raw_entry)) on_entry(*entry);
  });
  warnings.append_range(structure_warnings);
  return warnings;
}

std::vector<std::string> read_encoded_list(std::string_view bytes, std::string_view path,
                                           const ListFormat& format,
                                           const ListEntryCallback& on_entry) {
  const std::optional<std::string> decoded = decode_list(bytes, path, format.encoding);
  const ListFile list{decoded ? *decoded : bytes, path, format};
  validate_list_text(list.text, path);
  if (!is_json_list(list)) return read_text_list(list, on_entry);
  read_json_list(list, on_entry);
  return {};
}

/// Among several sheets, the name of each is the default category of its entries.
std::vector<std::string> read_workbook_list(std::string_view bytes, std::string_view path,
                                            const ListFormat& format,
                                            const ListEntryCallback& on_entry) {
  std::vector<std::string> warnings;
  read_workbook_sheets(bytes, path, format, [&](const ListFile& list, std::string_view sheet_name) {
    validate_list_text(list.text, list.path);
    list.validate_category(sheet_name, 1);
    warnings.append_range(read_text_list(list, [&](ListEntry entry) {
      if (entry.category.empty() && !format.is_dictionary) entry.category = sheet_name;
      on_entry(entry);
    }));
  });
  return warnings;
}

}  // namespace

std::vector<std::string> read_list(std::string_view bytes, std::string_view path,
                                   const ListFormat& format, const ListEntryCallback& on_entry) {
  if (find_invalid_utf8(format.delimiters) != std::string_view::npos) {
    fail(Error::Kind::usage, "`list_delimiter` must be UTF-8");
  }
  bool is_empty = true;
  const auto emit = [&](const ListEntry& entry) {
    is_empty = false;
    on_entry(entry);
  };
  std::vector<std::string> warnings = is_workbook_list(bytes, path)
                                          ? read_workbook_list(bytes, path, format, emit)
                                          : read_encoded_list(bytes, path, format, emit);
  if (is_empty) {
    fail(Error::Kind::input, "{}: the list has no terms; put one on each line",
         escape_control_characters(path));
  }
  return warnings;
}

}  // namespace millrace
