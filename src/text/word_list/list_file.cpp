#include "text/word_list/list_file.h"

#include <millrace/utf8.h>

#include "base/messages.h"
#include "text/word_list/string_utils.h"

namespace millrace {

void ListFile::validate_category(std::string_view category, std::uint64_t line) const {
  constexpr std::size_t max_category_size = 4096;
  if (category.size() <= max_category_size) return;
  fail(Error::Kind::limit,
       "{}:{}: a category is longer than {} bytes; shorten it, or name its column \"note\"",
       escape_control_characters(path), line, max_category_size);
}

std::string ListFile::describe_line(std::uint64_t line, std::string_view excerpt,
                                    std::string_view description) const {
  const std::string_view prefix = truncate_excerpt(excerpt);
  return str_format("{}:{}: '{}{}' {}{}", escape_control_characters(path), line,
                    escape_control_characters(prefix), prefix.size() < excerpt.size() ? "…" : "",
                    description,
                    description.contains("`list_delimiter`") ? delimiter_scope_hint : "");
}

std::string ListFile::format_delimiter_option(std::string_view character) const {
  std::string value;
  for (const char byte : std::string(format.delimiters).append(character)) {
    value += byte == '\t' ? "\\t" : byte == '\n' ? "\\n" : std::string(1, byte);
  }
  return str_format("`list_delimiter` '{}'", escape_control_characters(value));
}

}  // namespace millrace
