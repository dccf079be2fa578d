#include "formats/office/workbook.h"

#include <algorithm>
#include <charconv>
#include <deque>
#include <functional>
#include <utility>

#include <millrace/utf8.h>

#include "base/memory_budget.h"
#include "base/messages.h"
#include "base/unicode/ascii.h"

namespace millrace {
namespace {

constexpr std::size_t max_column_count = 16384;  // Excel's limit.

std::optional<std::uint32_t> parse_index(std::optional<std::string_view> text) {
  std::uint32_t index = 0;
  if (!text ||
      std::from_chars(text->data(), text->data() + text->size(), index).ec != std::errc()) {
    return std::nullopt;
  }
  return index;
}

struct CellReference {
  std::size_t column_number = 0;  ///< From 1, or 0 if there are no letters.
  std::uint64_t row_number = 0;
};

/// Parses a reference such as "AB12".
CellReference parse_cell_reference(std::string_view text) {
  CellReference reference;
  for (; !text.empty() && is_ascii_letter(text[0]); text.remove_prefix(1)) {
    reference.column_number = std::min<std::size_t>(
        26 * reference.column_number + (ascii_lower(text[0]) - 'a' + 1), max_column_count + 1);
  }
  reference.row_number = parse_index(text).value_or(0);
  return reference;
}

/// Calls a function for each start tag, with its local name.
class StartTagParser final : public XmlParser {
 public:
  /// Returns the memory that the call has retained.
  using Callback = std::function<std::size_t(std::string_view name, const XmlAttributes&)>;

  StartTagParser(XmlOptions options, Callback callback)
      : XmlParser(std::move(options)), callback_(std::move(callback)) {}

 private:
  void start_element(std::string_view name, const XmlAttributes& attributes) override {
    retained_size_ += callback_(get_local_name(name), attributes);
    check_size(retained_size_, get_options().max_record_size, "the part");
  }

  Callback callback_;
  std::size_t retained_size_ = 0;
};

void parse_start_tags(OfficePackage& package, const std::string& part,
                      StartTagParser::Callback callback) {
  StartTagParser(package.make_xml_options(part), std::move(callback))
      .parse_all(*package.open_part(part));
}

}  // namespace

/// Joins the runs of rich text, without its phonetic guides.
class RichTextParser : public XmlParser {
 protected:
  using XmlParser::XmlParser;

  void start_run_element(std::string_view name) {
    if (name == "rPh") is_phonetic_ = true;
    is_in_text = !is_phonetic_ && name == "t";
  }

  void end_run_element(std::string_view name) {
    if (name == "rPh") is_phonetic_ = false;
    is_in_text = false;
  }

  std::string take_text() {
    unescape_cell_text(text);
    return std::exchange(text, {});
  }

  void add_text(std::string_view addition) override {
    if (!is_in_text) return;
    text += addition;
    check_size(text.size(), get_options().max_record_size, "a cell");
  }

  std::string text;
  bool is_in_text = false;

 private:
  bool is_phonetic_ = false;
};

namespace {

/// Reads the shared strings or the comments.
class StringListParser final : public RichTextParser {
 public:
  /// Returns the memory that all calls have retained. Only a comment has a `reference`.
  using Callback = std::function<std::size_t(std::string text, CellReference reference)>;

  StringListParser(XmlOptions options, std::size_t max_size, Callback callback)
      : RichTextParser(std::move(options)), max_size_(max_size), callback_(std::move(callback)) {}

 private:
  void start_element(std::string_view name, const XmlAttributes& attributes) override {
    name = get_local_name(name);
    if (name == "comment") reference_ = parse_cell_reference(attributes.find("ref").value_or(""));
    start_run_element(name);
  }

  void end_element(std::string_view name) override {
    name = get_local_name(name);
    end_run_element(name);
    if (name != "si" && name != "comment") return;
    check_size(callback_(take_text(), reference_), max_size_, "the table of strings");
  }

