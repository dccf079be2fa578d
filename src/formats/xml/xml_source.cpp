#include "formats/xml/xml_source.h"

#include <algorithm>

#include "base/messages.h"
#include "base/unicode/utf8.h"
#include "base/workers.h"
#include "formats/html/html_encoding.h"

namespace millrace {
namespace {

/// A control character that XML allows.
constexpr char xml_filler = '\x7F';

void replace_forbidden_controls(std::string& text) {
  for (char& byte : text) {
    const bool is_space = byte == '\v' || byte == '\f';
    const bool is_forbidden = byte > 0 && byte < ' ' && (byte < '\t' || byte > '\r');
    byte = is_space ? ' ' : is_forbidden ? xml_filler : byte;
  }
}

}  // namespace

XmlSource::XmlSource(const OpenRequest& request) : source_(request.source), stop_(request.stop) {
  DecodedText text = request.open_text(0);
  stream_ = std::move(text.stream);
  chunk_offset_ = text.offset;
  read_chunk();
  const std::size_t space_size = std::min(chunk_.find_first_not_of(xml_white_space), chunk_.size());
  options_ = {.location = std::string(source_.path),
              .max_record_size = request.limits.max_record_size,
              .allows_doctype = true,
              .is_exhaustive = source_.is_exhaustive(),
              .is_edited = source_.mode == TextMode::aligned,
              .maps_source = source_.needs_source_map(),
              .maps_positions = source_.needs_source_map(),
              .start_offset = text.offset + space_size,
              .start_position = advance_position({}, chunk_.substr(0, space_size))};
  chunk_.erase(0, space_size);
}

bool XmlSource::feed(XmlParser& parser) {
  parser.parse(chunk_, is_last_chunk_);
  if (is_last_chunk_) return false;
  read_chunk();
  return true;
}

void XmlSource::read_chunk() {
  check_stop(stop_);
  chunk_ = std::exchange(remainder_, {});
  const std::size_t kept_size = chunk_.size();
  chunk_.resize(XmlParser::chunk_size);
  chunk_.resize(kept_size + stream_->read_fully(&chunk_[kept_size], chunk_.size() - kept_size));
  is_last_chunk_ = chunk_.size() < XmlParser::chunk_size;
  if (!is_last_chunk_) {
    std::size_t end = chunk_.size() - 1;
    while (end + 4 > chunk_.size() && is_continuation_byte(chunk_[end])) --end;
    remainder_ = chunk_.substr(end);
    chunk_.resize(end);
  }
  const std::size_t size = chunk_.size();
  if (const std::size_t offset = find_invalid_utf8(chunk_); offset != std::string::npos) {
    repair_invalid_utf8(offset);
  }
  chunk_offset_ += size;
  replace_forbidden_controls(chunk_);
}

void XmlSource::repair_invalid_utf8(std::size_t offset) {
  if (!source_.replaces_bad_bytes()) {
    fail(Error::Kind::input, "{}: byte offset {}: invalid UTF-8 (0x{:02X}); {}", source_.path,
         chunk_offset_ + offset, static_cast<unsigned char>(chunk_[offset]),
         source_.get_decoding_hint());
  }
  if (source_.mode != TextMode::aligned) {
    replacement_count_ += append_repaired_utf8(std::exchange(chunk_, {}), chunk_);
    return;
  }
  while (offset < chunk_.size()) {
    const auto [code_point, size] = decode_first_character(std::string_view(chunk_).substr(offset));
    if (code_point < 0) chunk_.replace(offset, size, size, xml_filler);
    offset += size;
  }
}

std::string find_xml_encoding(std::string_view prefix) {
  prefix.remove_prefix(std::min(prefix.find_first_not_of(xml_white_space), prefix.size()));
  if (!prefix.starts_with("<?xml")) return "";
  const std::string_view declaration = prefix.substr(0, prefix.find("?>"));
  const std::size_t quote = declaration.find_first_of("\"'", declaration.find("encoding"));
  if (quote == declaration.npos) return "";
  const std::string_view label =
      declaration.substr(quote + 1, declaration.find(declaration[quote], quote + 1) - quote - 1);
  // The caller reports an unknown label.
  return verify_encoding_label(label, prefix).value_or(std::string(label));
}

}  // namespace millrace
