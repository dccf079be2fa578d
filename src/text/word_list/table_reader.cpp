#include "text/word_list/table_reader.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>

#include <millrace/utf8.h>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "text/word_list/column_names.h"
#include "text/word_list/string_utils.h"

namespace millrace {
namespace {

/// Returns whether two non-blank cells may be a word's frequency and its part of speech.
bool is_frequency_and_tag(const CsvCell& frequency, const CsvCell& part_of_speech) {
  return std::ranges::all_of(trim(part_of_speech.raw), is_ascii_letter) &&
         trim(frequency.raw).find_first_not_of("0123456789.") == std::string_view::npos;
}

std::string_view unescape_cell(const CsvCell& cell, std::string& storage) {
  if (!cell.has_doubled_quotes) return cell.raw;
  storage = cell.value();
  return storage;
}

/// Finds comments. "#" and "//" start one only as a separate word that text follows, so "#tag",
/// "C#" and "we are # 1" are terms. In Snowball's stop lists, which start with such a comment, so
/// does
/// "|" after white space.
class CommentFinder {
 public:
  CommentFinder(const ListFile& list, const TableLayout& layout)
      : is_allow_list_(list.format.is_allow_list) {
    if (list.is_literal() || layout.header) return;
    const std::string_view text = trim(list.text);
    const std::string_view first_line = text.substr(0, text.find_first_of("\r\n"));
    const bool has_bar_comments = first_line.starts_with("| ") && first_line.rfind('|') == 0;
    for (const std::string_view character : {"#", "/", "|"}) {
      if (!list.has_delimiter(character) && (character != "|" || has_bar_comments)) {
        start_characters_ += character;
      }
    }
    has_comment_lines_ = text.starts_with("# ") || text.contains("\n# ") || text.contains("\r# ");
  }

  /// Returns the offset of the comment in `cell`, or npos.
  std::size_t find(std::string_view cell) const {
    if (!start_characters_.empty() && cell.starts_with("```")) return 0;  // A Markdown code fence.
    for (std::size_t offset = 0; offset < cell.size(); ++offset) {
      if (cell[offset] != '#' && cell[offset] != '/' && cell[offset] != '|') continue;
      if (is_allow_list_ && offset > 0) break;
      if ((offset > 0 && cell[offset - 1] != ' ') || !start_characters_.contains(cell[offset])) {
        continue;
      }
      if (cell[offset] == '|') return offset;
      const std::size_t end = cell.find_first_not_of(cell[offset], offset);
      if (end == std::string_view::npos) break;
      const bool is_word = cell[end] == ' ' && (cell[offset] == '#' || end - offset >= 2);
      if (!is_word || end + 1 == cell.size()) continue;
      if (offset == 0 || !is_decimal_digit(cell[end + 1])) return offset;
    }
    return std::string_view::npos;
  }

  /// Returns whether `cell` may be an empty line or a rule within a block of comments.
  bool is_empty_comment(std::string_view cell) const {
    return has_comment_lines_ && trim(cell).find_first_not_of('#') == std::string_view::npos;
  }

 private:
  bool is_allow_list_;  ///< A comment cannot follow an allowed phrase, which it would shorten.
  std::string start_characters_;
  bool has_comment_lines_ = false;
};

class TableReader {
 public:
  TableReader(const ListFile& list, const TableLayout& layout, const ListEntryCallback& on_entry)
      : list_(list),
        layout_(layout),
        on_entry_(on_entry),
        comments_(list, layout),
        cells_are_entries_(list.format.delimiters.contains(layout.dialect.separator)),
        rows_(list.text, layout.dialect, list.path) {}

  std::vector<std::string> read() && {
    while (rows_.next()) layout_.header ? read_named_cells(*layout_.header) : read_unnamed_cells();
    return std::move(warnings_);
  }

 private:
  void read_named_cells(const TableLayout::Header& header) {
    if (rows_.line() == header.line) {
      header_cell_count_ = rows_.cells().size();
      return validate_header();
    }
    const CsvCell entries = get_cell(header.entry_column);
    if (rows_.line() < header.line) return skip_title(entries, header);
    const bool is_markdown_rule = layout_.dialect.separator == '|' &&
                                  rows_.line() == header.line + 1 &&
                                  entries.raw.find_first_not_of(" :-") == std::string_view::npos;
    if (is_markdown_rule) return;
    if (entries.is_blank()) return validate_row_without_term(header);
    emit(entries, get_cell(header.category_column), get_cell(header.replacement_column));
  }

  CsvCell get_cell(std::optional<std::size_t> column) const {
    return column && *column < rows_.cells().size() ? rows_.cells()[*column] : CsvCell();
  }

  /// An unquoted separator in a pattern adds a cell to its row, or divides a count such as {2,4}.
  void validate_pattern_cell(const CsvCell& cell) const {
    const std::string_view prefix = cell.raw.substr(0, cell.raw.find_last_not_of("0123456789") + 1);
    const bool has_divided_count = layout_.dialect.separator == ',' && !cell.quoted &&
                                   prefix.ends_with('{') && prefix.size() < cell.raw.size();
    const bool has_extra_cell = layout_.header && rows_.cells().size() > header_cell_count_ &&
                                !rows_.cells().back().is_blank();
    if (!has_divided_count && !has_extra_cell) return;
    throw Error(Error::Kind::input,
                list_.describe_line(rows_.line(), cell.value(),
                                    "seems to be part of a pattern that contains the column "
                                    "separator; put the pattern in double quotes"));
  }