  std::size_t max_size_;
  Callback callback_;
  CellReference reference_;
};

std::vector<NumberStyle> read_cell_styles(OfficePackage& package, const std::string& part) {
  std::vector<NumberStyle> styles;
  std::map<std::uint32_t, NumberStyle> custom_styles;
  bool is_in_cell_formats = false;
  parse_start_tags(package, part, [&](std::string_view name, const XmlAttributes& attributes) {
    constexpr std::size_t map_node_size = 48;
    const std::uint32_t id = parse_index(attributes.find("numFmtId")).value_or(0);
    if (name == "cellXfs" || name == "cellStyleXfs") is_in_cell_formats = name == "cellXfs";
    if (name == "numFmt") {
      custom_styles.emplace(id,
                            classify_number_format(id, attributes.find("formatCode").value_or("")));
      return map_node_size;
    }
    if (name != "xf" || !is_in_cell_formats) return std::size_t{0};
    const auto custom = custom_styles.find(id);
    styles.push_back(custom == custom_styles.end() ? classify_number_format(id, "")
                                                   : custom->second);
    return sizeof(NumberStyle);
  });
  return styles;
}

}  // namespace

std::size_t SheetRow::get_memory_size() const {
  std::size_t size = sizeof *this;
  for (const SheetCell& cell : cells) size += sizeof cell + cell.text.size();
  return size;
}

std::string SheetRow::format_csv() const {
  std::string line;
  std::size_t column = 0;
  for (const SheetCell& cell : cells) {
    line.append(cell.column - std::exchange(column, cell.column), ',');
    // Any character that a reader might detect as the separator is quoted.
    const bool is_quoted = cell.text.find_first_of(",;|\t\r\n\"") != std::string::npos;
    if (is_quoted) line += '"';
    for (const char byte : cell.text) line.append(byte == '"' ? 2 : 1, byte);
    if (is_quoted) line += '"';
  }
  return line;
}

Workbook::Workbook(OfficePackage& package) : package_(package) {
  const std::string main_part = package.find_main_part();
  std::vector<Relationship> relationships = package.read_relationships(main_part);
  std::ranges::sort(relationships, {}, &Relationship::id);
  const PackageOptions& options = package.get_options();
  bool is_root = true;
  parse_start_tags(package, main_part, [&](std::string_view name, const XmlAttributes& attributes) {
    if (std::exchange(is_root, false) && name != "workbook") {
      fail(Error::Kind::input, "{} is not an Excel workbook; give it the suffix of its format{}",
           options.path, options.exclusion_hint);
    }
    if (name == "workbookPr") {
      const auto value = attributes.find("date1904");
      uses_1904_epoch_ |= value == "1" || value == "true";
    }
    if (name != "sheet") return std::size_t{0};
    const std::string id(attributes.find("id").value_or(""));
    Sheet sheet{std::string(attributes.find("name").value_or("")), {}};
    unescape_cell_text(sheet.name);
    const auto found = std::ranges::lower_bound(relationships, id, {}, &Relationship::id);
    if (found == relationships.end() || found->id != id) {
      fail(Error::Kind::input, "{} is corrupt: the sheet \"{}\" has no part; get an intact copy",
           options.path, escape_control_characters(sheet.name));
    }
    sheet.part = found->target;
    sheets_.push_back(sheet);
    return sizeof sheet + sheet.name.size() + sheet.part.size();
  });
  for (const auto& [id, type, target] : relationships) {
    if (type == "styles") cell_styles_ = read_cell_styles(package, target);
    if (type != "sharedStrings") continue;
    StringListParser(
        package.make_xml_options(target), shared_string_limit_factor * options.max_record_size,
        [&](const std::string& text, CellReference /*reference*/) {
          shared_text_ += text;
          shared_string_offsets_.push_back(shared_text_.size());
          return shared_text_.size() + shared_string_offsets_.size() * sizeof(std::uint32_t);
        })
        .parse_all(*package.open_part(target));
  }
}

std::map<std::uint64_t, SheetRow> Workbook::read_comments(const std::string& part) {
  std::map<std::uint64_t, SheetRow> rows;
  std::size_t memory_size = 0;
  StringListParser(package_.make_xml_options(part), package_.get_options().max_record_size,
                   [&](std::string text, CellReference reference) {
                     if (text.empty()) return memory_size;
                     memory_size += 2 * sizeof(SheetRow) + sizeof(SheetCell) + text.size();
                     const std::uint64_t number = std::max<std::uint64_t>(reference.row_number, 1);
                     rows[number].number = number;
                     rows[number].cells.push_back(
                         {std::max<std::size_t>(reference.column_number, 1) - 1, std::move(text)});
                     return memory_size;
                   })
      .parse_all(*package_.open_part(part));
  return rows;
}

/// A chunk may hold thousands of references to a long shared string, so those are resolved only
/// when their row is taken.
class SheetReader::Parser final : public RichTextParser {
 public:
  Parser(const Workbook& workbook, const Sheet& sheet)
      : RichTextParser(workbook.package_.make_xml_options(sheet.part)), workbook_(workbook) {}

  std::string margin_text;

  bool has_row() const { return !rows_.empty(); }

  SheetRow take_row() {
    PendingRow pending = std::move(rows_.front());
    rows_.pop_front();
    for (const auto& [cell_index, shared_text] : pending.shared_cells) {
      pending.row.cells[cell_index].text = shared_text;
    }
    return std::move(pending.row);
  }

 private:
  struct PendingRow {
    SheetRow row;
    std::vector<std::pair<std::size_t, std::string_view>> shared_cells;
  };

