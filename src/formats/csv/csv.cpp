#include "formats/csv/csv.h"

#include <algorithm>
#include <cstring>

#include "base/messages.h"
#include "formats/csv/csv_escape.h"
#include "formats/simd/find.h"

namespace millrace {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool ends_cell(char byte, CsvDialect dialect) {
  return byte == dialect.separator || byte == '\n' || byte == '\r';
}

std::size_t skip_spaces(std::string_view text, std::size_t offset) {
  while (offset < text.size() && text[offset] == ' ') ++offset;
  return offset;
}

}  // namespace

std::size_t CsvCell::copy_value(char* out) const {
  if (dialect.has_escape()) return unescape_csv_cell(*this, out);
  std::size_t size = 0;
  for (std::string_view remainder = raw; !remainder.empty();) {
    const std::size_t quote = has_doubled_quotes ? remainder.find('"') : npos;
    const std::size_t copied_size = quote == npos ? remainder.size() : quote + 1;
    std::memmove(out + size, remainder.data(), copied_size);
    size += copied_size;
    remainder.remove_prefix(quote == npos ? copied_size : copied_size + 1);
  }
  return size;
}

std::string CsvCell::value() const {
  std::string text(raw);
  text.resize(copy_value(text.data()));
  return text;
}

bool CsvReader::next() {
  while (offset_ < text_.size()) {
    read_row();
    if (!is_row_empty()) return true;
  }
  return false;
}

void CsvReader::read_row() {
  row_offset_ = offset_;
  line_ = next_line_;
  cells_.clear();
  while (true) {
    if (cells_.size() == max_cell_count) {
      fail(Error::Kind::limit, "{}:{}: the row has more than {} cells", path_, line_,
           max_cell_count);
    }
    CsvCell& cell = cells_.emplace_back();
    const std::size_t first = skip_spaces(text_, offset_);
    if (dialect_.quotes && first < text_.size() && text_[first] == '"') {
      offset_ = first + 1;
      read_quoted_cell(cell);
    } else {
      read_unquoted_cell(cell);
    }
    if (dialect_.has_escape() && cell.raw.contains(dialect_.escape)) cell.dialect = dialect_;
    if (offset_ == text_.size()) return;
    if (text_[offset_] == '\n' || text_[offset_] == '\r') break;
    ++offset_;
  }
  consume_line_end();
}

void CsvReader::read_unquoted_cell(CsvCell& cell) {
  const std::size_t start = offset_;
  while (true) {
    offset_ = simd::find_byte_or_line_end(text_, offset_, dialect_.separator);
    if (!dialect_.escapes_unquoted_cells || offset_ == text_.size() ||
        !is_escaped(offset_, start)) {
      break;
    }
    if (text_[offset_] == '\n' || text_[offset_] == '\r') {
      consume_line_end();
    } else {
      ++offset_;
    }
  }
  cell.raw = {text_.data() + start, offset_ - start};
}

bool CsvReader::is_escaped(std::size_t offset, std::size_t cell_offset) const {
  std::size_t start = offset;
  while (start > cell_offset && text_[start - 1] == dialect_.escape) --start;
  return (offset - start) % 2 == 1;
}

void CsvReader::read_quoted_cell(CsvCell& cell) {
  const std::size_t start = offset_;
  const std::uint64_t start_line = next_line_;
  while (true) {
    offset_ = simd::find_byte_or_line_end(text_, offset_, '"');
    if (offset_ == text_.size()) {
      fail(Error::Kind::input,
           "{}:{}: the quote that opens cell {} is never closed; the file may be truncated", path_,
           start_line, cells_.size());
    }
    if (text_[offset_] != '"') {
      consume_line_end();
    } else if (dialect_.has_escape() && is_escaped(offset_, start)) {
      ++offset_;
    } else if (offset_ + 1 < text_.size() && text_[offset_ + 1] == '"') {
      cell.has_doubled_quotes = true;
      offset_ += 2;
    } else {
      break;
    }
  }
  cell.raw = {text_.data() + start, offset_ - start};
  cell.quoted = true;
  offset_ = skip_spaces(text_, offset_ + 1);
  if (offset_ < text_.size() && !ends_cell(text_[offset_], dialect_)) {
    fail(Error::Kind::input,
         "{}:{}: text follows the closing quote of cell {}; "
         "a quote inside a quoted cell is written twice (\"\")",
         path_, next_line_, cells_.size());
  }
}

void CsvReader::consume_line_end() {
  offset_ = skip_line_end(text_, offset_);
  ++next_line_;
}

bool CsvReader::is_row_empty() const {
  // A lone "" is how a table of one column writes an empty value.
  if (cells_.size() == 1 && cells_[0].quoted) return false;
  return std::ranges::all_of(cells_, &CsvCell::is_blank);
}

std::size_t measure_complete_rows(std::string_view text, CsvDialect dialect) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // An LF may follow it.
  std::string hidden;
  if (dialect.has_escape()) text = hidden = hide_csv_escapes(text, dialect);
  if (dialect.quotes) return simd::find_last_row_end(text, dialect.separator);
  const auto is_line_end = [](char byte) { return byte == '\n' || byte == '\r'; };
  return std::find_if(text.rbegin(), text.rend(), is_line_end).base() - text.begin();
}

}  // namespace millrace
