#include "formats/csv/csv_escape.h"

#include <algorithm>

#include "base/messages.h"
#include "base/unicode/utf8.h"
#include "formats/simd/find.h"

namespace millrace {
namespace {

constexpr std::string_view control_letters = "bfnrtv";
constexpr std::string_view control_bytes = "\b\f\n\r\t\v";

}  // namespace

char get_csv_escape(const InputOptions& options) {
  const std::string& escape = options.csv_escape;
  if (escape.empty()) return CsvDialect::no_escape;
  if (escape.size() != 1 || !std::string_view(R"(\"!#$%&'*+/=?@^_`~)").contains(escape[0])) {
    fail(Error::Kind::usage,
         R"(`csv_escape` must be one ASCII symbol that is not a separator, such as '\', not '{}')",
         escape_control_characters(escape));
  }
  if (options.field.empty()) {
    fail(Error::Kind::usage,
         "`csv_escape` applies to records; name each column that holds text with `field`");
  }
  return escape[0] == '"' ? CsvDialect::no_escape : escape[0];
}

std::size_t unescape_csv_cell(const CsvCell& cell, char* out) {
  const std::string_view raw = cell.raw;
  const CsvDialect dialect = cell.dialect;
  const bool escapes_all = dialect.escapes_unquoted_cells && !cell.quoted;
  if (escapes_all && raw.size() == 2 && raw[0] == dialect.escape && raw[1] == 'N')
    return 0;  // NULL
  std::size_t size = 0;
  for (std::size_t offset = 0; offset < raw.size(); ++offset) {
    char byte = raw[offset];
    if (byte == '"' && cell.quoted) {
      ++offset;  // It is doubled.
    } else if (byte == dialect.escape && offset + 1 < raw.size()) {
      const char next = raw[offset + 1];
      const std::size_t control = escapes_all ? control_letters.find(next) : raw.npos;
      if (control != raw.npos) {
        byte = control_bytes[control];
        ++offset;
      } else if (next == '"' || (next == dialect.escape && (cell.quoted || escapes_all)) ||
                 (escapes_all && (next == dialect.separator || next == '\n' || next == '\r'))) {
        byte = next;
        ++offset;
      }
    }
    out[size++] = byte;
  }
  return size;
}

std::string escape_quoted_cell(std::string_view value, CsvDialect dialect) {
  const char escape = dialect.has_escape() ? dialect.escape : '"';
  std::string escaped;
  for (const char byte : value) {
    if (byte == '"' || byte == escape) escaped += escape;
    escaped += byte;
  }
  return escaped;
}

std::string escape_unquoted_cell(std::string_view value, CsvDialect dialect) {
  const std::size_t opening_quote = dialect.quotes ? value.find_first_not_of(' ') : value.npos;
  std::string escaped;
  for (std::size_t offset = 0; offset < value.size(); ++offset) {
    const char byte = value[offset];
    const std::size_t control = control_bytes.find(byte);
    if (control != value.npos || byte == dialect.escape || byte == dialect.separator ||
        (byte == '"' && offset == opening_quote)) {
      escaped += dialect.escape;
    }
    escaped += control != value.npos ? control_letters[control] : byte;
  }
  return escaped;
}

std::string hide_csv_escapes(std::string_view text, CsvDialect dialect) {
  std::string hidden(text);
  for (std::size_t offset = 0; (offset = text.find(dialect.escape, offset)) != text.npos;) {
    if (offset + 1 == text.size()) break;
    const char next = text[offset + 1];
    std::size_t end = offset + 1;
    if (dialect.escapes_unquoted_cells || next == '"' || next == dialect.escape) {
      end = skip_line_end(text, end);
    }
    std::fill_n(hidden.data() + offset, end - offset, 'x');
    offset = end;
  }
  return hidden;
}

}  // namespace millrace
