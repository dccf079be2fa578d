#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "base/messages.h"
#include "base/unicode/utf8.h"
#include "formats/columns.h"
#include "formats/database/query.h"
#include "formats/input_format.h"
#include "formats/json/json_parser.h"
#include "formats/record.h"
#include "formats/unsupported_formats.h"

namespace millrace {
namespace {

/// A block holds each row's id, kept columns and text columns. Each value follows its size.
using ValueSize = std::uint32_t;

/// Throws if `value` is compressed, UTF-16 or in another format that an input file cannot have.
void check_value_is_text(const InputSource& source, std::string_view value, std::uint64_t row) {
  try {
    check_format_is_supported(source, value, Encoding());
  } catch (const Error&) {
    fail(Error::Kind::input,
         "{}: row {}: a value is compressed, UTF-16 or a binary document, not UTF-8 text; convert "
         "the column in the query, or export its values as text",
         source.path, row);
  }
}

class RowParser final : public BlockParser {
 public:
  /// `is_json` has an element for each text column. `detects_json` decodes the JSON values of the
  /// other columns too.
  RowParser(std::vector<bool> is_json, bool detects_json, std::size_t max_record_size)
      : is_json_(std::move(is_json)),
        detects_json_(detects_json),
        max_record_size_(max_record_size) {}

  BlockStats parse(Block& block, const DocumentCallback& on_document) override {
    BlockStats stats;
    PaddedView remainder = block.body();
    std::uint64_t row = *block.first_line;
    const auto pop_value = [&](std::string& repaired, bool checks_format) {
      ValueSize size = 0;
      std::memcpy(&size, remainder.data(), sizeof size);
      const PaddedView value = remainder.slice(sizeof size, size);
      remainder.remove_prefix(sizeof size + size);
      const std::size_t invalid_offset = find_invalid_utf8(value);
      // UTF-16 of an alphabetic script is valid UTF-8, but has NUL or starts with a control byte.
      if (checks_format && (invalid_offset != std::string_view::npos || value.contains('\0') ||
                            (size > 1 && std::min<unsigned char>(value[0], value[1]) < '\t'))) {
        check_value_is_text(block.source, value, row);
      }
      if (invalid_offset == std::string_view::npos) return value;
      if (!block.source.replaces_bad_bytes()) {
        fail(Error::Kind::input,
             "{}: row {}, byte offset {}: invalid UTF-8 (0x{:02X}); convert the column in the "
             "query{}",
             block.source.path, row, invalid_offset,
             static_cast<unsigned char>(value[invalid_offset]),
             block.source.is_exhaustive() ? "" : ", or set `bad_bytes` replace");
      }
      repaired.clear();
      stats.replacement_count += append_repaired_utf8(value, repaired);
      repaired.append(PaddedView::padding, '\0');
      return PaddedView(repaired.data(), repaired.size() - PaddedView::padding);
    };

    std::optional<JsonParser> json_parser;
    ValueJoiner joiner;
    std::vector<std::string_view> kept_values(block.source.options->keep_field.size());
    std::vector<std::string> repaired_kept_values(kept_values.size());
    for (std::string repaired_text, repaired_id; !remainder.empty(); ++row) {
      Record record{remainder.slice(0, 0), {}, row, kept_values};
      record.id = pop_value(repaired_id, false);
      for (std::size_t i = 0; i < kept_values.size(); ++i) {
        kept_values[i] = pop_value(repaired_kept_values[i], false);
      }
      joiner.clear();
      for (const bool is_json : is_json_) {
        record.text = pop_value(repaired_text, block.source.is_exhaustive());
        const bool has_escapes = detects_json_ && may_be_escaped_json(record.text);
        if (has_escapes || (is_json && !record.text.empty())) {
          if (!json_parser) json_parser.emplace(block.source, max_record_size_, ": row ");
          // SQLite allows any text in a JSON column. It is read as it is, unless it has escapes.
          if (json_parser->try_parse(record.text, row)) {
            json_parser->select_root();
            record.text = json_parser->get_text();
          } else if (is_json && has_escapes) {
            json_parser->parse_leniently(record.text, row);
            record.text = json_parser->get_text();
          }
        }
        if (is_json_.size() > 1) joiner.append(record.text);
      }
      if (is_json_.size() > 1) {
        record.text = joiner.get_text();
        record.value_offsets = joiner.get_value_offsets();
      }
      record.emit(block.source, {}, on_document);
    }
    stats.record_count = stats.document_count = row - *block.first_line;
    if (json_parser) stats.replacement_count += json_parser->get_replacement_count();
    return stats;
  }

