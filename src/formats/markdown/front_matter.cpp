#include "formats/markdown/front_matter.h"

#include <algorithm>
#include <string>

#include "formats/simd/find.h"

namespace millrace {
namespace {

/// Removes the first line from `text`, and returns it without trailing white space.
std::string_view take_trimmed_line(std::string_view& text) {
  const std::string_view line = text.substr(0, simd::find_byte_or_line_end(text, 0, '\n'));
  text.remove_prefix(skip_line_end(text, line.size()));
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

/// Returns the hexadecimal digits of the `\u` or `\U` escape that starts `text`, if any.
std::string_view find_unicode_escape_digits(std::string_view text) {
  if (!text.starts_with("\\u") && !text.starts_with("\\U")) return {};
  const std::size_t digit_count = text[1] == 'u' ? 4 : 8;
  const std::string_view digits = text.substr(2, digit_count);
  const bool is_valid = digits.size() == digit_count &&
                        digits.find_first_not_of("0123456789abcdefABCDEF") == text.npos;
  return is_valid ? digits : std::string_view();
}

const Escaper double_quoted_escaper = [](std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') escaped += '\\';
    escaped += byte;
  }
  return escaped;
};

/// Appends a double-quoted string, which starts `text`, without its quotes. Returns its size.
std::size_t append_quoted_scalar(std::string_view text, MappedHtml& html) {
  std::size_t offset = 1;
  while (true) {
    const std::size_t end = std::min(text.find_first_of("\\\"", offset), text.size());
    html.append_escaped(text.substr(offset, end - offset), &double_quoted_escaper);
    if (end + 1 >= text.size() || text[end] == '"') return std::min(end + 1, text.size());
    const std::string_view digits = find_unicode_escape_digits(text.substr(end));
    const std::string_view escape = text.substr(end, 2 + digits.size());
    offset = end + escape.size();
    if (!digits.empty()) {
      html.append_replacement("&#x" + std::string(digits) + ";", escape, &double_quoted_escaper);
    } else if (std::string_view("nrt \r\n").contains(escape[1])) {
      html.append_generated(" ");
    } else if (escape[1] == '"' || escape[1] == '\\') {
      html.append_replacement(escape.substr(1), escape, &double_quoted_escaper);
    } else {
      --offset;
    }
  }
}

/// A star that starts a plain YAML scalar would be an alias, so masks escape it as in Markdown.
void append_scalars(std::string_view text, MappedHtml& html) {
  for (std::size_t offset = 0, begin = 0; begin < text.size(); ++offset) {
    offset = std::min(text.find('"', offset), text.size());
    const std::string_view plain = text.substr(begin, offset - begin);
    const std::size_t previous = plain.find_last_not_of(" \t");
    const bool opens_string =
        previous == plain.npos || std::string_view(":=-[{,\r\n").contains(plain[previous]);
    if (offset < text.size() && !opens_string) continue;
    html.append_escaped(plain, &markdown_escaper);
    if (offset == text.size()) return;
    begin = offset + append_quoted_scalar(text.substr(offset), html);
    offset = begin - 1;
  }
}

}  // namespace

std::size_t measure_front_matter(std::string_view markdown) {
  std::string_view rest = markdown;
  if (!rest.starts_with("---") && !rest.starts_with("+++")) return 0;
  const std::string_view delimiter = take_trimmed_line(rest);
  if (delimiter.size() != 3) return 0;
  bool has_key = false;
  while (!rest.empty()) {
    const std::string_view line = take_trimmed_line(rest);
    if (line == delimiter || line == "...") return has_key ? markdown.size() - rest.size() : 0;
    if (has_key || line.empty() || line.starts_with('#')) continue;
    // Otherwise the delimiter is a thematic break.
    has_key = line.find_first_of(delimiter == "---" ? ":" : "=[") != line.npos;
    if (!has_key) return 0;
  }
  return 0;
}

void append_front_matter(std::string_view front_matter, bool is_exhaustive, MappedHtml& html) {
  if (front_matter.empty()) return;
  if (is_exhaustive) {
    take_trimmed_line(front_matter);
    return append_scalars(front_matter.substr(0, front_matter.find_last_not_of(" \t\r\n") - 2),
                          html);
  }
  while (!front_matter.empty()) {
    std::string_view line = take_trimmed_line(front_matter);
    if (!line.starts_with("title:") && !line.starts_with("title =") && !line.starts_with("title="))
      continue;
    line.remove_prefix(
        std::min(line.find_first_not_of(" \t>|-", line.find_first_of(":=") + 1), line.size()));
    if (line.size() > 1 && line.starts_with('\'') && line.ends_with('\'')) {
      line = line.substr(1, line.size() - 2);
    }
    return append_scalars(line, html);
  }
}

}  // namespace millrace
