#include "formats/json/json_record_scanner.h"

#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "base/unicode/simd/scan.h"
#include "base/unicode/utf8.h"
#include "formats/json/json_tokens.h"
#include "formats/simd/find.h"

namespace millrace {
namespace {

constexpr std::string_view json_white_space = " \t\r\n";

std::size_t skip_bytes_of(std::string_view bytes, std::string_view text, std::size_t offset) {
  return std::min(text.find_first_not_of(bytes, offset), text.size());
}

}  // namespace

std::size_t JsonRecordScanner::scan(PaddedView text, End end, const Callbacks& callbacks) {
  if (end == End::unknown && text.ends_with('\r')) text.remove_suffix(1);  // An LF may follow it.
  offset_ = 0;
  while (array_ ? scan_array(text, end, callbacks) : scan_top_level(text, end, callbacks)) continue;
  if (array_ && end == End::file) {
    fail(Error::Kind::input,
         "{}:{}: the JSON value that starts here is not closed; the file may be truncated",
         file_path_, array_->line);
  }
  return offset_;
}

bool JsonRecordScanner::scan_top_level(PaddedView text, End end, const Callbacks& callbacks) {
  std::size_t begin = skip_bytes_of(json_white_space, text, offset_);
  while (text.substr(begin).starts_with(utf8_byte_order_mark)) {
    begin = skip_bytes_of(json_white_space, text, begin + utf8_byte_order_mark.size());
  }
  advance_to(text, offset_ + text.substr(offset_, begin - offset_).find_last_of("\r\n") + 1);
  if (begin == text.size()) return false;
  if (open_array(text, begin)) return true;
  const std::size_t value_end = find_json_record_end(text, begin);
  if (value_end == text.size() && end == End::unknown) return false;
  emit(text, begin, value_end, {offset_, skip_line_end(text, value_end)}, JsonRecord::Kind::value,
       callbacks);
  return true;
}

bool JsonRecordScanner::open_array(PaddedView text, std::size_t begin) {
  const std::string_view json = text.substr(begin);
  if (const auto start = array_path_ ? find_json_array(json, *array_path_) : std::nullopt) {
    array_ = {JsonRecord::Kind::element_on_path, line_, start->depth,
              std::make_shared<const std::string>(json.substr(0, start->offset))};
    advance_to(text, begin + start->offset);
    return true;
  }
  // A path such as "0.posts" starts at a top-level array, whose elements are then not records.
  const bool may_be_envelope = array_path_ && starts_with_index(*array_path_);
  if (json[0] != '[' || may_be_envelope) return false;
  array_ = {JsonRecord::Kind::element, line_};
  advance_to(text, begin + 1);
  return true;
}

bool JsonRecordScanner::scan_array(PaddedView text, End end, const Callbacks& callbacks) {
  const std::size_t begin = skip_bytes_of(", \t\r\n", text, offset_);
  if (begin == text.size()) return false;
  if (text[begin] == ']') return close_array(text, begin, callbacks);
  const std::size_t delimiter = find_json_delimiter(text, begin, ',', ',');
  if (delimiter == text.size() && end != End::block) return false;
  if (text.substr(delimiter).starts_with('}')) {
    advance_to(text, delimiter);
    fail(Error::Kind::input, "{}:{}: a brace closes a JSON array; a bracket is missing or extra",
         file_path_, line_);
  }
  const std::size_t value_end = text.find_last_not_of(json_white_space, delimiter - 1) + 1;
  const std::size_t separator_size = text.substr(offset_, begin - offset_).rfind(',') + 1;
  emit(text, begin, value_end, {offset_, value_end, separator_size}, array_->element_kind,
       callbacks);
  return true;
}

bool JsonRecordScanner::close_array(PaddedView text, std::size_t bracket,
                                    const Callbacks& callbacks) {
  std::size_t last = bracket;
  for (std::size_t depth = array_->envelope_depth; depth > 0; --depth) {
    last = find_json_delimiter(text, last + 1, '}', ']');
    if (last == text.size()) return false;
  }
  if (array_->envelope_depth > 0 && callbacks.on_envelope) {
    callbacks.on_envelope(
        *array_->envelope_head + std::string(text.substr(bracket, last + 1 - bracket)),
        array_->line);
  }
  array_.reset();
  advance_to(text, last + 1);
  return true;
}

void JsonRecordScanner::emit(PaddedView text, std::size_t begin, std::size_t end, RecordRange range,
                             JsonRecord::Kind kind, const Callbacks& callbacks) {
  advance_to(text, begin);
  record_number_ = std::max(line_, record_number_ + 1);
  if (callbacks.on_record) {
    callbacks.on_record({text.slice(begin, end - begin), range, line_, record_number_, kind});
  }
  advance_to(text, range.end);
}

void JsonRecordScanner::advance_to(PaddedView text, std::size_t offset) {
  line_ += simd::count_line_ends(text.slice(offset_, offset - offset_));
  offset_ = offset;
}

}  // namespace millrace