 private:
  std::vector<bool> is_json_;
  bool detects_json_;
  std::size_t max_record_size_;
};

class RowReader final : public BlockReader {
 public:
  explicit RowReader(const OpenRequest& request)
      : source_(request.source),
        block_size_(request.limits.size),
        query_(Query::start({DatabaseUrl::parse(request.query->url), request.query->sql,
                             request.limits.max_record_size, request.stop})) {
    choose_columns();
    const bool is_raw = source_.options->listing == InputOptions::Listing::hadoop ||
                        source_.options->input_format == InputOptions::Format::text;
    std::vector<bool> is_json;
    for (const std::size_t column : text_columns_) {
      is_json.push_back(!is_raw && query_->is_json(column));
    }
    parser_ = std::make_shared<RowParser>(std::move(is_json), !is_raw && source_.is_exhaustive(),
                                          request.limits.max_record_size);
  }

  bool read_block(Block& block, const Cut& /*cut*/) override {
    if (!query_) return false;
    block.bytes.clear();
    block.first_line = query_->rows() + 1;
    while (block.bytes.size() < block_size_) {
      if (!query_->next()) {
        query_.reset();
        break;
      }
      append_value(id_column_ ? query_->value(*id_column_) : "", block.bytes);
      for (const std::size_t column : kept_columns_) {
        append_value(query_->value(column), block.bytes);
      }
      for (const std::size_t column : text_columns_) {
        append_value(query_->value(column), block.bytes);
      }
    }
    block.source = source_;
    block.parser = parser_;
    block.body_offset = 0;
    block.body_size = block.bytes.size();
    return block.body_size > 0;
  }

 private:
  void choose_columns() {
    const InputOptions& options = *source_.options;
    const std::vector<std::string>& names = query_->columns();
    if (!options.id_field.empty()) {
      id_column_ = find_column(names, options.id_field, "`id_field`", source_.path);
    }
    kept_columns_ = find_kept_columns(names, options.keep_field, source_.path);
    std::vector<std::size_t> unnamed_columns;
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (column != id_column_ && !std::ranges::contains(kept_columns_, column)) {
        unnamed_columns.push_back(column);
      }
    }
    if (!options.field.empty()) {
      text_columns_ = find_columns(names, options.field, "`field`", source_.path);
    } else if (unnamed_columns.size() == 1) {
      text_columns_ = unnamed_columns;
    } else if (names.size() > 1) {
      fail(Error::Kind::usage,
           "{}: the result has several columns, so name each one that holds text with `field`; "
           "the columns are {}",
           source_.path, format_names(names));
    }
  }

  static void append_value(std::string_view value, Buffer& bytes) {
    const auto size = static_cast<ValueSize>(value.size());
    bytes.append({reinterpret_cast<const char*>(&size), sizeof size});
    bytes.append(value);
  }

  InputSource source_;
  std::size_t block_size_;
  std::unique_ptr<Query> query_;
  std::shared_ptr<RowParser> parser_;
  std::vector<std::size_t> text_columns_{0};
  std::vector<std::size_t> kept_columns_;
  std::optional<std::size_t> id_column_;
};

std::unique_ptr<BlockReader> open_database(const OpenRequest& request) {
  return std::make_unique<RowReader>(request);
}

}  // namespace

constexpr InputFormat database_format{.name = "database",
                                      .option_value = std::nullopt,
                                      .fields = InputFormat::Fields::optional,
                                      .editing = InputFormat::Editing::unsupported,
                                      .get_reader_memory = Query::get_peak_memory,
                                      .open = open_database};

}  // namespace millrace