  void validate_header() const {
    bool has_entry_column = false;
    for (const CsvCell& cell : rows_.cells()) {
      const std::string_view name =
          cell.raw.substr(0, cell.raw.find_last_not_of("0123456789 ") + 1);
      if (classify_column_name(name, list_.format.is_pattern_list) != ColumnType::entry) continue;
      if (!std::exchange(has_entry_column, true)) continue;
      throw Error(Error::Kind::input,
                  list_.describe_line(rows_.line(), cell.value(),
                                      "is a second term column; move all terms into one column, "
                                      "and name any column without terms \"note\""));
    }
  }

  /// An unused row of a spreadsheet may have a row number, and a Markdown table a code fence.
  void validate_row_without_term(const TableLayout::Header& header) const {
    constexpr std::size_t max_row_number_size = 4;
    for (const CsvCell& cell : rows_.cells()) {
      const std::string_view text = trim(cell.raw);
      const bool is_row_number = rows_.cells().size() > 1 && text.size() <= max_row_number_size &&
                                 std::ranges::all_of(text, is_decimal_digit);
      if (text.empty() || is_row_number || text == "```") continue;
      throw Error(
          Error::Kind::input,
          list_.describe_line(
              rows_.line(), text,
              str_format("is in a row with no term; put the term in column {}, or remove the row",
                         header.entry_column + 1)));
    }
  }

  /// Many rows above a header are probably terms, as in a concatenation of two lists.
  void skip_title(const CsvCell& cell, const TableLayout::Header& header) {
    if (cell.is_blank()) return;
    if (std::ssize(warnings_) == TableLayout::max_title_rows) {
      fail(Error::Kind::input,
           "{}:{}: this line looks like a header, but more than {} title rows are above it; move "
           "it to the top, or remove those rows",
           escape_control_characters(list_.path), header.line, TableLayout::max_title_rows);
    }
    warnings_.push_back(list_.describe_line(
        rows_.line(), cell.value(),
        "is taken for a title and skipped; if it is a term, move it below the header"));
  }

  void read_unnamed_cells() {
    std::array<CsvCell, 3> values;
    std::size_t value_count = 0;
    bool has_comment = false;
    for (CsvCell cell : rows_.cells()) {
      if (has_comment) break;
      if (cell.is_blank()) continue;
      if (!cell.quoted) {
        const bool is_empty_comment = in_comment_block_ && comments_.is_empty_comment(cell.raw);
        const std::size_t offset = is_empty_comment ? 0 : comments_.find(cell.raw);
        has_comment = offset != std::string_view::npos;
        cell.raw = cell.raw.substr(0, offset);
        if (cell.is_blank()) continue;
      }
      in_comment_block_ = false;
      if (cells_are_entries_) {
        emit(cell, {});
      } else if (value_count < 2 || (value_count == 2 && list_.format.is_dictionary &&
                                     is_frequency_and_tag(values[1], cell))) {
        values[value_count++] = cell;
      } else {
        throw_missing_header(list_, layout_, rows_.line(), "more than two columns");
      }
    }
    if (has_comment && value_count == 0) in_comment_block_ = true;
    emit(values[0], values[1]);
  }

  /// Where "、" is a delimiter, the row number of "1、蓝莓、苹果" would otherwise become an entry.
  std::string_view remove_row_number(std::string_view cell) {
    if (!list_.has_delimiter("、") || list_.is_literal()) return cell;
    std::string_view rest = trim(cell);
    if (!consume_prefix(rest, std::to_string(next_row_number_) + "、")) return cell;
    if (rest.empty() || rest.starts_with(std::to_string(next_row_number_ + 1) + "、")) return cell;
    ++next_row_number_;
    return rest;
  }

  void emit(const CsvCell& entries, const CsvCell& category_cell,
            const CsvCell& replacement_cell = {}) {
    if (list_.format.is_pattern_list) validate_pattern_cell(entries);
    const std::string_view replacement =
        trim(unescape_cell(replacement_cell, replacement_storage_));
    const std::string_view category = trim(unescape_cell(category_cell, category_storage_));
    list_.validate_category(category, rows_.line());
    split_and_trim(
        remove_row_number(unescape_cell(entries, entry_storage_)), list_.format.delimiters,
        [&](std::string_view text) { on_entry_({text, category, rows_.line(), replacement}); });
  }

  const ListFile& list_;
  const TableLayout& layout_;
  const ListEntryCallback& on_entry_;
  CommentFinder comments_;
  bool cells_are_entries_;
  bool in_comment_block_ = true;
  std::uint64_t next_row_number_ = 1;
  std::size_t header_cell_count_ = 0;
  CsvReader rows_;
  std::vector<std::string> warnings_;
  std::string entry_storage_;
  std::string category_storage_;
  std::string replacement_storage_;
};

}  // namespace

std::vector<std::string> read_table(const ListFile& list, const TableLayout& layout,
                                    const ListEntryCallback& on_entry) {
  return TableReader(list, layout, on_entry).read();
}

void throw_missing_header(const ListFile& list, const TableLayout& layout, std::uint64_t line,
                          std::string_view problem) {
  fail(Error::Kind::input,
       "{}:{}: the list has {} and no header that identifies the term column; add a header with "
       "the columns \"term\" and \"{}\", or read every cell as a term with {}{}",
       escape_control_characters(list.path), line, problem,
       list.format.is_dictionary ? "frequency" : "category",
       list.format_delimiter_option({&layout.dialect.separator, 1}), delimiter_scope_hint);
}

}  // namespace millrace