  void start_element(std::string_view name, const XmlAttributes& attributes) override {
    name = get_local_name(name);
    start_run_element(name);
    if (name == "sheetData") is_in_data_ = true;
    if (!is_in_data_) {
      is_in_text = name.ends_with("Header") || name.ends_with("Footer");
    } else if (name == "c") {
      const std::size_t number =
          parse_cell_reference(attributes.find("r").value_or("")).column_number;
      if (number != 0 && number <= column_number_) fail_as_corrupt("the cells are out of order");
      column_number_ = number == 0 ? column_number_ + 1 : number;
      if (column_number_ > max_column_count) fail_as_corrupt("a column is beyond XFD");
      cell_type_ = attributes.find("t").value_or("n");
      style_index_ = parse_index(attributes.find("s")).value_or(0);
      formula_.clear();
    } else if (name == "v" || name == "f") {
      is_in_text = true;
    } else if (name == "row") {
      const std::uint64_t number = parse_index(attributes.find("r")).value_or(row_number_ + 1);
      if (number <= row_number_) fail_as_corrupt("the rows are out of order");
      row_number_ = number;
      column_number_ = row_size_ = 0;
    }
  }

  void end_element(std::string_view name) override {
    name = get_local_name(name);
    end_run_element(name);
    if (!is_in_data_) {
      margin_text += remove_margin_codes(take_text());
      return check_size(margin_text.size(), get_options().max_record_size, "a printed header");
    }
    if (name == "c") {
      add_cell();
    } else if (name == "f") {
      formula_ = take_text();
    } else if ((name == "row" || name == "sheetData") && !current_.row.cells.empty()) {
      current_.row.number = std::max<std::uint64_t>(row_number_, 1);
      rows_.push_back(std::exchange(current_, {}));
    }
    if (name == "sheetData") is_in_data_ = false;
  }

  void add_cell() {
    SheetCell cell{std::max<std::size_t>(column_number_, 1) - 1, take_text()};
    if (cell.text.empty()) {
      // The type "str" declares that the empty string is the formula's value.
      if (formula_.empty() || cell_type_ == "str") return;
      cell.text = '=' + formula_;
      cell.is_formula = true;
    } else if (cell_type_ == "s") {
      const std::string_view shared_text = get_shared_string(std::exchange(cell.text, {}));
      if (shared_text.empty()) return;
      current_.shared_cells.emplace_back(current_.row.cells.size(), shared_text);
      row_size_ += shared_text.size();
    } else if (cell_type_ == "b") {
      cell.text = cell.text == "0" ? "FALSE" : "TRUE";
    } else if (cell_type_ == "n") {
      const std::vector<NumberStyle>& styles = workbook_.cell_styles_;
      cell.text = format_cell_number(
          cell.text, style_index_ < styles.size() ? styles[style_index_] : NumberStyle::general,
          workbook_.uses_1904_epoch_);
    }
    row_size_ += sizeof cell + cell.text.size();
    check_size(row_size_, get_options().max_record_size, "a row");
    current_.row.cells.push_back(std::move(cell));
  }

  std::string_view get_shared_string(std::string_view index_text) const {
    const std::vector<std::uint32_t>& offsets = workbook_.shared_string_offsets_;
    const std::size_t index = parse_index(index_text).value_or(UINT32_MAX);
    if (index + 1 >= offsets.size()) fail_as_corrupt("a shared string is missing");
    return std::string_view(workbook_.shared_text_)
        .substr(offsets[index], offsets[index + 1] - offsets[index]);
  }

  [[noreturn]] void fail_as_corrupt(std::string_view cause) const {
    fail(Error::Kind::input, "{} is corrupt at row {}: {}; get an intact copy",
         get_options().location, row_number_, cause);
  }

  const Workbook& workbook_;
  std::deque<PendingRow> rows_;
  PendingRow current_;
  bool is_in_data_ = false;
  std::uint64_t row_number_ = 0;
  std::size_t row_size_ = 0;
  std::size_t column_number_ = 0;
  std::string cell_type_;
  std::size_t style_index_ = 0;
  std::string formula_;
};

SheetReader::SheetReader(const Workbook& workbook, const Sheet& sheet)
    : stream_(workbook.package_.open_part(sheet.part)),
      parser_(std::make_unique<Parser>(workbook, sheet)) {}

SheetReader::~SheetReader() = default;

std::optional<SheetRow> SheetReader::read_row() {
  while (!parser_->has_row() && has_more_) has_more_ = parser_->parse_chunk(*stream_);
  if (!parser_->has_row()) return std::nullopt;
  return parser_->take_row();
}

const std::string& SheetReader::get_margin_text() const {
  return parser_->margin_text;
}

std::string read_embedded_workbook(OfficePackage& package, const std::string& part) {
  const std::string bytes = package.read_part(part);
  PackageOptions options = package.get_options();
  options.path = package.make_xml_options(part).location;
  OfficePackage embedded(bytes, options);
  const Workbook workbook(embedded);
  std::string text;
  for (const Sheet& sheet : workbook.get_sheets()) {
    for (SheetReader reader(workbook, sheet); const auto row = reader.read_row();) {
      for (const SheetCell& cell : row->cells) text.append(cell.text).append("\n\n");
      if (text.size() > options.max_record_size) {
        fail(Error::Kind::limit, "{}: the text is longer than {}", options.path,
             describe_record_limit(options.max_record_size));
      }
    }
  }
  return text;
}

}  // namespace millrace
